"""The control that turns a score into pass or fail."""

from statistics import median_high

import streamlit as st

from llm_triage.core.message import Message, words
from llm_triage.core.scores import ScoreRule
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets import jobs
from llm_triage.dashboard.widgets.text import explained, line, notice
from llm_triage.workflows.labelling import score_rule
from llm_triage.workflows.project import Project, Role
from llm_triage.workflows.project.catalogue import catalogue

_SLOT = "score_rule"


def control(column: str | None = None, lower_is_better: bool = False) -> None:
    """Shows the project's rule, and lets an admin change it. The arguments are what to suggest if it has none."""
    project = session.current_project()
    rule, columns = score_rule.current(project), session.cached(catalogue, project).score_columns
    if done := jobs.watch(_SLOT):
        notice(done, "success")
        jobs.dismiss(_SLOT)
    else:
        line(rule.description if rule else Message("score_rule.none"))
    if rule:
        column, lower_is_better = rule.column, rule.lower_is_better
        columns = list(dict.fromkeys([*columns, column]))
    if not project.actor.has(Role.ADMIN):
        line(Message("score_rule.admins_only"), quiet=True)
    elif columns and not jobs.busy(_SLOT):
        with explained():
            _form(project, rule, columns, columns.index(column) if column in columns else 0, lower_is_better)


def _form(project: Project, rule: ScoreRule | None, columns: list[str], first: int, lower_is_better: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        column = st.selectbox(
            words("grading.column"), columns, first, key=f"grading_column_{columns[first]}", width=260
        )
        scores = session.cached(score_rule.scores_to_grade, project, column)
        lower = st.selectbox(
            words("grading.direction"),
            (False, True),
            int(lower_is_better),
            lambda lower: words("grading.at_most") if lower else words("grading.at_least"),
            key=f"grading_lower_{lower_is_better}",
            width=150,
        )
        suggested = (
            rule.threshold if rule and rule.column == column else median_high(scores.elements() if scores else [0])
        )
        threshold = st.number_input(
            words("grading.threshold"),
            value=float(suggested),
            step=_step(list(scores)),
            format="%g",
            key=f"grading_threshold_{column}_{suggested}",
            width=150,
        )
        chosen, title = ScoreRule(column, threshold, lower), Message("score_rule.job")
        if st.button(words("grading.start"), type="primary"):
            jobs.start(_SLOT, title, lambda progress: score_rule.set_rule(project, chosen, progress))
            st.rerun()
        if rule and st.button(words("grading.stop")):
            jobs.start(_SLOT, title, lambda progress: score_rule.switch_off(project, progress=progress))
            st.rerun()
    line(score_rule.effect(chosen, scores), quiet=True)


def _step(scores: list[float]) -> float:
    return 1.0 if all(score.is_integer() for score in scores) else 0.1
