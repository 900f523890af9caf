"""Failure rates and scores across versions, and the controls that put versions in order."""

from collections.abc import Sequence

import streamlit as st
from msgspec.structs import replace

from llm_triage.analytics.analysis.changes import measure_name
from llm_triage.analytics.analysis.matching import ANY_FAILURE
from llm_triage.analytics.analysis.scores import Score
from llm_triage.analytics.analysis.tables import score_trend_table
from llm_triage.analytics.charts.compare import category_trend_chart, score_trend_chart, trend_chart
from llm_triage.core.filters import Filter
from llm_triage.core.message import Message, sentences, words
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets import latest_versions, score_choice
from llm_triage.dashboard.widgets.drawing import draw
from llm_triage.dashboard.widgets.text import explained, line, notice, say, table
from llm_triage.workflows.analysis.comparing import score_trend, version_trend
from llm_triage.workflows.analysis.version_pairs import trend_order
from llm_triage.workflows.project import Role
from llm_triage.workflows.project.catalogue import set_version_order


def show(chosen: Filter, versions: Sequence[str], scores: Sequence[Score] = ()) -> None:
    if len(versions) > 2 and not chosen.model_version:
        shown = st.multiselect(
            words("trend_page.versions"), versions, placeholder=words("trend_page.all"), key="trend_versions"
        )
        chosen = replace(chosen, model_version=tuple(shown))
    if score := score_choice.one_of(scores, "trend_score", or_labels=True):
        _score(chosen, score)
    else:
        _failures(chosen)
    if session.current_project().actor.has(Role.REVIEWER):
        _order(session.cached(trend_order, session.current_project(), versions))


def _score(chosen: Filter, score: Score) -> None:
    trend = session.cached(score_trend, session.current_project(), score, chosen)
    line(trend.basis, quiet=True)
    if trend.points:
        draw(score_trend_chart(trend))
        headings, rows = score_trend_table(trend)
        shown = set(latest_versions.choose([point.version for point in trend.points]))
        table(headings, [row for row, point in zip(rows, trend.points, strict=True) if point.version in shown])
        line(sentences(Message("score.trend_caption"), Message("score.table_caption")), quiet=True)


def _failures(chosen: Filter) -> None:
    trend = session.cached(version_trend, session.current_project(), chosen)
    if not trend.points:
        notice(words("trend_page.no_match"))
        return
    if trend.warning:
        notice(trend.warning)
    line(sentences(trend.basis, *trend.notes), quiet=True)
    # Many versions need the page's whole width.
    left, right = st.columns(2, gap="large") if len(trend.points) <= 6 else (st.container(), st.container())
    left.subheader(say(measure_name(ANY_FAILURE, covers_content=trend.scope.covers_content)))
    with left:
        draw(trend_chart(trend))
    right.subheader(words("trend_page.by_kind"))
    with right:
        draw(category_trend_chart(trend))


def _order(versions: Sequence[str]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(words("trend_page.move"), versions, key="trend_version", width=260)
        place = versions.index(name)
        others = [version for version in versions if version != name]
        for label, icon, to in (
            (words("trend_page.earlier"), "arrow_back", place - 1),
            (words("trend_page.later"), "arrow_forward", place + 1),
        ):
            order, stuck = [*others[:to], name, *others[to:]], not 0 <= to < len(versions)
            st.button(
                label, icon=f":material/{icon}:", disabled=stuck, key=f"move_{icon}", on_click=_save, args=(order,)
            )
        st.button(words("trend_page.reset"), type="tertiary", on_click=_save, args=([],))


def _save(order: Sequence[str]) -> None:
    with explained():
        set_version_order(session.current_project(), order)
