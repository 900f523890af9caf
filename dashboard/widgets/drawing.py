"""Draws a chart, and tells which mark was clicked."""

from typing import Any

import streamlit as st

from llm_triage.analytics.charts.parts import Chart, original, unvalidated


def draw(chart: Chart) -> None:
    st.vega_lite_chart(chart.data, unvalidated(chart), width="stretch")


def clicked(chart: Chart, key: str) -> dict[str, Any] | None:
    """Draws a chart with one point selection, and returns the fields of the mark that was clicked."""
    event = st.vega_lite_chart(chart.data, unvalidated(chart), key=key, on_select="rerun", width="stretch")
    mark = next((points[0] for points in event["selection"].values() if points), None)
    return mark and {field: original(value) for field, value in mark.items()}
