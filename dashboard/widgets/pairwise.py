"""Which of two versions is better, prompt by prompt: the win rates, the judge's run, and a link to the card."""

import streamlit as st

from llm_triage.core.filters import Filter
from llm_triage.core.message import Message, sentences, words
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets import calls, navigation
from llm_triage.dashboard.widgets.filters import parameters
from llm_triage.dashboard.widgets.text import line, notice, table
from llm_triage.workflows.analysis import pairwise
from llm_triage.workflows.endpoints import judge_settings, pair_judging
from llm_triage.workflows.project import Project, Role


def show(a: str, b: str, chosen: Filter) -> None:
    """B against A, which are versions."""
    project = session.current_project()
    if found := session.cached(pairwise.result, project, a, b, chosen):
        if found.warning:
            notice(found.warning, "warning")
        table(*found.table())
        line(sentences(*found.basis), quiet=True)
    else:
        line(words("pairwise.intro"))
    if project.actor.has(Role.REVIEWER) and st.button(words("card.pair.open"), key="pairwise_card"):
        navigation.go("review", {"a": a, "b": b, **parameters(chosen, model_version=())})
    if project.actor.has(Role.ADMIN):
        _ask_the_judge(project, (a, b), chosen)


def _ask_the_judge(project: Project, versions: tuple[str, str], chosen: Filter) -> None:
    st.subheader(words("pairwise.ask_judge"), anchor=False)
    if (endpoint := judge_settings.endpoint(project)) is None:
        navigation.link(words("pairwise.set_up_judge"), "judge")
        return
    label, everything = words("judge_page.sample_size"), words("judge_page.all")
    sample = st.number_input(label, 1, None, None, key="pairwise_sample", placeholder=everything, width=240)
    choices = (versions, chosen, endpoint, judge_settings.rubric(project), sample)
    calls.count_then_run(
        "pairwise",
        Message("judge_page.judging"),
        choices,
        lambda progress: pair_judging.plan(project, *choices, progress),
        lambda planned, progress: pair_judging.run(project, planned, progress),
    )
