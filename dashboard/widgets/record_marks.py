"""The modes that people have marked on one record, and buttons to mark it."""

import streamlit as st

from llm_triage.core.message import words
from llm_triage.core.modes import Mark, MarkSource
from llm_triage.core.stored import StoredRecord
from llm_triage.dashboard.widgets.text import anchor, line, table
from llm_triage.workflows.modes import managing, marking
from llm_triage.workflows.modes.marking import MarkedMode
from llm_triage.workflows.project import Project, Role

_ANSWERS = {True: "present", False: "absent", None: "disputed"}


def show(project: Project, stored: StoredRecord) -> None:
    """Draws nothing in a project that has no modes."""
    if not (modes := {mode.id: mode for mode in managing.listing(project)}):
        return
    st.header(words("page_title.modes"), anchor=False)
    marked = {each.mode.id: each for each in marking.of_records(project, [stored.row]).get(stored.row, [])}
    if marked:
        headings = [words("mode_list.name"), words("record_marks.answer"), words("record_marks.marks")]
        table(headings, map(_cells, marked.values()))
    else:
        line(words("record_marks.none"), quiet=True)
    if not project.actor.has(Role.REVIEWER):
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        order = [*marked, *(each for each in modes if each not in marked)]
        key = f"mode_to_mark_{stored.key}"
        chosen = st.selectbox(words("mode_list.name"), order, 0, lambda each: modes[each].name, key, width=320)
        _buttons(project, stored, marked.get(chosen) or MarkedMode(modes[chosen], None, []))
    if definition := modes[chosen].definition:
        line(definition, quiet=True)


def _buttons(project: Project, stored: StoredRecord, marked: MarkedMode) -> None:
    """An admin's answer is a decision where reviewers differ, or where there is a decision already."""
    mode, marks = marked.mode, marked.marks
    contested = any(mark.decision for mark in marks) or (marked.present is None and bool(marks))
    deciding = contested and project.actor.has(Role.ADMIN)
    for present in (True, False):
        label = f"record_decide.{_ANSWERS[present]}" if deciding else f"record_mark.{_ANSWERS[present]}"
        if st.button(words(label), f"mark_{stored.key}_{mode.id}_{present}"):
            marking.mark(project, mode, {stored.key: present}, MarkSource.PAGE, decision=deciding)
            st.rerun()
    can_undo = any(mark.id and mark.reviewer == project.actor.name for mark in marks)
    if can_undo and st.button(words("record_marks.undo"), f"unmark_{stored.key}_{mode.id}", type="tertiary"):
        marking.undo(project, mode, stored.key)
        st.rerun()


def _cells(marked: MarkedMode) -> tuple[str, str, str]:
    name = marked.mode.name
    answer = words(f"mode_list.{_ANSWERS[marked.present]}")
    return anchor(name, "records", mode=name), answer, " · ".join(map(_described, marked.marks))


def _described(mark: Mark) -> str:
    answer = words(f"mode_list.{_ANSWERS[mark.present]}")
    how = words("record_marks.decision") if mark.decision else words(f"mark_source.{mark.source}")
    return words("record_marks.mark", reviewer=mark.reviewer, answer=answer, how=how)
