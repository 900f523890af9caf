"""Causes by version, stage and category, with what each rests on and its net effect."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from llm_triage.analytics.charts import causes as charts
from llm_triage.analytics.charts.parts import Chart
from llm_triage.core.filters import Filter
from llm_triage.core.message import Message, words
from llm_triage.core.taxonomy import Basis, Cause
from llm_triage.dashboard.widgets import filters, navigation
from llm_triage.dashboard.widgets.drawing import clicked
from llm_triage.dashboard.widgets.grid import in_columns
from llm_triage.dashboard.widgets.text import line, literal, table
from llm_triage.workflows.analysis.attributing import (
    Bar,
    bases_in,
    net_effect_table,
    noise_caption,
    with_stages,
)
from llm_triage.workflows.analysis.stats import VersionStats


def by_version(versions: Sequence[VersionStats], chosen: Filter) -> None:
    """A click on a bar opens its failures."""
    line(words("causes.click_a_bar"), quiet=True)
    bases = bases_in(versions)
    picked = _side_by_side(bases, partial(charts.by_version, versions), "causes")
    if note := noise_caption(versions):
        line(note, quiet=True)
    picked = _by_stage(with_stages(versions)) or picked
    effects = net_effect_table(versions)
    if effects.rows:
        table(*effects)
        line(words("attribution.net_effect"), quiet=True)
    elif Basis.EVIDENCE not in bases:
        line(words("causes.evidence_needs_siblings"), quiet=True)
    if picked:
        navigation.go("attribution", address(chosen, picked))


def by_category(version: VersionStats) -> dict[str, Any] | None:
    """Returns the category, cause and basis of a bar that was clicked."""
    return _side_by_side(bases_in([version]), partial(charts.by_category, version), "category_causes")


def _by_stage(versions: Sequence[VersionStats]) -> dict[str, Any] | None:
    picked = None
    for column, version in in_columns(versions, 2, gap="large"):
        with column:
            st.subheader(literal(Message("attribution.stages_of", version=version.model_version)), anchor=False)
            if bar := clicked(charts.by_stage(version), f"stages_{version.model_version}"):
                picked = {**bar, "version": version.model_version}
    return picked


def _side_by_side(bases: Sequence[Basis], chart: Callable[[Basis], Chart], key: str) -> dict[str, Any] | None:
    picked = None
    for column, basis in zip(st.columns(max(2, len(bases)), gap="medium"), bases, strict=False):
        with column:
            st.subheader(words(f"causes_basis.{basis}"), anchor=False)
            picked = clicked(chart(basis), f"{key}_{basis}") or picked
    return picked


def address(chosen: Filter, bar: dict[str, Any]) -> dict[str, Sequence[str]]:
    """The Attribution page's parameters for the failures behind a bar."""
    category = {"category": (bar["category"],)} if "category" in bar else {}
    narrowed = filters.parameters(chosen, model_version=(bar["version"],), **category)
    return {**narrowed, **{name: bar[name] for name in ("cause", "basis", "stage", "noise") if name in bar}}


def bar_in_address() -> Bar | None:
    cause, basis, stage, noise = (st.query_params.get(name) for name in ("cause", "basis", "stage", "noise"))
    if cause not in list(Cause) or basis not in list(Basis):
        return None
    return Bar(Cause(str(cause)), Basis(str(basis)), stage, None if noise is None else noise == "yes")
