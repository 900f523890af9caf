"""Random audits: corrected rates beside the raw ones, each audit's progress, and drawing another."""

from contextlib import suppress

import streamlit as st

from llm_triage.analytics.wording import estimate_text, rate_name
from llm_triage.core.audit import Audit, SampleProgress
from llm_triage.core.errors import TriageError
from llm_triage.core.filter_text import filter_text
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.core.measures import Rate
from llm_triage.core.message import Message, headings, sentences, words
from llm_triage.core.taxonomy import FAILURES
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets import navigation
from llm_triage.dashboard.widgets.filters import filter_bar
from llm_triage.dashboard.widgets.text import anchor, explained, line, notice, say, table
from llm_triage.workflows.analysis import audit_samples, mode_audits, review_budget
from llm_triage.workflows.analysis.stats import VersionStats, stats
from llm_triage.workflows.analysis.version_pairs import latest_pair
from llm_triage.workflows.project import Project, Role
from llm_triage.workflows.project.catalogue import catalogue
from llm_triage.workflows.review import queues

_MEASURES: tuple[Rate, ...] = ("failure", "over_refusal", *FAILURES)


def render() -> None:
    st.title(words("page_title.audit"), anchor=False)
    line(words("audit_page.lead"), quiet=True)
    project, chosen = session.current_project(), filter_bar()
    drawn = session.cached(audit_samples.progress, project)
    if message := st.session_state.pop("audit_message", None):
        notice(message, "success")
    if project.actor.has(Role.ADMIN):
        with st.expander(words("audit_page.start"), expanded=not drawn):
            _start(project, chosen)
    elif not drawn:
        notice(words("audit_page.none_yet"))
    if drawn:
        _corrected(session.cached(stats, project, chosen))
        st.subheader(words("audit_page.progress"))
        for place, (audit, progress_by_version) in enumerate(drawn):
            with st.expander(
                words("audit_page.drawn_on", audit=audit.name, date=audit.drawn_at.date()), expanded=place == 0
            ):
                _progress(project, audit, progress_by_version)


def _start(project: Project, chosen: Filter) -> None:
    versions = session.cached(catalogue, project).versions
    left, right = st.columns(2)
    with left, st.container(border=True, height="stretch"):
        st.markdown(words("audit_page.each_version"))
        line(words("audit_page.same_prompts"), quiet=True)
        with st.container(horizontal=True):
            size = st.number_input(words("audit_page.size"), 1, queues.LARGEST, 100, step=10, key="audit_size")
            seed = _seed("audit_seed")
        with suppress(TriageError):  # Drawing gives the same error.
            line(session.cached(audit_samples.reach, project, size, chosen))
        if st.button(words("audit_page.draw"), type="primary"):
            with explained(), st.spinner(words("audit_page.drawing")):
                audit, new = audit_samples.draw(project, size, seed, chosen)
                _announce(Message("audit.drawn" if new else "audit.drawn_before", audit=audit.name))
    if len(versions) < 2:
        return
    with right, st.form("budget", height="stretch"):
        st.markdown(words("audit_page.budget"))
        line(words("audit_page.budget_lead"), quiet=True)
        with st.container(horizontal=True):
            budget = st.number_input(
                words("audit_page.reviews"),
                review_budget.SMALLEST_BUDGET,
                queues.LARGEST,
                600,
                step=50,
                key="budget_size",
            )
            before, latest = session.cached(latest_pair, project, versions)
            earlier = st.selectbox(
                words("audit_page.earlier"), versions, versions.index(before or latest), key=f"budget_earlier_{latest}"
            )
            newer = st.selectbox(
                words("audit_page.newer"), versions, versions.index(latest), key=f"budget_newer_{latest}"
            )
            seed = _seed("budget_seed")
        if st.form_submit_button(words("audit_page.plan")):
            with explained(), st.spinner(words("audit_page.planning")):
                _announce(sentences(*review_budget.plan(project, budget, earlier, newer, seed, chosen).steps))


def _seed(key: str) -> int:
    largest = audit_samples.LARGEST_SEED
    return st.number_input(words("audit_page.seed"), 0, largest, 0, help=words("audit_page.seed_help"), key=key)


def _announce(message: Message) -> None:
    st.session_state["audit_message"] = message
    st.rerun()


def _corrected(versions: list[VersionStats]) -> None:
    st.subheader(words("audit_page.corrected"))
    measure = st.selectbox(
        words("audit_page.rate"), _MEASURES, format_func=lambda each: say(rate_name(each)), key="audit_rate", width=320
    )
    rows = (
        (
            version.model_version,
            estimate_text(version.rates[measure]),
            estimate_text(version.corrected.get(measure)),
            version.audit_note or words("audit_page.not_covered"),
        )
        for version in versions
    )
    table(headings("version", "current_rate", "corrected_rate", "basis"), rows)


def _progress(project: Project, audit: Audit, progress_by_version: dict[str, SampleProgress]) -> None:
    sampled, answered = (
        sum(getattr(each, name) for each in progress_by_version.values()) for name in ("sampled", "answered")
    )
    about = [each for each in session.cached(mode_audits.asking_audits, project) if each.audit.id == audit.id]
    for each in about:
        text = Message("mode_audit.asks_about", name=each.mode.name, progress=each.progress)
        line(anchor(text, "modes", mode=each.mode.name, part="audit"))
    if about:
        st.caption(words("mode_audit.reviews_below"))
    st.progress(answered / sampled, say(Message("audit.progress", answered=answered, sampled=sampled)))
    rows = (
        (
            version,
            words("audit_page.answered", answered=each.answered, sampled=each.sampled),
            each.skipped,
            each.disputed,
            each.unjudged,
            words(f"sample_state.{each.state.name.lower()}"),
        )
        for version, each in progress_by_version.items()
    )
    table(headings("version", "answered", "skipped", "disputed", "unjudged", "state"), rows)
    drawn = "audit_page.drawn_from_all" if audit.record_filter == EVERYTHING else "audit_page.drawn_from"
    line(words(drawn, name=audit.drawn_by, seed=audit.seed, filter=filter_text(audit.record_filter)), quiet=True)

    queue, follow_up = audit_samples.queue_of(project, audit), review_budget.follow_up_of(project, audit)
    with st.container(horizontal=True, vertical_alignment="center"):
        if queue and answered < sampled and st.button(words("audit_page.review"), f"review_{audit.id}", type="primary"):
            navigation.go("review", {"queue": queue.name})
        if follow_up and st.button(words("audit_page.review_newly_failing"), f"newly_failing_{audit.id}"):
            navigation.go("review", {"queue": follow_up.name})
        if answered < sampled and project.actor.has(Role.ADMIN):
            hint = words("audit_page.requeue_help")
            if st.button(words("audit_page.requeue"), f"requeue_{audit.id}", hint, type="tertiary"):
                audit_samples.queue_unanswered(project, audit)
                _announce(Message("audit.queued_again", audit=audit.name, records=sampled - answered))
