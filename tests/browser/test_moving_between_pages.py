import pytest
from playwright.sync_api import expect

from support.browser import settle
from support.pages import choose_file, import_button
from support.projects import add, output, write_jsonl

pytestmark = pytest.mark.browser


def test_back_after_clicking_a_bar_returns_to_the_same_overview(sqlite_project, server, page):
    add(sqlite_project, [output("no_error" if number else "other", number, task="chat") for number in range(4)])
    for address in (f"{server.url}/", f"{server.url}/?task=chat"):
        page.goto(address)
        settle(page)
        page.locator('[aria-label^="v1, Other failure: 1,"]').first.click()
        expect(page.get_by_text("1 record", exact=True)).to_be_visible()
        page.go_back()
        expect(page.get_by_role("heading", name="Overview")).to_be_visible()
        settle(page)
        assert page.url == address
        expect(page.get_by_role("table").first).to_contain_text("25.0%")


def test_the_tables_toolbar_covers_no_control(sqlite_project, server, page):
    add(sqlite_project, [output("other", number) for number in range(120)])
    page.goto(f"{server.url}/records")
    settle(page)
    page.get_by_test_id("stDataFrame").hover()
    expect(page.get_by_test_id("stElementToolbar")).to_have_css("opacity", "1")
    covered = page.evaluate("""() => {
        const bar = document.querySelector("[data-testid=stElementToolbar]"), over = bar.getBoundingClientRect();
        return [...document.querySelectorAll("button, a, input")].filter(control => {
            const box = control.getBoundingClientRect();
            const meets = box.left < over.right && over.left < box.right
                && box.top < over.bottom && over.top < box.bottom;
            return meets && !control.closest("[data-testid=stDataFrame]") && !bar.contains(control);
        }).map(control => control.ariaLabel ?? control.textContent);
    }""")
    assert covered == []


def test_an_imports_message_is_gone_on_the_next_visit(server, page, tmp_path):
    page.goto(f"{server.url}/upload")
    rows = [output("other", number) for number in range(5)]
    choose_file(page, write_jsonl(tmp_path / "run.jsonl", rows))
    import_button(page).click()
    expect(page.get_by_text("Imported 5 records")).to_be_visible()
    page.get_by_role("link", name="See the overview").click()
    expect(page.get_by_role("heading", name="Overview")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("heading", name="Import")).to_be_visible()
    settle(page)
    assert page.get_by_text("Imported 5 records").count() == 0
