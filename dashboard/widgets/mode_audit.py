"""A mode's random audit: drawing one, and answering it."""

from contextlib import suppress

import streamlit as st

from llm_triage.core.errors import TriageError
from llm_triage.core.message import Message, words
from llm_triage.core.modes import Mode
from llm_triage.dashboard import session
from llm_triage.dashboard.finder.component import audit_queue
from llm_triage.dashboard.widgets.text import explained, line, notice
from llm_triage.workflows.analysis import audit_samples, mode_audits
from llm_triage.workflows.project import Project, Role
from llm_triage.workflows.review import queues


def show(project: Project, mode: Mode) -> None:
    audit = mode_audits.current(project, mode)
    if audit and audit.unanswered:
        audit_queue(project, mode)
    else:
        notice(Message("mode_audit.finished" if audit else "mode_audit.explained"), "success" if audit else "info")
    if project.actor.has(Role.ADMIN):
        with st.expander(words("mode_audit.start"), expanded=audit is None, key=f"mode_audit_start_{audit is None}"):
            _draw(project, mode, audit.audit.seed if audit else 0)
    elif audit is None:
        line(Message("mode_audit.admins_only"), quiet=True)


def _draw(project: Project, mode: Mode, seed: int) -> None:
    with st.container(horizontal=True):
        size = st.number_input(words("mode_audit.size"), 1, queues.LARGEST, 100, 10, key="mode_audit_size", width=260)
        seed = st.number_input(
            words("mode_audit.seed"), 0, audit_samples.LARGEST_SEED, seed, key="mode_audit_seed", width=260
        )
    with suppress(TriageError):  # Drawing gives the same error.
        line(session.cached(audit_samples.reach, project, size), quiet=True)
    if st.button(words("mode_audit.draw"), "mode_audit_draw", type="primary"):
        with explained():
            audit_samples.draw(project, size, seed, about=[mode])
            st.rerun()
