"""Suggested modes, each to accept, edit or dismiss."""

from collections.abc import Callable

import streamlit as st
from msgspec.structs import replace

from llm_triage.core.filters import Filter
from llm_triage.core.glossary import display_name
from llm_triage.core.message import Message, words
from llm_triage.core.metadata import grader_reason
from llm_triage.core.stored import StoredRecord
from llm_triage.core.taxonomy import FAILURES
from llm_triage.dashboard.widgets import calls, jobs, navigation
from llm_triage.dashboard.widgets.record import opening
from llm_triage.dashboard.widgets.text import Html, anchor, explained, html, line, literal, notice, say
from llm_triage.workflows.endpoints import judge_settings, judge_suggestions
from llm_triage.workflows.modes import suggesting, suggestions
from llm_triage.workflows.modes.suggestions import OpenSuggestion
from llm_triage.workflows.project import Project, Role


def show(project: Project, scope: Callable[[Project], Filter]) -> None:
    """`scope` draws the controls that choose which records are read."""
    may_answer = project.actor.has(Role.REVIEWER)
    if may_answer:
        _ask(project, scope)
    found = suggestions.listing(project)
    for each in found:
        with st.form(f"suggestion_{each.suggestion.number}"), explained():
            _suggestion(project, each, may_answer)
    if not (found or may_answer):
        line(Message("suggestion.none_open"), quiet=True)
    if may_answer and (dismissed := len(suggestions.dismissed(project))):
        label = words("suggestion.forget_dismissals", dismissed=dismissed)
        if st.button(label, "forget_dismissals", type="tertiary"):
            suggestions.forget_dismissals(project)
            st.rerun()


def _ask(project: Project, scope: Callable[[Project], Filter]) -> None:
    endpoint = judge_settings.endpoint(project) if project.actor.has(Role.ADMIN) else None
    line(Message("suggestion.explained" if endpoint else "suggestion.explained_without_judge"), quiet=True)
    with st.container(horizontal=True, vertical_alignment="center"):
        chosen = scope(project)
        by_judge = endpoint and st.toggle(words("suggestion.ask_judge"), True, "suggest_by_judge")
        if not by_judge and st.button(
            words("suggestion.suggest"), "suggest", type="primary", disabled=jobs.busy("suggest")
        ):
            jobs.start(
                "suggest", Message("suggestion.job"), lambda progress: suggesting.by_wording(project, chosen, progress)
            )
    if endpoint and by_judge:
        calls.count_then_run(
            "suggest_by_judge",
            Message("suggestion.job"),
            (chosen, endpoint),
            lambda _: judge_suggestions.plan(project, chosen, endpoint),
            lambda planned, progress: judge_suggestions.by_judge(project, planned, progress),
        )
    elif result := jobs.watch("suggest"):
        notice(result.summary)


def _suggestion(project: Project, found: OpenSuggestion, may_answer: bool) -> None:
    own = found.suggestion
    key, off = f"suggestion_{own.number}", not may_answer
    fields, examples = st.columns([2, 3], gap="medium")
    with fields:
        name = st.text_input(words("mode_editor.name"), own.name, key=f"{key}_name", disabled=off)
        text = st.text_area(words("mode_editor.definition"), say(own.definition), 68, key=f"{key}_text", disabled=off)
        place = FAILURES.index(own.category)
        category = st.selectbox(words("mode_editor.category"), FAILURES, place, display_name, f"{key}_in", disabled=off)
    with examples:
        line(own.origin, quiet=True)
        kept = [each.key for at, each in enumerate(found.examples, 1) if _example(each, at, key, off)]
    with fields, st.container(horizontal=True):
        accepted = st.form_submit_button(words("suggestion.accept"), type="primary", key=f"{key}_yes", disabled=off)
        dismissed = st.form_submit_button(words("suggestion.dismiss"), key=f"{key}_no", disabled=off)
    if accepted:
        mode = suggestions.accept(project, replace(own, name=name, text=text, category=category, examples=tuple(kept)))
        st.toast(literal(Message("suggestion.accepted", name=mode.name, records=len(kept))))
        navigation.go("modes", {"mode": mode.name})
    if dismissed:
        suggestions.dismiss(project, own)
        st.toast(literal(Message("suggestion.dismissed", name=own.name)))
        st.rerun()


def _example(stored: StoredRecord, number: int, key: str, disabled: bool) -> bool:
    """Returns whether it is to be marked."""
    with st.container(horizontal=True, wrap=False):
        label = words("suggestion.mark_example", number=number)
        kept = st.checkbox(label, True, f"{key}_{stored.key}", disabled=disabled, label_visibility="collapsed")
        remark = suggesting.notes_on(stored) or grader_reason(stored.record.metadata)
        link = anchor(words("finder.open"), "record", key=stored.key)
        lead = f"<strong>{html(opening(remark))}</strong>&#10;" if remark else ""
        line(Html(f"{lead}{html(opening(stored.record.generation))} {link}"), quiet=True)
    return kept
