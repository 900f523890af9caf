"""Two people on one server, each in their own language."""

import re

import pytest
from playwright.sync_api import expect

from llm_triage.workflows.project import open_project
from support.browser import Server, new_page, settle, switch_language
from support.projects import add, output

pytestmark = pytest.mark.browser


def test_each_browser_keeps_its_own_language_and_its_place(browser, tmp_path):
    project = open_project(tmp_path / "triage.db")
    add(project, [output("formatting_violation", number) for number in range(3)])
    project.database.close()
    with (
        Server(tmp_path / "triage.db") as server,
        new_page(browser, locale="ja-JP") as japanese,
        new_page(browser) as english,
    ):
        japanese.goto(f"{server.url}/upload")
        expect(japanese.get_by_test_id("stFileUploaderDropzone").first).to_contain_text(
            re.compile("ファイルを選択.*まで")
        )
        expect(japanese.locator("html")).to_have_attribute("lang", "ja")
        settle(japanese)
        japanese.get_by_role("tab").nth(1).click()
        switch_language(japanese, "English")
        expect(japanese.get_by_role("tab", name="Reviews", selected=True)).to_be_visible()
        expect(japanese.get_by_test_id("stFileUploaderDropzone").last).to_contain_text("per file")

        # The saved choice comes before the address and the browser's language.
        japanese.goto(f"{server.url}/records?lang=ja&category=formatting_violation")
        expect(japanese).to_have_title("Records · llm-triage")
        settle(japanese)
        switch_language(japanese, "日本語")
        expect(japanese.get_by_test_id("stMultiSelectTagsContainer").filter(has_text="形式違反")).to_be_visible()
        assert "category=formatting_violation" in japanese.url

        english.goto(f"{server.url}/taxonomy")
        expect(english).to_have_title("Taxonomy · llm-triage")
        english.goto(f"{server.url}/taxonomy?lang=ja")
        settle(english)
        english.get_by_role("link", name="概要").click()
        expect(english).to_have_title("概要 · llm-triage")
        expect(english).to_have_url(f"{server.url}/?lang=ja")
