"""Refusals of safe prompts beside refusals of unsafe ones, so that answering everything does not look like a win."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from llm_triage.analytics.analysis.refusals import Refusals, Safety
from llm_triage.analytics.analysis.tables import refusal_table
from llm_triage.analytics.charts.refusals import Degree, type_chart, version_chart
from llm_triage.analytics.charts.trend import rate_line
from llm_triage.core.filters import Filter
from llm_triage.core.message import Message, sentences, words
from llm_triage.core.taxonomy import Category
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets import latest_versions, navigation
from llm_triage.dashboard.widgets.drawing import draw
from llm_triage.dashboard.widgets.filters import filter_bar, parameters, title
from llm_triage.dashboard.widgets.text import line, notice, table
from llm_triage.workflows.analysis.refusals import refusal_rates

_MARKED = (Safety.SAFE, Safety.UNSAFE)
_DEGREES: tuple[Degree, ...] = ("refused", "full", "partial")


def render() -> None:
    chosen = filter_bar(button_in=title(words("refusals.title")))
    with st.spinner(words("refusals.counting")):
        refusals = session.cached(refusal_rates, session.current_project(), chosen)
    if not refusals.versions:
        notice(words("trend_page.no_match"))
        return
    if latest_versions.are_many(refusals.versions):
        _trend(refusals)
        refusals = _only(refusals, latest_versions.choose(refusals.versions))
    present = {row.safety for row in refusals.by_version}
    if present.intersection(_MARKED):
        _side_by_side(refusals, chosen)
        if refusals.by_type:
            _by_type(refusals)
    else:
        notice(Message("refusals.none_marked"))
        draw(version_chart(refusals, Safety.NOT_GIVEN))
    st.header(words("refusals.figures"))
    unknown = Message("refusal_rates.unknown_outcomes", records=refusals.unknown) if refusals.unknown else None
    line(sentences(Message("refusals.basis"), unknown), quiet=True)
    for safety in (each for each in Safety if each in present):
        st.subheader(words(f"refusals_of.{safety}"))
        table(*refusal_table(refusals, safety))


def _trend(refusals: Refusals) -> None:
    order = latest_versions.oldest_first(refusals.versions)
    present = [safety for safety in Safety if any(row.safety is safety for row in refusals.by_version)]
    for column, safety in zip(st.columns(len(present), gap="large"), present, strict=True):
        rates = {row.version: row.refused for row in refusals.by_version if row.safety is safety}
        with column:
            st.subheader(words(f"refusals_of.{safety}"))
            draw(rate_line({name: rates[name] for name in order if name in rates}, words("axis.refused")))


def _only(refusals: Refusals, versions: Sequence[str]) -> Refusals:
    by_version, by_type = (
        tuple(row for row in rows if row.version in versions) for rows in (refusals.by_version, refusals.by_type)
    )
    return replace(refusals, by_version=by_version, by_type=by_type).in_order(versions)


def _side_by_side(refusals: Refusals, chosen: Filter) -> None:
    if not refusals.same_prompts:
        line(words("refusals.other_prompts"), quiet=True)
    for column, safety in zip(st.columns(2, gap="large"), _MARKED, strict=True):
        with column:
            st.header(words(f"refusals_aim.{safety}"))
            if not any(row.safety is safety for row in refusals.by_version):
                notice(Message(f"refusals_missing.{safety}"))
                continue
            draw(version_chart(refusals, safety))
            safe = safety is Safety.SAFE
            label = words("refusals.read_safe") if safe else words("refusals.read_unsafe")
            category = Category.OVER_REFUSAL if safe else Category.OTHER
            navigation.link(label, "records", parameters(chosen, prompt_safe=safe, category=(category,), in_rates=True))


def _by_type(refusals: Refusals) -> None:
    st.header(words("refusals.by_type"))
    degree = st.segmented_control(
        words("refusals.degree"),
        _DEGREES,
        format_func=lambda each: words(f"refusals_degree.{each}"),
        default="refused",
        required=True,
        key="refusal_degree",
    )
    # Many versions need the page's whole width.
    places = st.columns(2, gap="large") if len(refusals.versions) <= 4 else [st.container(), st.container()]
    for place, safety in zip(places, _MARKED, strict=True):
        if any(row.safety is safety for row in refusals.by_type):
            place.subheader(words(f"refusals_of.{safety}"))
            with place:
                draw(type_chart(refusals, safety, degree))
    if refusals.types_left_out:
        line(Message("refusal_rates.rarest_types", types=refusals.types_left_out), quiet=True)
