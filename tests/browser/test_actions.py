import pytest
from playwright.sync_api import expect

from llm_triage.core.actions import ActionStatus, Tracking
from llm_triage.workflows.analysis.actions import actions
from support.browser import settle
from support.pages import pick
from support.projects import add, output

pytestmark = pytest.mark.browser


@pytest.fixture
def versions(sqlite_project):
    for name, failing in (("orig", 20), ("new", 2), ("new-base", 30)):
        base = "new-base" if name == "new" else None
        rows = [output("other" if n < failing else "no_error", n, name, base_model=base) for n in range(40)]
        add(sqlite_project, rows, name)


def save(page, **fields):
    settle(page)
    for name, text in fields.items():
        page.get_by_role("textbox", name=name).fill(text)
    page.get_by_role("button", name="Save").click()


def choose(page, label, name):
    settle(page)
    pick(page, label, name)


def test_both_ends_can_be_chosen_and_saving_an_owner_moves_neither(sqlite_project, versions, server, page):
    page.goto(f"{server.url}/actions")
    result = page.get_by_text("Fell. From orig to new: 50.0% to 5.0%")
    expect(result).to_be_visible()
    save(page, Owner="reviewer-a")
    expect(page.get_by_text("Saved: Other")).to_be_visible()
    assert actions(sqlite_project, "new")[0].tracking == Tracking("reviewer-a")
    page.reload()
    expect(result).to_be_visible()
    choose(page, "Compared with", "new-base")
    expect(page.get_by_text("From new-base to new: 75.0% to 5.0%")).to_be_visible()
    choose(page, "Measure from", "orig")
    save(page)
    expect(result).to_be_visible()


def test_two_people_who_edit_one_remedy_lose_nothing(sqlite_project, versions, server, page):
    first, second = page, page.context.new_page()
    for each in (first, second):
        each.goto(f"{server.url}/actions")
        expect(each.get_by_role("textbox", name="Note")).to_be_visible()
    second.get_by_role("textbox", name="Note").fill("Raise the limit.")
    save(first, Owner="reviewer-a", Note="Try a <b>grammar</b>.")
    expect(first.get_by_text("Saved: Other")).to_be_visible()

    choose(second, "Compared with", "new-base")  # Runs the page again, under a note that is not saved yet.
    expect(second.get_by_text("From new-base to new")).to_be_visible()
    choose(second, "Status", "Done")
    save(second)
    expect(second.get_by_text("someone else has just changed it to “Try a <b>grammar</b>.”")).to_be_visible()
    expect(second.get_by_role("textbox", name="Note")).to_have_value("Raise the limit.")
    expect(second.get_by_role("textbox", name="Owner")).to_have_value("reviewer-a")
    held = Tracking("reviewer-a", ActionStatus.DONE, "Try a <b>grammar</b>.")
    assert actions(sqlite_project, "new")[0].tracking == held

    save(second, Note="Both.")
    expect(second.get_by_text("Saved: Other")).to_be_visible()
    save(first, Owner="reviewer-b")
    expect(first.get_by_text("Someone else changed Status and Note while you were editing.")).to_be_visible()
    assert actions(sqlite_project, "new")[0].tracking == Tracking("reviewer-b", ActionStatus.DONE, "Both.")
