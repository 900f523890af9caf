import pytest
from playwright.sync_api import expect

from support.browser import settle
from support.projects import add, output

pytestmark = pytest.mark.browser


def test_the_chart_appears_with_the_first_broken_instruction_and_opens_its_records(sqlite_project, server, page):
    add(sqlite_project, [output("other")])
    page.goto(server.url)
    expect(page.get_by_role("tab", name="Causes")).to_be_visible()
    expect(page.get_by_role("tab", name="Broken instructions")).to_have_count(0)
    prompt = "Describe rain in at most 3 words. Do not use commas."
    rows = [{"prompt": prompt, "generation": text, "model_version": "v2"} for text in ("It is very wet.", "Wet, cold.")]
    add(sqlite_project, rows, "orders")
    page.reload()
    page.get_by_role("tab", name="Broken instructions").click()
    cell = page.locator('[aria-label^="v2, Word count"]')
    expect(cell).to_be_visible()
    settle(page)
    cell.click(position={"x": 5, "y": 5})
    page.wait_for_url("**/records?*rule=word_count*")
    expect(page.get_by_text("It is very wet.").first).to_be_attached()
    expect(page.get_by_text("Wet, cold.")).to_have_count(0)
