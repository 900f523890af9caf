"""The Overview's chart of broken instructions."""

from collections.abc import Sequence

import streamlit as st

from llm_triage.analytics.charts import broken_instructions as charts
from llm_triage.core.filters import Filter
from llm_triage.core.message import words
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets import filters, navigation
from llm_triage.dashboard.widgets.drawing import clicked
from llm_triage.dashboard.widgets.text import notice
from llm_triage.workflows.analysis.broken_instructions import SUBTYPES, broken_instructions, counted
from llm_triage.workflows.analysis.stats import VersionStats


def may_have(versions: Sequence[VersionStats]) -> bool:
    """From the totals alone, so that a project with none pays for no query."""
    return any(key.subtype in SUBTYPES for version in versions for key in version.subtypes)


def counts(chosen: Filter) -> dict[tuple[str, str], int]:
    return session.cached(broken_instructions, session.current_project(), chosen)


def show(versions: Sequence[VersionStats], chosen: Filter) -> None:
    if not (found := counts(chosen)):
        notice(words("overview.none_found"))
        return
    chart = charts.by_kind(found, {version.model_version: version.known for version in versions})
    if cell := clicked(chart, "broken_instructions"):
        narrowed = filters.parameters(counted(chosen), model_version=(cell["version"],), rule=(cell["rule"],))
        navigation.go("records", narrowed)
    st.caption(words("instructions.chart_caption"))
