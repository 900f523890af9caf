"""Making the report, and the records pinned for it."""

from collections.abc import Callable
from typing import NamedTuple

import streamlit as st

from llm_triage.analytics.analysis.scores import Score
from llm_triage.core.filters import Filter
from llm_triage.core.language import current_language
from llm_triage.core.message import Message, headings, words
from llm_triage.core.progress import Progress, silent
from llm_triage.core.record import UNNAMED_VERSION
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets import downloads, filters, jobs, score_choice
from llm_triage.dashboard.widgets.text import anchor, badge, line, notice, shortened, table
from llm_triage.workflows.analysis.stats import stats
from llm_triage.workflows.analysis.version_pairs import latest_pair
from llm_triage.workflows.project import Project
from llm_triage.workflows.report import pins

AT_ONCE = 20_000  # A report on more records than this is made in the background.
_SLOT = "report"


class ReportOrder(NamedTuple):
    chosen: Filter
    earlier: str | None
    newer: str | None
    scores: tuple[Score, ...]
    language: str


def render() -> None:
    project = session.current_project()
    st.title(words("report_page.title"), anchor=False)
    line(words("report_page.lead"))
    chosen = filters.filter_bar()
    figures = session.cached(stats, project, chosen)
    versions = [version.model_version for version in figures]
    if not versions:
        notice(words("report_page.no_match"))
        return
    earlier = newer = None
    if len(versions) > 1:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            _, latest = session.cached(latest_pair, project, versions)
            newer = st.selectbox(
                words("report_page.about"), versions, versions.index(latest), key=f"report_newer_{latest}", width=260
            )
            before, _ = session.cached(latest_pair, project, versions, newer)
            others = [name for name in versions if name != newer]
            earlier = st.selectbox(
                words("report_page.compared_with"),
                others,
                others.index(before) if before else 0,
                key=f"report_earlier_{newer}",
                width=260,
            )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        scores = score_choice.choose()
    order = ReportOrder(chosen, earlier, newer, scores, current_language())
    _download(project, order, sum(version.records for version in figures))
    _pinned(project, chosen)


def _download(project: Project, order: ReportOrder, size: int) -> None:
    def contents(progress: Progress = silent) -> bytes:
        from llm_triage.workflows.report.reporting import report

        return report(project, order.chosen, order.earlier, order.newer, progress, order.scores)

    if size <= AT_ONCE:
        _offer(contents)
        return
    made: tuple[ReportOrder, bytes] | None = jobs.watch(_SLOT)
    if made and made[0] == order:
        _offer(made[1])
        st.caption(words("report_page.as_prepared"))
        st.button(words("report_page.discard"), type="tertiary", on_click=jobs.dismiss, args=(_SLOT,))
    elif not jobs.busy(_SLOT):
        line(Message("report.in_the_background", records=size))
        if st.button(words("report_page.prepare"), type="primary"):
            jobs.start(_SLOT, Message("report_page.job"), lambda progress: (order, contents(progress)))
            st.rerun()


def _offer(contents: bytes | Callable[[], bytes]) -> None:
    downloads.button(words("report_page.download"), contents, "llm-triage-report.html", "text/html", key="report")


def _pinned(project: Project, chosen: Filter) -> None:
    st.header(words("report_text.examples"), anchor=False)
    pinned = pins.pinned(project, chosen)
    if not pinned:
        line(words("report_page.nothing_pinned"), quiet=True)
    else:
        rows = [
            (
                anchor(each.record.id or each.key, "record", key=each.key),
                each.record.model_version or UNNAMED_VERSION,
                badge(each.label.category, each.label.subtype),
                shortened(each.record.prompt or "", 100),
            )
            for each in pinned
        ]
        table(headings("record", "version", "label", "prompt"), rows)
    line(words("report_page.how_to_pin"), quiet=True)
