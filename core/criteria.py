"""A record's own criteria for a good output, which are kept in its metadata."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import msgspec

CRITERIA = "criteria"
_TEXT_KEYS = ("criterion", "text", "description")


def criteria_of(metadata: Mapping[str, Any]) -> list[str]:
    """The column `criteria` holds a text, or a list or an object of criteria. A table's cell may hold those as JSON.

    >>> criteria_of({"criteria": '["It is brief.", {"criterion": "It is polite."}]'})
    ['It is brief.', 'It is polite.']
    """
    given = metadata.get(CRITERIA)
    if isinstance(given, str):
        with suppress(ValueError, RecursionError):
            given = msgspec.json.decode(given, type=list[Any] | dict[str, Any])
    if isinstance(given, dict) and given.keys().isdisjoint(_TEXT_KEYS):
        given = [f"{name}: {_text(each)}" for name, each in given.items()]
    return [text for each in (given if isinstance(given, list) else [given]) if (text := _text(each))]


def _text(criterion: Any) -> str:
    """An object with more than its text, such as points that are negative for a fault, is kept whole."""
    if isinstance(criterion, dict) and len(criterion) == 1 and not criterion.keys().isdisjoint(_TEXT_KEYS):
        (criterion,) = criterion.values()
    if isinstance(criterion, dict | list):
        return msgspec.json.encode(criterion).decode() if criterion else ""
    return criterion.strip() if isinstance(criterion, str) else ""
