"""Finds the JSON in an output, and says why it does not parse."""

import json
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple, NoReturn

from llm_triage.classifier.rules.formatting.wrapping import fenced, text_after, text_before, trimmed
from llm_triage.classifier.text import answer_start, ending
from llm_triage.core.library_errors import recognised
from llm_triage.core.message import Message
from llm_triage.core.prelabel import Finding, Span
from llm_triage.core.taxonomy import Subtype

_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_STRINGS = re.compile(_STRING, re.DOTALL)
_CONSTANT = re.compile(rf"{_STRING}|(NaN|-?Infinity)", re.DOTALL)
_OPENING = re.compile(r"""\{\s{0,80}["'}]|(?:^|(?<=[:：])|(?<=: ))[\[{]""", re.MULTILINE)
_CUT_TOKEN = re.compile(r"(?:t|tr|tru|f|fa|fal|fals|n|nu|nul|-|\.|[eE][+-]?|\\?u[0-9a-fA-F]{0,4})?\Z")
_GAP = re.compile(r"[\s,:]*")


class _ConstantError(ValueError):
    """Python reads NaN and Infinity; JSON has neither."""


def _refuse_constant(name: str) -> NoReturn:
    raise _ConstantError(name)


_decode = json.JSONDecoder(parse_constant=_refuse_constant).raw_decode


class Parsed(NamedTuple):
    faults: tuple[Finding, ...] = ()
    span: Span | None = None  # Of the value; None if none could be read.
    value: Any = None
    limit: Message | None = None  # Why reading was given up.


@lru_cache(maxsize=4)
def parse(text: str, stopped_itself: bool = False) -> Parsed:
    """With `stopped_itself`, the API says that the model chose to end, so an open bracket is no truncation."""
    start, end = trimmed(text, 0, len(text))
    parsed = _read(text, start, end, stopped_itself)
    if not parsed.faults or parsed.limit:
        return parsed
    if text.startswith(("{", "["), start) and (parsed.span or "```" not in text):
        return parsed
    faults: list[Finding] = []
    if after_thinking := answer_start(text):
        reason = Message("finding.json.after_thinking")
        faults.append(Finding(Subtype.EXTRA_TEXT, reason, (start, after_thinking), 0.3))
        start, end = trimmed(text, after_thinking, end)
    if fence := fenced(text, start, end, "JSON"):
        wrapping, (start, end) = fence
        faults += wrapping
    elif (opening := _OPENING.search(text, start, end)) and not text.startswith(("{", "["), start):
        faults += text_before(text, (start, opening.start()), "JSON")
        start = opening.start()
    parsed = _read(text, start, end, stopped_itself)
    return parsed._replace(faults=(*faults, *parsed.faults))


def locate(text: str, start: int, path: Iterable[str | int]) -> Span:
    """The span of the value at `path` within the valid JSON that begins at `start`."""
    for step in path:
        is_object = text[start] == "{"
        position, index = _skip(text, start + 1), 0
        while text[position] not in "]}":
            key = index
            if is_object:
                key, position = _decode(text, position)
                position = _skip(text, position)
            if key == step:
                start = position  # Of a repeated key, the last one counts.
                if not is_object:
                    break
            position, index = _skip(text, _decode(text, position)[1]), index + 1
    return start, _decode(text, start)[1]


def _skip(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _read(text: str, start: int, end: int, stopped_itself: bool) -> Parsed:
    text = text[:end]
    try:
        value, stop = _decode(text, start)
    except json.JSONDecodeError as error:
        return Parsed((_syntax_fault(text, start, error, stopped_itself),))
    except _ConstantError as error:
        span = next((found.span() for found in _CONSTANT.finditer(text, start) if found[1]), None)
        reason = Message("finding.json.constant", constant=str(error))
        return Parsed((Finding(Subtype.INVALID_JSON, reason, span, 0.96),))
    except ValueError:
        return Parsed(limit=Message("finding.gave_up.json_number_too_long"))
    except RecursionError:
        bare = _STRINGS.sub("", text[start:])
        is_open = bare.count("[") + bare.count("{") > bare.count("]") + bare.count("}")
        faults = (_left_open(text, stopped_itself),) if is_open else ()
        return Parsed(faults, limit=Message("finding.gave_up.json_too_deep"))
    if stop == end:
        return Parsed((), (start, stop), value)
    rest = trimmed(text, stop, end)
    if not isinstance(value, dict | list):
        return Parsed((_not_json((start, end)),))
    if text[rest[0]] in ",]}":
        reason = Message("finding.json.stray_character", output_quote=text[rest[0]])
        return Parsed((Finding(Subtype.INVALID_JSON, reason, (rest[0], rest[0] + 1), 0.96),))
    return Parsed(tuple(text_after(text, rest, "JSON")), (start, stop), value)


def _syntax_fault(text: str, start: int, error: json.JSONDecodeError, stopped_itself: bool) -> Finding:
    if not text.startswith(("{", "[", '"'), start):
        return _not_json((start, len(text)))
    if error.msg.startswith("Unterminated string") or _CUT_TOKEN.match(text, error.pos):
        return _left_open(text, stopped_itself)
    problem = recognised(error.msg[0].lower() + error.msg[1:].removesuffix(" at"))
    reason = Message("finding.json.syntax_error", line=error.lineno, column=error.colno, problem=problem)
    return Finding(Subtype.INVALID_JSON, reason, (max(start, error.pos - 1), error.pos + 12), 0.96)


def _not_json(span: Span) -> Finding:
    start, end = span
    return Finding(Subtype.INVALID_JSON, Message("finding.json.not_json"), (start, min(end, start + 80)), 0.96)


def _left_open(text: str, stopped_itself: bool) -> Finding:
    kind = Subtype.INVALID_JSON if stopped_itself else Subtype.TRUNCATED
    return Finding(kind, Message("finding.json.not_closed"), ending(text), 0.96 if stopped_itself else 0.99)
