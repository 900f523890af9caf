"""The Overview's charts of the tools and steps that fail most."""

from collections.abc import Sequence

import streamlit as st

from llm_triage.analytics.charts import failed_steps as charts
from llm_triage.core.filters import Filter
from llm_triage.core.message import words
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets.drawing import draw
from llm_triage.dashboard.widgets.text import notice
from llm_triage.workflows.analysis.failed_steps import FailedSteps, failed_steps
from llm_triage.workflows.analysis.stats import VersionStats


def counts(chosen: Filter) -> FailedSteps:
    return session.cached(failed_steps, session.current_project(), chosen)


def show(versions: Sequence[VersionStats], chosen: Filter) -> None:
    if not (found := counts(chosen)).by_tool:
        notice(words("overview.none_found"))
        return
    records = {version.model_version: version.known for version in versions}
    left, right = st.columns(2, gap="large")
    with left:
        draw(charts.by_tool(found.by_tool, records))
    if found.by_turn:
        with right:
            draw(charts.by_turn(found.by_turn, records))
    st.caption(words("steps.chart_caption"))
