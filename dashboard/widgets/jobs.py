"""Long work with a progress bar and a Cancel button, which is still there after leaving the page."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from llm_triage.core.language import in_current_language
from llm_triage.core.message import Message, words
from llm_triage.core.progress import Progress
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets import navigation
from llm_triage.dashboard.widgets.text import literal, notice
from llm_triage.workflows.project import jobs

_FILES = ("export", "report")  # These slots keep their file until it is discarded.


def start(slot: str, title: str, work: Callable[[Progress], Any]) -> None:
    """`work` runs in another thread, so it may not call Streamlit."""
    jobs.start(session.current_project(), slot, title, in_current_language(work)).wait(0.3)


def busy(slot: str) -> bool:
    job = jobs.find(session.current_project(), slot)
    return job is not None and job.running


def watch(slot: str) -> Any:
    """Shows the slot's progress or its failure. Returns its result once it has one, else None.

    How a job ended is shown for one visit to its page, and only while it is still true.
    """
    job = jobs.find(session.current_project(), slot)
    if job is None:
        return None
    if job.running:
        _progress(job, slot)
        return None
    if _is_old(job, slot):
        dismiss(slot)
        return None
    job.seen, st.session_state[f"shown_{slot}"] = True, navigation.run_number()
    if job.error:
        notice(job.error, "error")
    elif job.cancelled:
        notice(Message("job.cancelled", title=job.title))
    return job.result


def dismiss(slot: str) -> None:
    if not busy(slot):
        jobs.dismiss(session.current_project(), slot)


def _is_old(job: jobs.Job, slot: str) -> bool:
    left_since = job.seen and st.session_state.get(f"shown_{slot}", -2) < navigation.run_number() - 1
    holds_a_file = slot in _FILES and job.result is not None
    return (left_since and not holds_a_file) or jobs.is_outdated(session.current_project(), job)


@st.fragment(run_every=0.5)
def _progress(job: jobs.Job, slot: str) -> None:
    if not job.running:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(min(job.share or 0.0, 1.0), literal(Message("job.progress", title=job.title, step=job.message)))
        st.button(words("shell.cancel_job"), key=f"cancel_{slot}", on_click=job.cancel)
