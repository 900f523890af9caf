"""The pages on Python, on fields and on exported keys say what the product does."""

import doctest
import re
from pathlib import Path

import llm_triage
from llm_triage.workflows.importing.classifying import FRAME_COLUMNS
from support.projects import add, stored

DOCS = Path(__file__).parents[1] / "docs"


def names_in(page):
    return set(re.findall(r"`(\w+)[`(]", (DOCS / page).read_text("utf-8")))


def test_the_examples_run_as_shown(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = doctest.testfile(str(DOCS / "python.md"), False, optionflags=doctest.ELLIPSIS, encoding="utf-8")
    assert result.attempted
    assert not result.failed


def test_every_public_name_is_described():
    assert {*llm_triage.__all__, *FRAME_COLUMNS} <= names_in("python.md")


def test_every_exported_key_is_described(sqlite_project):
    add(sqlite_project, [{"generation": "a"}])
    assert set(stored(sqlite_project)[0].to_row()) <= names_in("files.md") | names_in("export.md")
