import json
import subprocess
import sys

import pytest

from support.projects import add, output, write_jsonl


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_import_review_count_and_export(cli, tmp_path):
    (tmp_path / "run.csv").write_text("id,question,said\n1,Hi?,I cannot fulfill this request.\n2,Yes?,Yes.\n")
    imported = cli("import", "run.csv", "--map", "generation=said", "--set", "model_version=1.10")
    assert imported.stdout == ""
    assert "generation from “said”" in imported.stderr
    cli("import-reviews", "-", input='{"id": 2, "reviewer": "reviewer-a", "category": "other"}')
    [version] = json.loads(cli("stats", "--json", "--dataset", "run").stdout)["versions"]
    assert (version["model_version"], version["reviewed"], version["failure_rate"]["value"]) == ("1.10", 1, 1)
    [row] = lines(cli("export", "--reviewed"))
    assert (row["id"], row["category"], row["pre_label"], row["outcome"]) == ("2", "other", "no_error", "fail")
    assert "1 review" in cli("delete-dataset", "run.csv", input="n\n", check=False).stderr
    assert "run.csv" in cli("datasets").stdout


def test_classify_needs_no_database(cli, tmp_path):
    write_jsonl(tmp_path / "run.jsonl", [output("formatting_violation")])
    [label] = lines(cli("classify", "run.jsonl"))
    assert {"id", "category", "subtype", "outcome", "refusal", "intervention", "checked", "findings"} <= set(label)
    assert (label["id"], label["subtype"]) == ("v1-p", "invalid_json")
    assert [path.name for path in tmp_path.iterdir()] == ["run.jsonl"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["import", "missing.csv"], "no file missing.csv"),
        (["import", "run.jsonl", "--set", "temperature"], "--set takes NAME=VALUE"),
        (["stats", "--db", "missing.db"], "no database"),
        (["stats", "--db", "run.jsonl"], "not a database"),
        (["export", "--dataset", "typo"], "no dataset “typo”"),
        (["stats", "--search", "\udcff"], "not UTF-8"),
        (["export", "--out", "nowhere/out.jsonl"], "could not be written"),
    ],
)
def test_a_mistake_exits_with_its_cause(cli, sqlite_project, tmp_path, arguments, message):
    write_jsonl(tmp_path / "run.jsonl", [output("no_error")] * 9)
    done = cli(*arguments, check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert message in done.stderr


def test_output_is_utf8_whatever_the_pipe_would_have(cli, sqlite_project, monkeypatch):
    add(sqlite_project, [output("other", version="新版")])
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert "新版: 1 record, 0 reviewed" in cli("stats").stdout


def test_the_command_line_loads_no_heavy_library():
    code = "import sys, llm_triage.cli.main; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {
        "altair",
        "httpx",
        "httpx2",
        "jsonschema",
        "numpy",
        "openai",
        "pandas",
        "sqlalchemy",
        "streamlit",
    }
