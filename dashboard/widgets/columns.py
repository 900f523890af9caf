"""Saying which column of a file is which field, and which fields have one value throughout."""

from collections.abc import Callable, Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from llm_triage.core.language import current_language
from llm_triage.core.message import words
from llm_triage.core.record import FIELDS
from llm_triage.workflows.importing.sources import Preview

_NONE = "(none)"
_MAIN = ("prompt", "context", "reference", "model_version", "id")
_OTHERS = (
    *("category", "subtype", "reviewer", "note"),
    *(name for name in FIELDS if name not in (*_MAIN, "generation", "metadata")),
)
_FIXED = {  # Each with an example.
    "base_model": "v1",
    "temperature": "0.7",
    "task": "extraction",
    "prompt_safe": "yes",
    "expected_format": "json",
    "expected_schema": '{"type": "object"}',
}


def choose_columns(
    first: Preview, guess: Callable[[dict[str, str]], Preview], tag: str
) -> tuple[dict[str, str], dict[str, str]]:
    """The mapping and the fixed values. `guess` looks again once the output is chosen, since the rest depends on it."""
    output_place, *places = st.columns(len(_MAIN) + 1)
    # Paths that a warning advises are offered, and stay in the lists once they have been chosen.
    output = _current(_key("generation", first, tag))
    is_changed = output not in (None, _NONE, first.mapping.get("generation"))
    paths = st.session_state.setdefault(f"paths_{tag}", {})
    paths |= dict.fromkeys(guess({"generation": output} if output and is_changed else {}).advised_paths)
    mapping = _row_of_choices([output_place], ["generation"], first, tag)
    guessed = guess(mapping)
    mapping |= _row_of_choices(places, _MAIN, guessed, tag)
    with st.expander(words("import_page.more_columns")):
        for start in range(0, len(_OTHERS), len(_FIXED)):
            mapping |= _row_of_choices(st.columns(len(_FIXED)), _OTHERS[start:], guessed, tag)
        return mapping, _choose_fixed(tag)


def _row_of_choices(
    places: Sequence[DeltaGenerator], fields: Sequence[str], guessed: Preview, tag: str
) -> dict[str, str]:
    """Only the choices that differ from the guess. A path to a nested field can be typed."""
    changed, no_column = {}, words("import_page.no_column")
    for place, name in zip(places, fields, strict=False):
        guess = guessed.mapping.get(name, _NONE)
        choices = list(dict.fromkeys([_NONE, *guessed.columns, *st.session_state[f"paths_{tag}"], guess]))
        key = _key(name, guessed, tag)
        choice = place.selectbox(
            words(f"field_column.{name}"),
            choices,
            0 if _current(key) == _NONE else choices.index(guess),  # Streamlit warns of a default beside a set value.
            lambda each: no_column if each == _NONE else each,
            key=key,
            accept_new_options=True,
        )
        if choice and choice != guess:
            changed[name] = "" if choice == _NONE else choice
    return changed


def _current(key: str) -> str | None:
    """A box that takes typed text would take the former language's "(none)" for a column's name."""
    state, drawn_in = st.session_state, f"{key}_language"
    if state.get(key) == _NONE and state.get(drawn_in) != current_language():
        state[key] = _NONE  # Setting it sends the browser its new label.
    state[drawn_in] = current_language()
    return state.get(key)


def _key(name: str, guessed: Preview, tag: str) -> str:
    return f"column_{name}_{tag}_{guessed.mapping.get(name, _NONE)}"


def _choose_fixed(tag: str) -> dict[str, str]:
    st.caption(words("import_page.fixed"))
    places = zip(st.columns(len(_FIXED)), _FIXED.items(), strict=True)
    return {
        name: place.text_input(
            field_title(name), placeholder=words("import_page.example", example=example), key=f"fixed_{name}_{tag}"
        )
        for place, (name, example) in places
    }


def field_title(name: str) -> str:
    return words(f"field_title.{name}")
