"""A JSON answer against a JSON reference, field by field."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from llm_triage.classifier.rule import GaveUpError
from llm_triage.classifier.rules.formatting.json_text import Parsed, locate
from llm_triage.classifier.rules.reasoning.answer_match import AnswerMatch
from llm_triage.classifier.text import json_path, shown_as_json
from llm_triage.core.message import Message

MAX_DIFFERENCES = 10
MAX_DEPTH = 100

_Path = tuple[str | int, ...]
_ABSENT = object()


def compare_json(text: str, output: Parsed, expected: Any) -> list[AnswerMatch]:
    if output.limit:
        raise GaveUpError(output.limit)
    if output.span is None:
        return [AnswerMatch(False, None, 0.8, Message("finding.answer.no_json"))]
    differences = []
    for path, given, wanted in islice(_differences(output.value, expected, ()), MAX_DIFFERENCES):
        span = locate(text, output.span[0], path[:-1] if given is _ABSENT else path)
        reason = _reason(json_path(path), given, wanted)
        differences.append(AnswerMatch(False, span, 0.8 if wanted is _ABSENT else 0.95, reason))
    return differences or [AnswerMatch(True, output.span)]


def _differences(given: Any, wanted: Any, path: _Path) -> Iterator[tuple[_Path, Any, Any]]:
    if len(path) > MAX_DEPTH:
        raise GaveUpError(Message("finding.gave_up.reference_too_deep"))
    if isinstance(given, dict) and isinstance(wanted, dict):
        for key in wanted | given:
            if given.get(key) is not None or wanted.get(key) is not None:  # Null and left out say the same.
                yield from _differences(given.get(key, _ABSENT), wanted.get(key, _ABSENT), (*path, key))
    elif isinstance(given, list) and isinstance(wanted, list):
        for index in range(max(len(given), len(wanted))):
            mine, theirs = (items[index] if index < len(items) else _ABSENT for items in (given, wanted))
            yield from _differences(mine, theirs, (*path, index))
    elif _comparable(given) != _comparable(wanted):
        yield path, given, wanted


def _comparable(value: Any) -> object:
    """1 is 1.0 and is not true; the case and spacing of text do not count."""
    return " ".join(value.casefold().split()) if isinstance(value, str) else (isinstance(value, bool), value)


def _reason(path: str, given: Any, wanted: Any) -> Message:
    if given is _ABSENT:
        return Message("finding.answer.missing_field", path=path, reference_value=shown_as_json(wanted))
    if wanted is _ABSENT:
        return Message("finding.answer.extra_field", path=path, output_value=shown_as_json(given))
    return Message(
        "finding.answer.wrong_field",
        path=path,
        output_value=shown_as_json(given),
        reference_value=shown_as_json(wanted),
    )
