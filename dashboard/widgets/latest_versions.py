"""Of many versions, a page shows the latest few, and the rest on request."""

from collections.abc import Sequence

import streamlit as st

from llm_triage.core.message import words
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets.text import line
from llm_triage.workflows.analysis.version_pairs import LATEST_FEW, MANY_VERSIONS, trend_order


def are_many(names: Sequence[str]) -> bool:
    return len(names) >= MANY_VERSIONS


def oldest_first(names: Sequence[str]) -> list[str]:
    return session.cached(trend_order, session.current_project(), list(names))


def choose(names: Sequence[str]) -> list[str]:
    """The versions to show: all of a few in the order given, else the latest, newest first."""
    if not are_many(names):
        return list(names)
    with st.container(horizontal=True, vertical_alignment="center"):
        every = st.toggle(words("versions.show_all", versions=len(names)), key="all_versions", bind="query-params")
        if not every:
            line(words("versions.latest", shown=LATEST_FEW), quiet=True)
    return oldest_first(names)[::-1][: None if every else LATEST_FEW]
