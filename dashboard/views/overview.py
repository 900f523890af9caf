"""What fails in each version, why, and how far it has been reviewed."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st
from msgspec.structs import replace

from llm_triage.analytics.charts import overview as charts
from llm_triage.analytics.charts.compare import rate_title
from llm_triage.analytics.charts.trend import rate_line
from llm_triage.analytics.wording import whole_percent
from llm_triage.core.filters import NO_SUBTYPE, Filter
from llm_triage.core.measures import Rate
from llm_triage.core.message import Message, sentences, words
from llm_triage.core.metadata import GRADER_REASON
from llm_triage.core.taxonomy import FAILURES, HALLUCINATIONS, Category
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets import (
    briefing,
    broken_instructions,
    causes,
    failed_steps,
    filters,
    latest_versions,
    mode_rates,
    navigation,
    sections,
)
from llm_triage.dashboard.widgets.drawing import clicked, draw
from llm_triage.dashboard.widgets.grid import in_columns
from llm_triage.dashboard.widgets.sections import Sections
from llm_triage.dashboard.widgets.text import Html, anchor, html, line, notice, table
from llm_triage.workflows.analysis.briefing import AT_ONCE, Briefing, brief
from llm_triage.workflows.analysis.failed_steps import may_have_failed_steps
from llm_triage.workflows.analysis.graders import REASONS_SHOWN, GraderReason, reasons
from llm_triage.workflows.analysis.passes import Passes, caution, passes
from llm_triage.workflows.analysis.stats import VersionStats, failure_rates, stats
from llm_triage.workflows.project import Project
from llm_triage.workflows.project.catalogue import catalogue


def render() -> None:
    project, chosen = session.current_project(), filters.filter_bar(button_in=filters.title(words("overview.title")))
    every = {each.model_version: each for each in session.cached(stats, project, chosen)}
    if not every:
        notice(words("overview.no_match"))
        return
    _brief(project, chosen)
    if session.in_demo():
        _demo_tour(session.cached(catalogue, project).modes)
    by_version = passes(every.values())
    if latest_versions.are_many(list(every)):
        _trend(every, covers_content=not caution(by_version))
    versions = [every[name] for name in latest_versions.choose(list(every))]
    if warning := caution({each.model_version: by_version[each.model_version] for each in versions}):
        _ways_forward(warning)
    if not any(version.counts["failure"] for version in versions):
        notice(words("overview.no_failures"), "info" if warning else "success")
    if offered := _sections(project, versions, chosen):
        sections.show(offered)
    _headlines(versions, by_version, chosen)


def _sections(project: Project, versions: Sequence[VersionStats], chosen: Filter) -> Sections:
    shown = replace(chosen, model_version=tuple(version.model_version for version in versions))
    modes = {"modes": lambda: mode_rates.by_version(shown)} if session.cached(catalogue, project).modes else {}
    if not any(version.counts["failure"] for version in versions):
        return modes
    found: dict[str, Callable[[], object]] = {
        "categories": lambda: _categories(versions, chosen),
        "rates": lambda: _rates(versions, chosen),
        "subtypes": lambda: _open(clicked(charts.subtypes(versions), "subtypes"), chosen),
        **modes,
    }
    # These read every failure. In a large project, a tab that may turn out empty is better than a slow page.
    large = sum(version.records for version in versions) > AT_ONCE
    if broken_instructions.may_have(versions) and (large or broken_instructions.counts(shown)):
        found["instructions"] = lambda: broken_instructions.show(versions, shown)
    if may_have_failed_steps(versions) and (large or failed_steps.counts(shown).by_tool):
        found["steps"] = lambda: failed_steps.show(versions, shown)
    has_reasons = GRADER_REASON in session.cached(catalogue, project).metadata
    if has_reasons and (large or session.cached(reasons, project, shown)):
        found["grader"] = lambda: _grader_reasons(session.cached(reasons, project, shown), shown.model_version)
    return {**found, "causes": lambda: causes.by_version(versions, chosen)}


def _demo_tour(modes: Sequence[str]) -> None:
    stops: list[tuple[str, str, dict[str, str]]] = [
        (words("demo_tour.causes"), "attribution", {}),
        (words("demo_tour.score"), "compare", {"score": "f1_score"}),
        (words("demo_tour.mode"), "modes", {"mode": modes[0], "part": "rates"} if modes else {}),
        (words("demo_tour.episode"), "review", {"queue": "synthetic-agent-episodes"}),
        (words("demo_tour.japanese"), "review", {"queue": "synthetic-japanese"}),
    ]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(words("demo_tour.lead"), width="content")
        for stop in stops:
            navigation.link(*stop)


def _brief(project: Project, chosen: Filter) -> None:
    found = session.cached(_briefing, project, chosen, st.session_state.get("compare_anyway") == chosen)
    briefing.show(found, chosen)
    if found.standing.postponed:
        st.button(words("briefing.compare_now"), on_click=st.session_state.update, kwargs={"compare_anyway": chosen})


def _briefing(project: Project, chosen: Filter, however_large: bool) -> Briefing:
    return brief(project, chosen, session.cached(stats, project, chosen), however_large=however_large)


def _trend(every: dict[str, VersionStats], *, covers_content: bool) -> None:
    if rates := failure_rates(every.values(), latest_versions.oldest_first(list(every))):
        draw(rate_line(rates, rate_title(covers_content)))
        line(words("versions.own_prompts"), quiet=True)


def _ways_forward(warning: Message) -> None:
    notice(warning, "warning")
    with st.container(horizontal=True):
        if session.cached(catalogue, session.current_project()).score_columns:
            navigation.link(words("overview.grade_by_score"), "datasets")
        navigation.link(words("overview.draw_audit"), "audit")
        navigation.link(words("overview.run_judge"), "judge")


def _grader_reasons(found: Sequence[GraderReason], versions: Sequence[str]) -> None:
    if not found:
        notice(words("overview.none_found"))
        return
    rows = [
        (
            anchor(each.text, "records", **filters.parameters(each.records)),
            *(f"{each.by_version[name]:,}" for name in versions),
        )
        for each in found[:REASONS_SHOWN]
    ]
    table([words("overview.reason"), *versions], rows)
    line(words("grader.reasons_shown", shown=len(rows), count=len(found)), quiet=True)


def _headlines(versions: Sequence[VersionStats], by_version: dict[str, Passes], chosen: Filter) -> None:
    cells = [_headline(version, by_version[version.model_version], chosen) for version in versions]
    headings = [heading for heading in cells[0] if any(row[heading] for row in cells)]
    st.header(words("overview.figures"), anchor=False)
    table(headings, ([row[heading] or "–" for heading in headings] for row in cells))
    line(words("overview.table_caption"), quiet=True)


def _headline(version: VersionStats, passed: Passes, chosen: Filter) -> dict[str, str | None]:
    unknown, name = version.counts[Category.UNDETERMINED], version.model_version
    label = html(words("overview.share_reviewed"))
    bar = f'<progress value="{version.reviewed}" max="{version.records}" aria-label="{label}"></progress>'
    progress = Message(
        "stats.reviewed", reviewed=version.reviewed, share=whole_percent(version.reviewed, version.records)
    )
    return {
        words("axis.version"): anchor(name, "records", **filters.parameters(chosen, model_version=(name,))),
        words("axis.records"): f"{version.records:,}",
        words("axis.failure_rate"): version.rate_text("failure"),
        words("overview.over_refusal"): version.rate_text("over_refusal"),
        words("overview.checked_passes"): f"{passed.checked:,}",
        words("passes.unchecked"): f"{passed.unchecked:,}" if passed.unchecked else "",
        words("overview.checked"): version.coverage_text,
        words("overview.unknown"): f"{unknown:,}" if unknown else "",
        words("overview.bad_items"): f"{version.left_out:,}" if version.left_out else "",
        words("overview.reviewed"): Html(f"{bar} {html(progress)}"),
        words("overview.disputed"): f"{version.disputed:,}" if version.disputed else "",
    }


def _categories(versions: Sequence[VersionStats], chosen: Filter) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        line(words("overview.click_a_bar"), quiet=True)
        scale = st.segmented_control(
            words("overview.scale"),
            ("shares", "counts"),
            format_func=lambda each: words(f"overview_scale.{each}"),
            default="shares",
            key="overview_scale",
            label_visibility="collapsed",
        )
    _open(clicked(charts.distribution(versions, as_counts=scale == "counts"), "distribution"), chosen)


def _rates(versions: Sequence[VersionStats], chosen: Filter) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        audited = Message("overview.diamond") if any(version.corrected for version in versions) else None
        line(sentences(Message("overview.click_a_bar"), Message("overview.intervals"), audited), quiet=True)
        merged = st.toggle(words("overview.merge_hallucinations"), key="merge_hallucinations")
    every: list[Rate] = ["hallucination" if merged and each in HALLUCINATIONS else each for each in FAILURES]
    measures = [measure for measure in dict.fromkeys(every) if any(version.counts[measure] for version in versions)]
    shown = [rate for each in versions for name in measures for rate in (each.rates[name], each.corrected.get(name))]
    largest = max(rate.high for rate in shown if rate)
    across = 2 if len(measures) in (1, 2, 4) or max(len(each.model_version) for each in versions) > 18 else 3
    for column, measure in in_columns(measures, across):
        with column:
            st.subheader(charts.measure_name(measure), anchor=False)
            _open(clicked(charts.category_rates(versions, measure, largest), f"rate_{measure}"), chosen)


def _open(mark: dict[str, Any] | None, chosen: Filter) -> None:
    if mark:
        categories = HALLUCINATIONS if mark["category"] == "hallucination" else (mark["category"],)
        narrowed = {"model_version": (mark["version"],), "category": categories, "in_rates": True}
        subtype = {"subtype": (mark["subtype"] or NO_SUBTYPE,)} if "subtype" in mark else {}
        navigation.go("records", filters.parameters(chosen, **narrowed, **subtype))
