from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from llm_triage.db.tables.project import imports
from support.browser import Server, settle
from support.pages import choose_file, pick
from support.projects import add, review, stored, write_jsonl

pytestmark = pytest.mark.browser

ROWS = [{"id": str(n), "prompt": f"Question {n}?", "generation": f"Answer {n}."} for n in range(3)]


def press(page, button):
    page.get_by_role("button", name=button, exact=True).click()
    settle(page)


def test_renaming_merging_undoing_and_replacing(page, project, location, tmp_path):
    add(project, [row | {"model_version": "nwe", "reference": "0"} for row in ROWS], "run.jsonl")
    with project.database.write() as connection:
        connection.execute(imports.update().values(readers=None))  # As release 0.1.0 stored it.
    add(project, [{"generation": "More.", "model_version": "extra"}], "more")
    key = stored(project)[0].key
    review(project, key, "other")
    with Server(location) as server:
        page.goto(f"{server.url}/datasets")
        settle(page)
        pick(page, "Version to rename", "nwe")
        page.get_by_label("New version name").fill("*new*")
        press(page, "Rename version")
        expect(page.get_by_text("Renamed nwe to *new* (3 records).")).to_be_visible()
        pick(page, "Version to rename", "extra")
        page.get_by_label("New version name").fill("*new*")
        press(page, "Rename version")
        expect(page.get_by_role("dialog")).to_contain_text("extra will be merged into it")
        press(page, "Merge")
        expect(page.get_by_text("Merged extra into *new*")).to_be_visible()
        pick(page, "Dataset to rename", "more")
        page.get_by_label("New dataset name").fill("later")
        press(page, "Rename dataset")
        expect(page.get_by_text("Renamed more to later")).to_be_visible()

        page.goto(f"{server.url}/records?model_version=nwe&dataset=more")
        expect(page.get_by_text("1 record", exact=True)).to_be_visible()
        assert dict(parse_qsl(urlsplit(page.url).query)) == {"dataset": "later", "model_version": "*new*"}

        page.goto(f"{server.url}/upload")
        file = write_jsonl(tmp_path / "run.jsonl", [row | {"model_version": "*new*"} for row in ROWS])
        choose_file(page, file)
        expect(page.get_by_text("run.jsonl holds an older reading of 3 rows")).to_be_visible()
        settle(page)
        press(page, "Replace the older reading")
        expect(page.get_by_text("(3 replaced)")).to_be_visible()
        settle(page)
        choose_file(page, write_jsonl(tmp_path / "copy.jsonl", ROWS))
        expect(page.get_by_text("The same rows are already in run.jsonl under the version *new*")).to_be_visible()

        page.goto(f"{server.url}/datasets")
        settle(page)
        pick(page, "Import to undo", "2 · later")
        press(page, "Undo…")
        expect(page.get_by_role("dialog")).to_contain_text("Import 2 added 1 record to later")
        press(page, "Undo import")
        expect(page.get_by_text("Undid import 2")).to_be_visible()
        first, *_ = left = stored(project)
        assert (len(left), first.key, first.record.reference, first.label.category) == (3, key, None, "other")
        pick(page, "Dataset to delete", "run.jsonl")
        expect(page.get_by_text("Undid import 2")).to_be_hidden()
        press(page, "Delete…")
        expect(page.get_by_role("dialog")).to_contain_text("Version that goes with it: *new*.")
        press(page, "Delete")
        expect(page.get_by_role("dialog")).to_be_hidden()
        expect(page.get_by_text("run.jsonl")).to_have_count(0)
    assert stored(project) == []
