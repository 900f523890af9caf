"""Saying what a team's own label names mean."""

from collections.abc import Sequence

import streamlit as st

from llm_triage.core.glossary import display_name
from llm_triage.core.message import words
from llm_triage.core.taxonomy import CATEGORY_OF, Category
from llm_triage.dashboard.widgets.grid import in_columns
from llm_triage.dashboard.widgets.text import literal

_PER_ROW = 4
_MEANINGS = (*map(str, Category), "", *map(str, CATEGORY_OF))


def choose_meanings(labels: Sequence[str], tag: str) -> dict[str, str]:
    """From their name to ours, for each label that has been given a meaning."""
    if labels:
        st.subheader(words("label_names.heading"), anchor=False)
    meanings = {}
    for column, label in in_columns(labels, _PER_ROW):
        meant = column.selectbox(
            literal(label[:80]),
            _MEANINGS,
            None,
            _name,
            key=f"meaning_{tag}_{label}",
            placeholder=words("label_names.choose"),
        )
        if meant is not None:
            meanings[label] = meant
    return meanings


def _name(meaning: str) -> str:
    if meaning in CATEGORY_OF:
        return f"{display_name(CATEGORY_OF[meaning])} · {display_name(meaning)}"
    return display_name(meaning) if meaning else words("label_names.no_verdict")
