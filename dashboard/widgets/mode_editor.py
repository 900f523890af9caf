"""Forms for adding a mode, and for editing, merging and deleting one."""

import streamlit as st

from llm_triage.core.glossary import display_name
from llm_triage.core.message import Message, words
from llm_triage.core.modes import Mode
from llm_triage.core.record import digest
from llm_triage.core.taxonomy import FAILURES, Category
from llm_triage.dashboard.widgets.text import explained, line, literal, notice
from llm_triage.workflows.modes import managing
from llm_triage.workflows.project import Project, Role


def new_mode(project: Project) -> None:
    """Draws nothing for a viewer."""
    if not project.actor.has(Role.REVIEWER):
        return
    added = st.session_state.get("modes_added", 0)  # In the key, so that the form is emptied only once it is saved.
    with st.form(key := f"new_mode_{added}", border=False), explained():
        name, definition, category = _fields(key, Mode(0, "", "", Category.OTHER))
        if st.form_submit_button(words("mode_editor.add"), type="primary", key=f"{key}_add"):
            mode = managing.add(project, name, definition, category)
            st.session_state["modes_added"] = added + 1
            _done(Message("mode.added", name=mode.name, category=mode.category))


def edit(project: Project, mode: Mode) -> None:
    """Draws nothing unless the person is an admin."""
    if not project.actor.has(Role.ADMIN):
        return
    with st.form(key := f"mode_{digest(repr(mode))}", border=False), explained():
        name, definition, category = _fields(key, mode)
        if st.form_submit_button(words("mode_editor.save"), type="primary", key=f"{key}_save"):
            saved = managing.edit(project, mode, name=name, definition=definition, category=category)
            _done(Message("mode.saved", name=saved.name, category=saved.category))
    with explained():
        _merge(project, mode)
        _delete(project, mode)


def _fields(key: str, mode: Mode) -> tuple[str, str, Category]:
    left, right = st.columns(2)
    name = left.text_input(
        words("mode_editor.name"), mode.name, key=f"{key}_name", placeholder=words("mode_editor.name_example")
    )
    category = right.selectbox(
        words("mode_editor.category"), FAILURES, FAILURES.index(mode.category), display_name, f"{key}_category"
    )
    definition = st.text_area(
        words("mode_editor.definition"),
        mode.definition,
        key=f"{key}_definition",
        placeholder=words("mode_editor.definition_example"),
    )
    return name, definition, category


def _merge(project: Project, mode: Mode) -> None:
    if not (others := {each.id: each for each in managing.listing(project) if each.id != mode.id}):
        return
    with st.expander(words("mode_editor.merge"), icon=":material/merge:", key=f"merge_mode_{mode.id}"):
        line(Message("mode_editor.merge_explained", name=mode.name))
        into = st.selectbox(
            words("mode_editor.merge_into"),
            list(others),
            None,
            lambda each: others[each].name,
            f"merge_into_{mode.id}",
            placeholder=words("mode_editor.choose"),
        )
        if warning := managing.merge_warning(project, mode, others[into]) if into else None:
            notice(warning, "warning")
        ask_again = bool(warning) and st.checkbox(words("mode_merge.ask_again"), key=f"ask_again_{mode.id}_{into}")
        blocked = into is None or (warning is not None and not ask_again)
        if st.button(words("mode_editor.merge_now"), f"merge_now_{mode.id}", disabled=blocked) and into:
            kept = managing.merge(project, mode, others[into], ask_again=ask_again)
            _done(Message("mode.merged", old=mode.name, new=kept.name))


def _delete(project: Project, mode: Mode) -> None:
    with st.popover(words("mode_editor.delete"), icon=":material/delete:", key=f"delete_mode_{mode.id}"):
        line(managing.delete_warning(project, mode))
        if st.button(words("mode_editor.delete_now"), f"delete_now_{mode.id}", type="primary"):
            managing.delete(project, mode)
            _done(Message("mode.deleted", name=mode.name))


def _done(said: Message) -> None:
    st.toast(literal(said))
    st.rerun()
