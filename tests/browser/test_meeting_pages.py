import pytest
from playwright.sync_api import expect

from support.browser import settle
from support.projects import add, output

pytestmark = pytest.mark.browser


def test_from_a_cause_to_an_action_and_the_report(sqlite_project, server, page):
    passes = [output("no_error", n, "base", generation=f"Base answer {n}.", temperature=0) for n in range(3)]
    add(sqlite_project, [*passes, *(output("safety_over_refusal", n, "tuned", temperature=0) for n in range(3))])
    page.goto(f"{server.url}/attribution")
    page.get_by_role("tab", name="Missing evidence").click()
    expect(page.get_by_text("Name the base model of tuned, and run it on 3 prompts.")).to_be_visible()
    settle(page)
    choice = page.get_by_role("combobox", name="Base model")
    choice.scroll_into_view_if_needed()  # Scrolling closes an open list.
    settle(page)
    choice.press_sequentially("base")
    page.get_by_role("option", name="base", exact=True).click()
    page.get_by_role("button", name="Set base model").click()
    expect(page.get_by_text("No run is missing")).to_be_visible()
    page.get_by_role("tab", name="Causes by version").click()
    settle(page)
    page.locator('[aria-roledescription="bar"][aria-label^="tuned, Instruction tuning (within noise)"]').first.click()
    expect(page.get_by_role("group", name="Output of base")).to_have_text([f"Base answer {n}." for n in range(3)])

    page.get_by_role("link", name="Open record").nth(2).click()
    expect(page.get_by_role("group", name="Output of base")).to_have_text(["Base answer 1."])
    page.get_by_role("button", name="Pin for the report").click()
    expect(page.get_by_role("button", name="Unpin from the report")).to_be_visible()

    page.goto(f"{server.url}/actions")
    page.get_by_role("textbox", name="Owner").fill("reviewer-a")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved: Over-refusal")).to_be_visible()
    page.reload()
    expect(page.get_by_role("textbox", name="Owner")).to_have_value("reviewer-a")

    page.goto(f"{server.url}/report")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the report").click()
    report = download.value.path().read_text(encoding="utf-8")
    assert "Question 1?" in report and "Question 0?" not in report and "reviewer-a" in report
