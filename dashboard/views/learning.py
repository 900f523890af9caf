"""Training the pre-labeller on the team's reviews, and applying newer rules."""

from collections.abc import Callable

import streamlit as st
from msgspec.structs import replace

from llm_triage.core.filters import Filter
from llm_triage.core.message import Message, points, sentences, words
from llm_triage.core.progress import Progress
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets import filters, jobs, navigation
from llm_triage.dashboard.widgets.text import line, notice
from llm_triage.workflows.labelling import learning, prelabelling, switches
from llm_triage.workflows.labelling.learning import RULE
from llm_triage.workflows.project import Project, Role, records

_SLOT = "labeller"  # One for all, since each rewrites the same pre-labels.


def render() -> None:
    st.title(words("learning_page.title"), anchor=False)
    project, chosen = session.current_project(), filters.filter_bar()
    if result := jobs.watch(_SLOT):
        notice(*result)
    locked = jobs.busy(_SLOT) or not project.actor.has(Role.ADMIN)
    if not project.actor.has(Role.ADMIN):
        notice(words("learning_page.admins_only"))
    _model(project, chosen, locked)
    _plugins(project, locked)
    st.header(words("learning_page.newer_rules"), anchor=False)
    line(words("learning_page.newer_rules_help"))
    if st.button(words("learning_page.relabel"), key="learning_relabel", disabled=locked):
        with_probes = replace(chosen, probes=True)
        _change(
            Message("learning_page.relabelling"),
            "learning_page.relabelled",
            lambda progress: prelabelling.relabel(project, with_probes, progress),
        )


def _model(project: Project, chosen: Filter, locked: bool) -> None:
    standing = learning.standing(project, chosen)
    st.header(words("learning_page.learn"), anchor=False)
    line(words("learning_page.learn_help"))
    if standing.stale and not locked:
        notice(words("learning_page.stale"), "warning")
        if st.button(words("learning_page.finish"), key="learning_finish"):
            _change(
                Message("learning_page.refreshing"),
                "learning_page.refreshed",
                lambda progress: learning.refresh(project, progress),
            )
    if adoption := standing.adoption:
        found = adoption.trial
        with st.container(horizontal=True):
            st.metric(words("learning_page.rules_agree"), f"{points(found.rules / found.reviews)}%")
            st.metric(words("learning_page.model_agrees"), f"{points(found.new / found.reviews)}%")
            overruled = session.cached(records.count, project, Filter(rule=(RULE,)))
            st.metric(words("learning_page.overruled"), f"{overruled:,}")
        line(sentences(adoption.summary, Message("learning.overruled_explained")), quiet=True)
    else:
        line(words("learning_page.off"), quiet=True)
    with st.container(horizontal=True, vertical_alignment="center"):
        label = words("learning_page.learn_from", reviews=standing.reviews)
        if st.button(
            label, key="learning_learn", type="primary", disabled=locked or standing.reviews < learning.FEWEST_PROMPTS
        ):
            jobs.start(
                _SLOT,
                Message("learning_page.learning"),
                lambda progress: _outcome(learning.learn(project, chosen, progress)),
            )
            st.rerun()
        if adoption:
            if st.button(words("learning_page.switch_off_model"), key="learning_off", disabled=locked):
                _change(
                    Message("learning_page.switching_off"),
                    "learning_page.switched_off",
                    lambda progress: learning.switch_off(project, progress),
                )
            navigation.link(words("learning_page.see_overruled"), "records", {"rule": RULE})
        elif standing.reviews < learning.FEWEST_PROMPTS:
            navigation.link(words("learning_page.review_first", prompts=learning.FEWEST_PROMPTS), "review")


def _plugins(project: Project, locked: bool) -> None:
    if not (plugins := switches.plugins(project)):
        return
    st.header(words("learning_page.plugins"), anchor=False)
    line(words("learning_page.plugins_help"))
    for name, switch in plugins:
        on = switch is switches.Switch.OFF
        with st.container(horizontal=True, vertical_alignment="center"):
            label = words("learning_page.switch_on" if on else "learning_page.switch_off")
            if st.button(label, key=f"plugin_{name}", disabled=locked, width=120):
                _switch(project, name, on)
            line(Message("labellers.state", name=name, state=switch.text))


def _switch(project: Project, name: str, on: bool) -> None:
    def work(progress: Progress) -> tuple[Message, str]:
        changed = switches.switch(project, name, on, progress)
        return Message("labellers.now_on" if on else "labellers.now_off", name=name, changed=changed), "success"

    jobs.start(_SLOT, Message("learning_page.relabelling"), work)
    st.rerun()


def _outcome(result: learning.LearningResult) -> tuple[Message, str]:
    return result.summary, "success" if result.trial.wins and not result.trial.may_be_no_gain else "info"


def _change(title: Message, done: str, work: Callable[[Progress], int]) -> None:
    """`done` is the id of the message that says how many pre-labels changed."""
    jobs.start(_SLOT, title, lambda progress: (Message(done, changed=work(progress)), "success"))
    st.rerun()
