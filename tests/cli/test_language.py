"""`--lang` changes what a person reads, and nothing that a program reads."""

import re

import pytest
from typer.testing import CliRunner

from llm_triage.cli.main import app
from llm_triage.core.errors import InputError
from llm_triage.workflows.importing.demo import demo_project
from support.commands import invoke

JAPANESE = re.compile("[ぁ-んァ-ン]")
PAIR = "SmolLM2-135M-Instruct SmolLM2-360M-Instruct"


@pytest.mark.parametrize(
    "arguments", ["--lang ja queue list --help", "queue --lang=ja list --help", "queue list --help --lang ja-JP"]
)
def test_the_flag_goes_anywhere(arguments):
    assert "キューとその進捗" in invoke(arguments.split())


def test_the_flag_comes_before_the_variable_and_the_locale_has_no_say(monkeypatch):
    monkeypatch.setenv("LC_ALL", "ja_JP.UTF-8")
    monkeypatch.setenv("LANGUAGE", "ja")
    english = invoke(["export", "--help"])
    assert not JAPANESE.search(english) and "--lang" in english and "list[" not in english
    monkeypatch.setenv("LLM_TRIAGE_LANG", "ja")
    assert JAPANESE.search(invoke(["export", "--help"]))
    assert invoke(["export", "--help", "--lang", "en"]) == english
    assert invoke(["export", "--lang", "en", "--search", "--lang=ja", "--help"]) == english


def test_an_unknown_language_is_an_error():
    with pytest.raises(InputError, match=r"no language 'tlh'.* en or ja"):
        invoke(["stats", "--lang", "tlh"])


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("serve --port x", "整数を指定してください。範囲は 0〜65535 です。"),
        ("export --split a", "train、test のいずれか"),
        ("export --ou", "オプション --ou はありません。"),
        ("export --out", "オプション --out に必要な値がない"),
        ("user add", "が指定されていません。"),
        ("queue lst", "create、list、delete"),
        ("datasets one two", "引数が多すぎます。"),
    ],
)
def test_usage_errors_are_translated_and_keep_their_status(arguments, said):
    done = CliRunner().invoke(app, ["--lang", "ja", *arguments.split()])
    assert (done.exit_code, done.stdout) == (2, "")
    assert said in done.stderr


def test_json_and_exports_are_the_same_in_every_language(tmp_path, monkeypatch):
    monkeypatch.setenv("LLM_TRIAGE_DB", str(demo_project().database.path))
    outputs = tmp_path / "outputs.jsonl"
    outputs.write_text(invoke(["export"]), encoding="utf-8")
    commands = [f"{name} --json" for name in ("stats", "attribute", "agreement", "scorecard", "mode list")]
    commands += [f"compare {PAIR} --json", *(f"export --format {name}" for name in ("jsonl", "csv", "dpo", "kto"))]
    for arguments in [*map(str.split, commands), ["classify", str(outputs)]]:
        assert invoke([*arguments, "--lang", "ja"]) == invoke(arguments), arguments
    assert "過剰拒絶" in invoke(["stats", "--lang", "ja"])
