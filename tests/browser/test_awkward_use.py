"""Awkward names, quick clicks and a slow line."""

import pytest
from playwright.sync_api import expect

from llm_triage.workflows.report.reporting import report
from support.browser import settle
from support.projects import add, output

pytestmark = pytest.mark.browser

LONG = "org/model_" + "checkpoint_" * 12 + "9000"
# The link that fetches a finished file is followed only when the test says so.
SLOW_LINE = (
    "const go = HTMLElement.prototype.click; HTMLAnchorElement.prototype.click = function () "
    "{ window.arrive = () => go.call(this) }"
)


def test_awkward_version_names_are_charted_and_open_their_records(sqlite_project, server, page):
    add(sqlite_project, [output("other", n, version) for n in range(2) for version in ("constructor", LONG, "v1")])
    errors = []
    page.on("console", lambda message: "TypeError" in message.text and errors.append(message.text))
    page.goto(server.url)
    bar = page.locator('[aria-roledescription="bar"][aria-label^="constructor"]').first
    expect(bar).to_be_visible()
    settle(page)
    expect(page.locator("svg text", has_text="9000").first).to_be_visible()
    assert page.get_by_role("cell", name=LONG).bounding_box()["width"] < 500
    bar.click()
    expect(page.get_by_text("2 records", exact=True)).to_be_visible()
    assert errors == []
    assert b"constructor" in report(sqlite_project)


def test_a_draft_survives_a_quick_click_and_a_download_other_peoples_work(sqlite_project, server, page):
    add(sqlite_project, [output("other")])
    page.goto(f"{server.url}/guidelines")
    settle(page)
    page.get_by_label("General", exact=True).press_sequentially("Be fair.")
    page.get_by_role("button", name="Review", exact=True).click()
    page.get_by_role("menuitem", name="Records").click()
    expect(page.get_by_text("1 record", exact=True)).to_be_visible()
    page.go_back()
    expect(page.get_by_label("General", exact=True)).to_have_value("Be fair.")

    page.goto(f"{server.url}/export")
    settle(page)
    page.evaluate(f"() => {{ {SLOW_LINE} }}")
    page.get_by_role("button", name="Download", exact=True).click()
    page.wait_for_function("() => 'arrive' in window")
    with page.context.new_page() as colleague:
        for _ in range(2):
            colleague.goto(f"{server.url}/datasets")
            settle(colleague)
    with page.expect_download() as download:
        page.evaluate("() => arrive()")
    assert "Question p?" in download.value.path().read_text(encoding="utf-8")
