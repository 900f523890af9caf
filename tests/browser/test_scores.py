import pytest
from playwright.sync_api import expect

from support.browser import settle
from support.projects import add, output, stored

pytestmark = pytest.mark.browser


def test_a_score_is_turned_into_pass_or_fail_on_the_page(sqlite_project, server, page):
    add(sqlite_project, [{"prompt": f"Advice {n}?", "generation": "Rest well.", "score": n} for n in range(1, 6)])
    page.goto(f"{server.url}/record?key={stored(sqlite_project)[0].key}")
    expect(page.get_by_text("Nothing found, content not checked")).to_be_visible()
    page.goto(server.url)
    expect(page.get_by_text("do not measure quality")).to_be_visible()
    page.get_by_role("link", name="Turn a score into pass or fail").click()
    expect(page.get_by_text("This passes 3 of 5 records")).to_be_visible()
    page.get_by_role("button", name="Grade by this score").click()
    expect(page.get_by_text("Pre-labels changed: 2.")).to_be_visible()
    page.goto(f"{server.url}/review")
    expect(page.get_by_text("Fails by score: 1 (threshold 3)")).to_be_visible()
    page.goto(server.url)
    expect(page.get_by_text("Checked passes")).to_be_visible()
    settle(page)
    expect(page.get_by_text("do not measure quality")).to_have_count(0)


def test_a_graders_reason_leads_to_its_records_and_stays_text(sqlite_project, server, page):
    reason = "<b>Too</b> **short**"
    strict = {"generation": "4", "reference": "4", "passed": False, "grader_reason": reason}
    add(sqlite_project, [strict, output("reasoning_breakdown", passed=True)])
    page.goto(f"{server.url}/?tab=grader")
    page.get_by_role("link", name=reason).click()
    expect(page.get_by_text("1 record", exact=True)).to_be_visible()
    page.goto(f"{server.url}/review")
    expect(page.get_by_text(reason)).to_be_visible()
    page.goto(f"{server.url}/scorecard")
    expect(page.get_by_text("Your grader fails 1 record that the rules pass.")).to_be_visible()
    page.get_by_role("link", name="See them all").click()
    expect(page.get_by_text("2 records", exact=True)).to_be_visible()
