import pytest
from playwright.sync_api import expect

from support.browser import settle
from support.pages import choose_file, import_button
from support.projects import stored
from support.traces import ANSWER, write_agent_trace

pytestmark = pytest.mark.browser


def test_a_trace_is_imported_as_its_model_calls(page, server, sqlite_project, tmp_path):
    page.goto(server.url)
    choose_file(page, write_agent_trace(tmp_path / "trace.json"))
    expect(page.get_by_text("OpenTelemetry spans")).to_be_visible()
    expect(page.get_by_role("radio", name="Trace")).to_be_checked()
    page.get_by_text("Model call", exact=True).click()
    settle(page)
    import_button(page).click()
    expect(page.get_by_text("Imported 2 records")).to_be_visible()
    assert [each.record.generation for each in stored(sqlite_project)] == ["", ANSWER]
