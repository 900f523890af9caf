"""Marking and editing modes on a page, without a browser."""

import pytest
from streamlit.testing.v1 import AppTest

from llm_triage.core.modes import MarkSource
from llm_triage.core.taxonomy import Category
from llm_triage.dashboard import session
from llm_triage.workflows.modes import managing, marking
from support.projects import add, output, stored


@pytest.fixture
def team(sqlite_project, monkeypatch):
    monkeypatch.setattr(session, "current_project", lambda: sqlite_project)
    add(sqlite_project, [output("other", 0)])
    return sqlite_project


def press(page, label):
    assert not next(each for each in page.button if each.label == label).click().run().exception


def test_a_record_is_marked_and_a_dispute_is_decided(team):
    def marks():
        from llm_triage.dashboard import session
        from llm_triage.dashboard.widgets import record_marks
        from support.projects import stored

        record_marks.show(project := session.current_project(), stored(project)[0])

    mode, (record,) = managing.add(team, "Rude"), stored(team)
    page = AppTest.from_function(marks, default_timeout=60).run()
    press(page, "Mark as present")
    assert marking.standing_marks(team, mode) == {record.row: True}
    marking.mark(team.acting_as("reviewer-b"), mode, {record.key: False}, MarkSource.CARD)
    press(page.run(), "Decide: absent")
    assert marking.standing_marks(team, mode) == {record.row: False}
    press(page, "Undo my last mark")
    assert marking.standing_marks(team, mode) == {}


def test_a_mode_is_added_edited_merged_and_deleted(team):
    def editor():
        from llm_triage.dashboard import session
        from llm_triage.dashboard.widgets import mode_editor
        from llm_triage.workflows.modes import managing

        mode_editor.new_mode(project := session.current_project())
        for mode in managing.listing(project)[:1]:
            mode_editor.edit(project, mode)

    kept = managing.add(team, "Vague")
    page = AppTest.from_function(editor, default_timeout=60).run()
    page.text_input[0].set_value("vague")
    press(page, "Add the mode")
    assert "already a mode" in page.get("html")[0].proto.body
    page.text_input[0].set_value("Rude")
    press(page, "Add the mode")
    page.text_input[1].set_value("Curt")
    page.selectbox[1].set_value(Category.FORMATTING)
    press(page, "Save changes")
    assert managing.named(team, "Curt").category is Category.FORMATTING
    page.selectbox[2].set_value(kept.id).run()
    press(page, "Merge the modes")
    assert managing.listing(team) == [kept]
    press(page, "Delete the mode")
    assert managing.listing(team) == []
