"""The controls that choose which scores to compare by. The choice is kept in the address."""

from collections.abc import Sequence

import streamlit as st

from llm_triage.analytics.analysis.scores import Score
from llm_triage.core.message import words
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets import navigation
from llm_triage.workflows.project.catalogue import catalogue


def choose() -> tuple[Score, ...]:
    """Shows nothing if the project has no numeric column."""
    columns = session.cached(catalogue, session.current_project()).score_columns
    chosen = _several(words("section.scores"), "score", columns, words("compare.no_scores")) if columns else []
    lower = _several(words("compare.lower_is_better"), "lower", chosen, words("compare.none_lower")) if chosen else []
    return tuple(Score(column, column in lower) for column in chosen)


def use(column: str) -> None:
    st.query_params["score"] = column
    st.query_params.pop("tab", None)


def one_of(scores: Sequence[Score], key: str, *, or_labels: bool = False) -> Score | None:
    """Which score a section shows. With `or_labels` it may show the failure rate instead, which gives None."""
    options: list[Score | None] = [*scores, *[None] * or_labels]
    if len(options) == 1:
        return options[0]
    place = st.selectbox(
        words("compare.show"),
        range(len(options)),
        format_func=lambda place: scores[place].column if place < len(scores) else words("axis.failure_rate"),
        key=f"{key}_{scores!r}",
        width=260,
    )
    return options[place]


def _several(label: str, name: str, options: Sequence[str], placeholder: str) -> list[str]:
    key = f"score_choice_{name}"
    st.session_state[key] = [each for each in dict.fromkeys(st.query_params.get_all(name)) if each in options]
    remember = navigation.keep_in_address(name, key)
    return st.multiselect(label, options, key=key, on_change=remember, placeholder=placeholder, width=260)
