"""The Overview's chart of broken instructions."""

from collections.abc import Sequence

import streamlit as st

from llm_triage.analytics.charts import broken_instructions as charts
from llm_triage.core.filters import Filter
from llm_triage.core.message import words
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets import filters, navigation
from llm_triage.dashboard.widgets.drawing import clicked
from llm_triage.workflows.analysis.broken_instructions import SUBTYPES, broken_instructions, counted
from llm_triage.workflows.analysis.stats import VersionStats


def counts(versions: Sequence[VersionStats], chosen: Filter) -> dict[tuple[str, str], int]:
    """The versions' totals say whether there are any, so a project with none pays for no query."""
    if not any(key.subtype in SUBTYPES for version in versions for key in version.subtypes):
        return {}
    return session.cached(broken_instructions, session.current_project(), chosen)


def show(found: dict[tuple[str, str], int], versions: Sequence[VersionStats], chosen: Filter) -> None:
    chart = charts.by_kind(found, {version.model_version: version.known for version in versions})
    if cell := clicked(chart, "broken_instructions"):
        narrowed = filters.parameters(counted(chosen), model_version=(cell["version"],), rule=(cell["rule"],))
        navigation.go("records", narrowed)
    st.caption(words("instructions.chart_caption"))
