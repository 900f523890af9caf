"""Modes' rates, changes and causes, with links to the records behind them."""

from collections.abc import Sequence
from itertools import groupby

import streamlit as st
from msgspec.structs import replace

from llm_triage.analytics.charts.modes import ModeBar, rates_chart
from llm_triage.analytics.modes.rates import RateSource
from llm_triage.core.filters import Filter
from llm_triage.core.message import Message, sentences, words
from llm_triage.core.modes import Mode
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets import causes, filters
from llm_triage.dashboard.widgets.drawing import draw
from llm_triage.dashboard.widgets.grid import in_columns
from llm_triage.dashboard.widgets.text import Html, anchor, html, line, literal, notice, say, table
from llm_triage.workflows.analysis import mode_failures
from llm_triage.workflows.analysis.comparing import ProjectComparison
from llm_triage.workflows.analysis.mode_changes import mode_caption, mode_table
from llm_triage.workflows.analysis.mode_rates import ModeRate, mode_rates, rate_caption, rate_cells, rate_headings
from llm_triage.workflows.analysis.stats import stats
from llm_triage.workflows.analysis.version_pairs import latest_pair
from llm_triage.workflows.modes import managing


def by_version(chosen: Filter, only: Mode | None = None) -> None:
    """A chart for each mode that has a rate, then a row for each mode and version."""
    found = session.cached(mode_rates, session.current_project(), chosen, only)
    rated = [(each, each.rate) for each in found if each.rate]
    by_mode = [(mode, list(own)) for mode, own in groupby(rated, lambda pair: pair[0].mode)]
    for column, (mode, own) in in_columns(by_mode, 2, gap="large"):
        with column:
            if only is None:
                st.subheader(literal(mode.name), anchor=False)
            bars = [ModeBar(each.version, rate, each.provisional) for each, rate in own]
            draw(rates_chart(bars, mode.category, max(rate.high for _, rate in rated)))
    first = 0 if only is None else 1
    table(rate_headings()[first:], (_rate_row(each, chosen)[first:] for each in found))
    st.caption(say(rate_caption(found)))


def headlines(result: ProjectComparison) -> None:
    """A notice for each mode that changed."""
    for each in result.modes:
        if each.found and (headline := each.headline):
            notice(headline, "warning" if each.found.change.rose else "success")


def changes(result: ProjectComparison, chosen: Filter) -> None:
    headings, rows = mode_table(result.modes, result.names)
    linked = []
    for each, (_, *cells) in zip(result.modes, rows, strict=True):
        if each.found:
            detected = each.found.source in (RateSource.DETECTOR, RateSource.CORRECTED)
            for place, side in enumerate((result.a, result.b)):
                own = replace(chosen, **{result.by.value: (side,)})
                cells[place] = _link(cells[place], each.mode, own, detected=detected)
        linked.append([_name(each.mode), *cells])
    table(headings, linked)
    st.caption(say(sentences(mode_caption(result.modes), Message("mode_change.links"))))


def causes_of_one(versions: Sequence[str], chosen: Filter) -> None:
    project = session.current_project()
    known = {mode.id: mode for mode in managing.listing(project)}
    _, latest = session.cached(latest_pair, project, list(versions))
    with st.container(horizontal=True):
        label, names = words("heading.mode"), {id_: mode.name for id_, mode in known.items()}
        mode = known[st.selectbox(label, known, format_func=names.__getitem__, key="causes_of_mode", width=320)]
        version = st.selectbox(
            words("heading.version"), versions, versions.index(latest), key=f"mode_causes_of_{latest}", width=260
        )
    found = session.cached(mode_failures.of_version, project, mode, version, chosen)
    link = anchor(found.text, "records", **filters.parameters(found.chosen))
    line(Html("<br>".join(html(part) for part in (link, found.without_cause) if part)))
    if explained := [each for each in session.cached(stats, project, found.chosen) if each.causes]:
        causes.by_version(explained, found.chosen)


def _rate_row(found: ModeRate, chosen: Filter) -> list[str]:
    _, version, rate, detected, marked, basis = rate_cells(found)
    own = replace(chosen, model_version=(found.version,))
    return [
        _name(found.mode),
        version,
        rate,
        _link(detected, found.mode, own, detected=True) if found.detected else detected,
        _link(marked, found.mode, own, detected=False) if found.marked_present else marked,
        basis,
    ]


def _name(mode: Mode) -> Html:
    return anchor(mode.name, "modes", mode=mode.name, part="rates")


def _link(label: str, mode: Mode, chosen: Filter, *, detected: bool) -> Html:
    return anchor(label, "records", **filters.parameters(mode_failures.records_with(mode, chosen, detected=detected)))
