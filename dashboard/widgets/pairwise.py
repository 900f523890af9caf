"""Which of two versions is better, prompt by prompt: the win rates, the judge's run, and a person's own answers."""

from itertools import takewhile

import streamlit as st

from llm_triage.core.filters import Filter
from llm_triage.core.message import Message, sentences, words
from llm_triage.core.pair_answer import Winner
from llm_triage.core.turns import Turn
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets import calls, navigation
from llm_triage.dashboard.widgets.text import block, explained, line, notice, table
from llm_triage.workflows.analysis import pairwise
from llm_triage.workflows.endpoints import judge_settings, pair_judging
from llm_triage.workflows.project import Project, Role


def show(a: str, b: str, chosen: Filter) -> None:
    """B against A, which are versions."""
    project = session.current_project()
    if found := session.cached(pairwise.result, project, a, b, chosen):
        table(*found.table())
        line(sentences(*found.notes), quiet=True)
    else:
        line(words("pairwise.intro"))
    if project.actor.has(Role.ADMIN):
        _ask_the_judge(project, (a, b), chosen)
    if project.actor.has(Role.REVIEWER):
        _answer(project, a, b, chosen)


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


def _answer(project: Project, a: str, b: str, chosen: Filter) -> None:
    st.subheader(words("pairwise.your_answer"), anchor=False)
    last = f"pairwise_last_{project.actor.name}_{a}_{b}"

    def save(keys: tuple[str, str], winner: Winner | None) -> None:
        with explained():
            pairwise.answer(project, *keys, winner)
            st.session_state[last] = keys if winner else None

    pair = pairwise.next_pair(project, session.cached(pairwise.pairs, project, a, b, chosen))
    with st.container(horizontal=True):
        if pair:
            for winner in (Winner.FIRST, Winner.TIE, Winner.SECOND):
                # The key names the pair, so that a second click cannot answer the next one unseen.
                key = f"pairwise_{winner}_{pair.keys}"
                st.button(words(f"pairwise.choice.{winner}"), key=key, on_click=save, args=(pair.keys, winner))
        if keys := st.session_state.get(last):
            st.button(words("pairwise.undo"), key="pairwise_undo", type="tertiary", on_click=save, args=(keys, None))
    if pair is None:
        notice(words("pairwise.all_answered"), "success")
        return
    first, second = ((*each.conversation, *each.turns[each.reply_turn :]) for each in pair.records)
    inputs = zip(*(each.conversation for each in pair.records), strict=False)
    same = len(list(takewhile(lambda both: both[0] == both[1], inputs)))
    block(words("pairwise.input"), _text(first[:same]))
    for column, side, turns in zip(st.columns(2), ("left", "right"), (first, second), strict=True):
        with column:
            block(words(f"pairwise.side.{side}"), _text(turns[same:]))
    line(words("pairwise.hidden"), quiet=True)


def _text(turns: tuple[Turn, ...]) -> str:
    said = ["\n".join([turn.content, *(f"{c.name}({c.arguments})" for c in turn.tool_calls)]).strip() for turn in turns]
    if len(turns) == 1:
        return said[0]
    return "\n\n".join(f"[{turn.role}] {text}" for turn, text in zip(turns, said, strict=True))
