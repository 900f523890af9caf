"""A language model's second opinion on chosen records."""

import streamlit as st

from llm_triage.core.criteria import CRITERIA
from llm_triage.core.filters import Filter
from llm_triage.core.message import Message, words
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets import calls, filters, jobs, navigation
from llm_triage.dashboard.widgets.probe import probe_form
from llm_triage.dashboard.widgets.text import anchor, explained, line, notice, table
from llm_triage.workflows.analysis.stats import mostly_has_context
from llm_triage.workflows.endpoints import judge_settings, judging, rubric_trial
from llm_triage.workflows.endpoints.endpoint_settings import Endpoint, Use
from llm_triage.workflows.endpoints.judging import Topic
from llm_triage.workflows.project import Project, Role
from llm_triage.workflows.project import jobs as background
from llm_triage.workflows.project.catalogue import catalogue

_DRAFT = "judge_draft"  # The endpoint and rubric to try, which are not saved.
_SAMPLE_SIZE = 200


def render() -> None:
    st.title(words("judge_page.title"))
    project = session.current_project()
    chosen = filters.filter_bar(filters.EVERY)
    judge_tab, probe_tab = st.tabs([words("judge_page.title"), words("judge_page.probe")])
    with judge_tab:
        line(words("judge_page.intro"))
        if project.actor.has(Role.ADMIN):
            usual = Topic.CLAIMS if session.cached(mostly_has_context, project, chosen) else Topic.RUBRIC
            own_criteria = any(name.split(".")[0] == CRITERIA for name in session.cached(catalogue, project).metadata)
            _settings(project, usual is Topic.RUBRIC and not own_criteria)
            if _DRAFT in st.session_state:
                _trial(project, chosen, *st.session_state[_DRAFT])
            else:
                _run(project, chosen, usual, own_criteria)
        else:
            notice(words("judge_page.admins_only"))
        _results(project, chosen)
    with probe_tab:
        probe_form(project, chosen)


def _settings(project: Project, wants_rubric: bool) -> None:
    saved, criteria = judge_settings.endpoint(project), judge_settings.rubric(project)
    needs_rubric = wants_rubric and not criteria
    with st.container():  # It holds its place, so that the form below is not drawn afresh.
        if needs_rubric:
            notice(Message("judge.needs_rubric"))
    current = judge_settings.endpoint_with(project)
    unfinished = saved is None or needs_rubric
    with st.expander(words("judge_page.settings"), expanded=unfinished), st.form("judge_settings", border=False):
        first, second = st.columns(2)
        example = "http://localhost:8000/v1"
        url = first.text_input(words("judge_page.address"), current.url, key="judge_url", placeholder=example)
        model = second.text_input(words("judge_page.model"), current.model, key="judge_model")
        line(words("judge_page.key", variable=Use.JUDGE.key_variable), quiet=True)
        endpoint = Endpoint(Use.JUDGE, url, model, **calls.limits("judge", current))
        text = st.text_area(
            words("judge_page.rubric"),
            "\n".join(criteria),
            key="judge_rubric",
            placeholder=words("judge_page.rubric_example"),
        )
        rubric = judge_settings.criteria_in(text)
        with st.container(horizontal=True):
            save = st.form_submit_button(words("judge_page.save"), key="judge_save")
            if st.form_submit_button(words("judge_page.try"), key="judge_try"):
                st.session_state[_DRAFT] = endpoint, rubric
        if save:
            with explained():
                judge_settings.set_endpoint(project, endpoint)
                judge_settings.set_rubric(project, rubric)
                st.session_state.pop(_DRAFT, None)
                st.rerun()


