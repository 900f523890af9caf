"""A team's guidelines, which show beside the card, and its own subtypes."""

from typing import Literal

import streamlit as st

from llm_triage.core.glossary import display_name
from llm_triage.core.record import digest
from llm_triage.core.taxonomy import Category
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets import drafts
from llm_triage.dashboard.widgets.text import block, line, notice
from llm_triage.workflows.project import Project, Role
from llm_triage.workflows.review import guidelines


def render() -> None:
    project = session.current_project()
    st.title("Guidelines", anchor=False)
    _guidelines(project)


def _guidelines(project: Project) -> None:
    st.header("Beside the card", anchor=False)
    line("Reviewers see this text, as typed, next to every record.", quiet=True)
    texts = guidelines.texts(project)
    if not project.actor.has(Role.ADMIN):
        if not texts:
            notice("No guidelines yet. An admin can write them here.")
        for category, text in texts.items():
            block(display_name(category) or "General", text)
        return
    typed: dict[Category | None, str] = {None: _field("General", texts.get(None, ""), 180)}
    with st.expander("For each category", expanded=bool(texts.keys() - {None})):
        for category in Category:
            typed[category] = _field(display_name(category), texts.get(category, ""), "content")
    changed = {category: text for category, text in typed.items() if text.strip() != texts.get(category, "")}
    if st.button("Save the guidelines", type="primary"):
        guidelines.write(project, changed)
        st.session_state["guidelines_saved"] = st.session_state.get("guidelines_saved", 0) + 1
        st.toast("Saved.")
        st.rerun()
    if changed:
        line("Not saved yet.", quiet=True)
    drafts.keep()


def _field(label: str, saved: str, height: int | Literal["content"]) -> str:
    """Keeps what was typed across pages, until someone saves."""
    key = digest([label, saved, st.session_state.get("guidelines_saved")])
    return drafts.field(label, key, saved, height)
