"""A team's guidelines, which show beside the card."""

from typing import Literal

import streamlit as st

from llm_triage.core.glossary import display_name
from llm_triage.core.message import words
from llm_triage.core.record import digest
from llm_triage.core.taxonomy import Category
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets import drafts
from llm_triage.dashboard.widgets.text import Html, anchor, block, html, line, notice
from llm_triage.workflows.project import Project, Role
from llm_triage.workflows.review import guidelines


def render() -> None:
    project = session.current_project()
    st.title(words("page_title.guidelines"), anchor=False)
    with st.container(width=800):
        _guidelines(project)
        line(
            Html(f"{html(words('guidelines_page.own_kinds'))} {anchor(words('page_title.modes'), 'modes')}"), quiet=True
        )


def _guidelines(project: Project) -> None:
    line(words("guidelines_page.what"), quiet=True)
    texts = guidelines.texts(project)
    if not project.actor.has(Role.ADMIN):
        if not texts:
            notice(words("guidelines_page.none"))
        for category, text in texts.items():
            block(display_name(category) or words("guidelines_page.general"), text)
        return
    typed: dict[Category | None, str] = {None: _field(None, texts.get(None, ""), 180)}
    with st.expander(words("guidelines_page.by_category"), expanded=bool(texts.keys() - {None})):
        for category in Category:
            typed[category] = _field(category, texts.get(category, ""), "content")
    changed = {category: text for category, text in typed.items() if text.strip() != texts.get(category, "")}
    if st.button(words("guidelines_page.save"), "save_guidelines", type="primary"):
        guidelines.write(project, changed)
        st.session_state["guidelines_saved"] = st.session_state.get("guidelines_saved", 0) + 1
        st.toast(words("guidelines_page.saved"))
        st.rerun()
    if changed:
        line(words("guidelines_page.unsaved"), quiet=True)
    drafts.keep()


def _field(category: Category | None, saved: str, height: int | Literal["content"]) -> str:
    """Keeps what was typed across pages, until someone saves."""
    key = digest([category, saved, st.session_state.get("guidelines_saved")])
    return drafts.field(display_name(category) or words("guidelines_page.general"), key, saved, height)