def _trial(project: Project, chosen: Filter, endpoint: Endpoint, rubric: tuple[str, ...]) -> None:
    st.subheader(words("judge_page.trial"), anchor=False)
    line(words("judge_page.trial_help", reviews=rubric_trial.DEFAULT_REVIEWS), quiet=True)
    # A slot for each rubric, so that the figures of one are never shown for another.
    slot = f"rubric_trial_{hash((chosen, endpoint, rubric))}"
    calls.count_then_run(
        slot,
        Message("judge_page.judging"),
        judge_settings.rubric(project),
        lambda progress: rubric_trial.plan(project, chosen, endpoint, rubric, None, progress),
        lambda planned, progress: rubric_trial.run(project, planned, progress),
    )
    job = background.find(project, slot)
    if job and isinstance(job.result, rubric_trial.RubricTrial):
        table(*job.result.table())
        line(Message("judge.trial.not_saved"), quiet=True)
    st.button(words("judge_page.close_trial"), key="judge_close", on_click=st.session_state.pop, args=(_DRAFT,))


def _run(project: Project, chosen: Filter, usual: Topic, own_criteria: bool) -> None:
    endpoint, criteria = judge_settings.endpoint(project), judge_settings.rubric(project)
    if endpoint is None:
        return
    offered = [topic for topic in Topic if criteria or own_criteria or topic is not Topic.RUBRIC]
    ticked = usual if usual in offered else Topic.CLAIMS
    with st.container(horizontal=True, gap="medium"):
        topics = [each for each in offered if st.checkbox(_name(each), each is ticked, key=f"judge_{each}_{ticked}")]
    limit, sample = _how_many(project)
    choices = (chosen, endpoint, topics, criteria, limit)
    calls.count_then_run(
        "judge",
        Message("judge_page.judging"),
        (choices, sample),
        lambda progress: judging.plan(project, *choices, progress, sample=sample),
        lambda planned, progress: judging.run(project, planned, progress),
    )


def _how_many(project: Project) -> tuple[int | None, int | None]:
    """A limit on records, or the size of a random sample."""
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        field = st.container(width=240)
        can_compare = len(session.cached(catalogue, project).versions) > 1
        if can_compare and st.toggle(
            words("judge_page.sample"), key="judge_sampled", help=words("judge_page.sample_help")
        ):
            return None, field.number_input(words("judge_page.sample_size"), 1, None, _SAMPLE_SIZE, key="judge_sample")
        label, everything = words("judge_page.limit"), words("judge_page.all")
        return field.number_input(label, 1, None, None, key="judge_limit", placeholder=everything), None


def _name(topic: Topic) -> str:
    return words(f"judge_page.check.{topic}")


def _results(project: Project, chosen: Filter) -> None:
    rows = []
    for topic, judged, faulted, abstained in judging.tally(project, chosen):
        link = anchor(f"{faulted:,}", "records", **filters.parameters(chosen, rule=(topic.labeller,)))
        nothing = judged - faulted - abstained
        rows.append((_name(topic), f"{judged:,}", link if faulted else "0", f"{nothing:,}", f"{abstained:,}"))
    if rows:
        st.subheader(words("judge_page.so_far"), anchor=False)
        columns = ("check", "records", "with_finding", "nothing_found", "abstained")
        table([words(f"judge_page.column.{name}") for name in columns], rows)
        navigation.link(words("judge_page.compare"), "compare", filters.parameters(chosen.whatever_the_label()))
    if project.actor.has(Role.ADMIN) and judge_settings.endpoint(project):
        with st.container(horizontal=True):
            busy = jobs.busy("judge") or jobs.busy("judge_forget")
            if rows and st.button(words("judge_page.remove"), key="judge_remove", type="tertiary", disabled=busy):
                jobs.dismiss("judge")
                title = Message("judge_page.removing")
                jobs.start("judge_forget", title, lambda progress: judging.forget(project, chosen, progress))
                st.rerun()
            with st.popover(words("judge_page.clear_cache"), type="tertiary", disabled=busy):
                line(words("judge_page.clear_cache_help"))
                if st.button(words("judge_page.delete_replies"), key="judge_clear"):
                    jobs.dismiss("judge")
                    notice(Message("option.cache_cleared", calls=judging.clear_cache(project)), "success")
        jobs.watch("judge_forget")
