"""Filters, which live in the page's address so that any view can be shared."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date
from typing import Any

import msgspec
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from llm_triage.core.filters import Filter, GraderFlag
from llm_triage.core.glossary import display_name, rule_name
from llm_triage.core.message import Message, words
from llm_triage.core.review import Status
from llm_triage.core.taxonomy import Category, Outcome, Refusal, Subtype
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets import navigation
from llm_triage.dashboard.widgets.text import notice
from llm_triage.workflows.project import records
from llm_triage.workflows.project.catalogue import Catalogue, catalogue

INPUTS = ("dataset", "model_version", "task", "temperature", "prompt_type", "metadata")  # What no label changes.
_DAYS = ("reviewed_since", "reviewed_until")
_LABELS = ("category", "status", "mode", "reviewed_by", *_DAYS, "subtype", "outcome", "pre_label", "flag", "refusal")
EVERY = ("search", *INPUTS[:2], *_LABELS, *INPUTS[2:])

_FLAGS = ("conflict", "unverifiable", "bad_item", "question", *GraderFlag)
_IN_THE_ROW = 5
_ICON = ":material/filter_list:"
_FIRST_DAY, _LAST_DAY = date(2020, 1, 1), date(2099, 12, 31)  # The calendar's range.
_FIELDS = {field.name: field for field in msgspec.structs.fields(Filter)}


def from_address() -> Filter:
    """A value that makes no sense is ignored."""
    values: dict[str, Any] = {}
    for name in _FIELDS.keys() & st.query_params.keys():
        field = _FIELDS[name]
        given: Any = [each for each in st.query_params.get_all(name) if each]
        if not given:
            continue
        if name == "key":  # PostgreSQL refuses a NUL, and only users' text is escaped for it.
            given = [each.replace("\0", "␀") for each in given]
        elif name == "metadata":
            given = [each.partition("=")[::2] for each in given]
        elif not isinstance(field.default, tuple):
            given = given[-1]
        with suppress(msgspec.ValidationError):
            values[name] = msgspec.convert(given, field.type, strict=False)
    return Filter(**values)


def parameters(chosen: Filter, **changes: Any) -> dict[str, list[str]]:
    """The address of `chosen`, with some fields changed, for a link."""
    found = {}
    for name, value in msgspec.to_builtins(msgspec.structs.replace(chosen, **changes)).items():
        values = value if isinstance(value, list | tuple) else [value]
        found[name] = ["=".join(each) if name == "metadata" else address_text(each) for each in values]
    return found


def title(text: str) -> DeltaGenerator:
    """A page's title. Returns its row, where `filter_bar` can put its button."""
    row = st.container(horizontal=True, vertical_alignment="center")
    row.title(text, anchor=False)
    return row


def filter_bar(
    fields: Sequence[str] = INPUTS, *, button_in: DeltaGenerator | None = None, lists_records: bool = False
) -> Filter:
    """Offers `fields`, and shows whatever else the address filters by, so that no filter is ever hidden.

    With `button_in`, a button there stands for the bar until this browser tab has asked for it or used a filter.
    A page that offers only `INPUTS` shows rates, unless it `lists_records`. Filters on labels would decide the rates,
    so it ignores them.
    """
    given, held = from_address(), session.cached(catalogue, session.current_project())
    chosen = given if set(fields) - set(INPUTS) or lists_records else given.whatever_the_label()
    active = parameters(chosen)
    offered = [name for name in fields if _is_worth_offering(name, held)]
    if active:
        _open()
    if active or offered:
        if button_in is None or "filters_open" in st.session_state:
            _controls(offered, active, held)
        else:
            button_in.button(words("filter_bar.open"), "open_filters", on_click=_open, icon=_ICON)
    if chosen != given:
        notice(Message("filters.labels_ignored"))
    return chosen


def _open() -> None:
    st.session_state["filters_open"] = True


def _controls(offered: Sequence[str], active: dict[str, list[str]], held: Catalogue) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for name in (*offered[:_IN_THE_ROW], *(name for name in active if name not in offered)):
            _control(name, active.get(name, []), held)
        if folded := offered[_IN_THE_ROW:]:
            in_use = sum(name in active for name in folded)
            more = words("filter_bar.more_in_use", number=in_use) if in_use else words("filter_bar.more")
            with st.popover(more, icon=_ICON, key="more"):
                for name in folded:
                    _control(name, active.get(name, []), held)
        if active:
            st.button(words("filter_bar.clear"), "clear_filters", type="tertiary", on_click=_clear)


def _is_worth_offering(name: str, held: Catalogue) -> bool:
    if name in ("reviewed_by", *_DAYS):
        return bool(_choices("reviewed_by", held))
    return name == "search" or len(_choices(name, held)) >= (1 if name == "mode" else 2)


def _drop(name: str) -> None:
    st.query_params.pop(name, None)


def _control(name: str, active: list[str], held: Catalogue) -> None:
    key = f"filter_{name}"
    write = navigation.keep_in_address(name, key, dropping="page")
    if not isinstance(_FIELDS[name].default, tuple) and name not in ("search", *_DAYS):
        st.session_state[key] = True
        switch = name if active[0] == "true" else f"not_{name}"
        st.checkbox(words(f"filter_switch.{switch}"), key=key, on_change=_drop, args=(name,))
        return
    label = words(f"filter_title.{name}")
    if name == "search":
        st.session_state[key] = active[0] if active else ""
        st.text_input(label, key=key, placeholder=words("filter_bar.search_for"), on_change=write)
    elif name in _DAYS:
        day = st.session_state[key] = date.fromisoformat(active[0]) if active else None
        earliest, latest = min(day or date.max, _FIRST_DAY), max(day or date.min, _LAST_DAY)
        st.date_input(label, None, earliest, latest, key, format="YYYY-MM-DD", on_change=write)
    else:
        st.session_state[key] = active
        choices = list(dict.fromkeys([*_choices(name, held), *active]))
        st.multiselect(
            label,
            choices,
            format_func=_namer(name),
            key=key,
            placeholder=words("filter_bar.all"),
            accept_new_options=name in ("metadata", "subtype"),
            on_change=write,
        )


def _choices(name: str, held: Catalogue) -> list[str]:
    if name == "reviewed_by":
        return session.cached(records.reviewers, session.current_project())
    choices: dict[str, Sequence[Any]] = {
        "dataset": [each.name for each in held.datasets if not each.probe],
        "model_version": held.versions,
        "task": held.tasks,
        "temperature": held.temperatures,
        "prompt_type": held.prompt_types,
        "category": list(Category),
        "pre_label": list(Category),
        "shown": list(Category),
        "subtype": [*held.modes, *Subtype],
        "mode": held.modes,
        "detected": held.modes,
        "outcome": list(Outcome),
        "refusal": list(Refusal),
        "status": list(Status),
        "flag": list(_FLAGS),
        "metadata": [
            f"{column}={each}" for column, values in held.metadata.items() if len(values) < 50 for each in values
        ],
    }
    return [address_text(choice) for choice in choices.get(name, ())]


def _namer(name: str) -> Callable[[str], str]:
    if name in ("category", "pre_label", "shown", "subtype", "status", "prompt_type"):
        return display_name
    if name == "rule":
        return rule_name
    if name in ("outcome", "refusal", "flag"):  # An address can hold any value.
        return lambda value: words(f"filter_value.{value}") if value in (*Outcome, *Refusal, *_FLAGS) else value
    return str


def address_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _clear() -> None:
    for name in (*_FIELDS, "page"):
        st.query_params.pop(name, None)
