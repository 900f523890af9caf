"""A filter in words, for a report, a data card, a snapshot or an audit."""

from typing import Any

import msgspec

from llm_triage.core.filters import Filter
from llm_triage.core.message import Message

_OF_THE_TAXONOMY = ("category", "pre_label", "shown", "subtype")


def filter_text(chosen: Filter) -> Message:
    parts = [_condition(name, value) for name, value in msgspec.to_builtins(chosen).items()]
    return Message("filter_text.conditions", parts=parts) if parts else Message("filter_text.everything")


def _condition(name: str, value: Any) -> Message:
    values = value if isinstance(value, list | tuple) else [value]
    if name in _OF_THE_TAXONOMY:
        values = [Message("glossary.name", term=each) for each in values]
    elif name == "metadata":
        values = ["=".join(each) for each in values]
    condition = f"not_{name}" if value is False else name
    return Message(f"filter_text.{condition}", values=values)
