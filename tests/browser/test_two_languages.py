"""Two people on one server, each in their own language."""

import gzip
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from llm_triage.workflows.project import open_project
from support.browser import Server, new_page, settle, switch_language
from support.pages import choose_file, import_button
from support.projects import add, output, stored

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


def test_the_main_job_in_japanese_while_another_person_reads_english(browser, server, sqlite_project, tmp_path):
    replies = {"旧版": "申し訳ありませんが、そのご要望にはお応えできません。", "新版": "はい、こちらが答えです。"}
    rows = [f"{version}{n},質問 {n} です。,{reply},{version}" for version, reply in replies.items() for n in range(12)]
    (tmp_path / "出力.csv").write_text("\n".join(["ID,プロンプト,出力,モデル", *rows]), encoding="shift_jis")
    with new_page(browser, locale="ja-JP") as japanese, new_page(browser) as english:
        japanese.goto(server.url)
        choose_file(japanese, tmp_path / "出力.csv")
        expect(japanese.locator(".triage-table")).to_contain_text("旧版")
        settle(japanese)
        import_button(japanese, "インポート").click()
        expect(japanese.get_by_text("24 件のレコードを 出力.csv にインポートしました。")).to_be_visible()

        japanese.goto(f"{server.url}/review?model_version=旧版")
        english.goto(f"{server.url}/review?model_version=新版")
        expect(japanese.locator(".triage-card .headline")).to_contain_text("過剰拒絶")
        expect(english.locator(".triage-card")).to_contain_text("0 of 12 done")
        for page, key in (japanese, "Enter"), (english, "0"), (japanese, "6"):
            page.keyboard.press(key)
        for page, progress in (japanese, "12 件中 2 件完了"), (english, "1 of 12 done"):
            expect(page.locator(".triage-card")).to_contain_text(progress)
            expect(page.locator(".triage-card")).to_have_attribute("data-unsaved", "0")
        reviewed = sorted(each.label.category for each in stored(sqlite_project) if each.history)
        assert reviewed == ["no_error", "other", "safety_over_refusal"]

        for page in japanese, english:
            page.goto(f"{server.url}/compare?a=旧版&b=新版")
        expect(japanese.get_by_role("row").filter(has_text="過剰拒絶").first).to_contain_text("減少")
        expect(english.get_by_role("row").filter(has_text="Over-refusal").first).to_contain_text("100.0%")

        for page in japanese, english:
            page.goto(f"{server.url}/report")
        for page, title, other in (
            (japanese, "のエラー分析", "Over-refusal"),
            (english, "Error analysis", "過剰拒絶"),
        ):
            with page.expect_download() as download:
                page.get_by_test_id("stDownloadButton").get_by_role("button").click()
            report = Path(download.value.path()).read_text(encoding="utf-8")
            assert title in report and other not in report


def test_the_note_on_english_findings_comes_and_goes_without_moving_the_card(page, tmp_path):
    first_release = Path(__file__).parents[1] / "releases" / "0.1.0" / "project.db.gz"
    (tmp_path / "old.db").write_bytes(gzip.decompress(first_release.read_bytes()))
    with Server(tmp_path / "old.db") as server:
        page.goto(f"{server.url}/review")
        card = page.locator("[data-record-id]")
        skipped = card.get_attribute("data-record-id")
        page.keyboard.press("s")
        expect(card).not_to_have_attribute("data-record-id", skipped)
        place = card.get_attribute("data-record-id")
        switch_language(page, "日本語")
        expect(page.get_by_text("0.1.0 で保存された指摘は英語で表示されます")).to_be_visible()
        expect(card).to_contain_text("確定")
        assert card.get_attribute("data-record-id") == place
