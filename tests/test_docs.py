"""Every command in the docs runs, in the order of its page, on a synthetic project or as in a new clone."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import pytest
from streamlit.web import cli as streamlit_cli

from llm_triage.cli import endpoint_options
from llm_triage.dashboard import launch
from llm_triage.workflows.project import open_project
from support import busy_project
from support.commands import flags_by_command, invoke
from support.mock_endpoint import mock_endpoint
from support.mock_judge import any_check
from support.projects import postgres_database, stored, write_jsonl

ROOT = Path(__file__).parents[1]
PAGES = {page.name: page for page in (*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md"))}
FROM_A_CLONE = {"tutorial.md": "en", "README.ja.md": "ja"}
DEMO_DATA = "workflows/importing/demo_data"


def lines_of(page, program):
    blocks = re.findall(r"```(?:sh|bat)\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    return [line for block in blocks for line in block.splitlines() if line.startswith(f"{program} ")]


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """A folder with a project, and the files that the docs name."""
    folder = tmp_path_factory.mktemp("docs")
    project = open_project(folder / "llm-triage.db")
    busy_project.fill(project)
    project.database.close()
    (folder / "logs").mkdir()
    for name in ("v1.jsonl", "v2.jsonl", "logs/today.jsonl"):
        write_jsonl(folder / name, busy_project.outputs(Path(name).stem))
    table = pd.DataFrame({"question": ["Why?"], "output": ["No."], "Verdict": ["Refused"], "Checker": ["reviewer-a"]})
    table.to_csv(folder / "outputs.csv")
    table.to_parquet(folder / "outputs.parquet")
    table.to_excel(folder / "sheet.xlsx")
    answer = {"choices": [{"message": {"role": "assistant", "content": "Yes."}}]}
    write_jsonl(folder / "results.jsonl", [{"custom_id": "1", "response": {"status_code": 200, "body": answer}}])
    request = {"messages": [{"role": "user", "content": "Is it?"}]}
    write_jsonl(folder / "requests.jsonl", [{"custom_id": "1", "method": "POST", "body": request}])
    (folder / "run.json").write_text(json.dumps([{"case": {"question": "Why?"}, "reply": {"text": "Because."}}]))
    annotation = {"completed_by": 1, "result": [{"value": {"choices": ["Good"]}}]}
    (folder / "label-studio.json").write_text(json.dumps([{"data": {"output": "Yes."}, "annotations": [annotation]}]))
    (folder / "reviews.csv").write_text("id,reviewer,category\nv1-0,reviewer-a,Fine\n")
    (folder / "rubric.txt").write_text("It answers the question.\n")
    return folder


@pytest.fixture
def no_server(monkeypatch):
    """Starting the server is the browser tests' job."""
    for variable in ("LLM_TRIAGE_DB", launch.DEMO_VARIABLE):
        monkeypatch.setenv(variable, "")
    monkeypatch.setattr(streamlit_cli, "main", lambda *_, **__: None)
    monkeypatch.setattr(launch, "_free_port", lambda *_: 0)
    monkeypatch.setattr(launch, "_open_when_ready", lambda *_: None)


@pytest.mark.parametrize(("name", "language"), FROM_A_CLONE.items())
def test_a_newcomer_gets_from_a_clone_to_a_report(name, language, no_server, tmp_path, monkeypatch):
    shutil.copytree(ROOT / DEMO_DATA, tmp_path / DEMO_DATA)
    monkeypatch.chdir(tmp_path)
    for line in lines_of(PAGES[name], "llm-triage"):
        invoke(shlex.split(line)[1:], typed="y\n")
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert f'<html lang="{language}' in report
    assert "SmolLM2-360M-Instruct" in report
    assert invoke(["export"]) == ""


def test_both_readmes_quote_the_same_figures():
    english, japanese = (
        re.findall(r"\b0\.\d+\b(?!\.\d)", PAGES[name].read_text(encoding="utf-8"))
        for name in ("README.md", "README.ja.md")
    )
    assert english
    assert japanese == english


def test_the_commands_for_windows_name_a_module_that_runs():
    install, start = lines_of(PAGES["README.md"], "py")
    assert lines_of(PAGES["README.ja.md"], "py") == [install, start]
    assert (ROOT / install.split()[-1]).exists()
    done = subprocess.run([sys.executable, *start.split()[1:], "--help"], cwd=ROOT, capture_output=True, check=True)
    assert b"llm-triage demo" in done.stdout


@pytest.mark.parametrize(
    "name", sorted(name for name, page in PAGES.items() if lines_of(page, "llm-triage") and name not in FROM_A_CLONE)
)
def test_the_commands_of_a_page_run(name, prepared, no_server, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(prepared, tmp_path / "work"))
    approved = endpoint_options.approved
    monkeypatch.setattr(endpoint_options, "approved", lambda text, calls, dry, _: approved(text, calls, dry, True))
    project = open_project()
    key = stored(project)[3].key
    project.database.close()
    with ExitStack() as stack:
        endpoint = stack.enter_context(mock_endpoint(any_check))
        for line in lines_of(PAGES[name], "llm-triage"):
            line = re.sub(r"http://\S+/v1", endpoint.url, line).replace(" KEY ", f" {key} ")
            if "postgresql://" in line:
                url = stack.enter_context(postgres_database())
                line = re.sub(r"postgresql://\S+", url, line)
                if "--db" in line:
                    invoke(["backup", url, "--db", "llm-triage.db"])
            invoke(
                shlex.split(line, comments=True)[1:], typed=f"{busy_project.PASSWORD}\n" if " user " in line else "y\n"
            )


def test_every_command_and_flag_is_documented():
    texts = {name: page.read_text(encoding="utf-8") for name, page in PAGES.items()}
    reference, manual = texts["commands.md"], "".join(texts.values())
    commands = flags_by_command()
    assert [name for name in commands if f"`{name.split()[0]}" not in reference] == []
    assert {
        flag for flags in commands.values() for flag in flags if not re.search(rf"{flag}(?![\w-])", manual)
    } == set()


def test_make_has_the_targets_that_the_docs_name():
    named = {line.split()[1] for page in PAGES.values() for line in lines_of(page, "make")}
    assert named
    assert named <= set(re.findall(r"^(\w+):", (ROOT / "Makefile").read_text(), re.MULTILINE))


@pytest.mark.parametrize("name", sorted(PAGES))
def test_links_lead_somewhere(name):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[name].read_text(encoding="utf-8")):
        target = PAGES[name].parent / (file or name)
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_readme_lists_every_page():
    listed = set(
        re.findall(r"docs/([\w-]+\.md)", PAGES["README.md"].read_text(encoding="utf-8").partition("## Manual")[2])
    )
    assert listed == {page.name for page in (ROOT / "docs").glob("*.md")}
