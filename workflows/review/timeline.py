"""A conversation as the card, the pages and the report show it: each turn with its findings and its calls."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import msgspec
from msgspec.structs import replace

from llm_triage.core.errors import InputError
from llm_triage.core.expected_calls import (
    ArgumentDifference,
    CallStatus,
    ExpectedCall,
    LinedUpCall,
    expected_calls,
    ignored_tools,
    line_up,
)
from llm_triage.core.message import Message
from llm_triage.core.prelabel import Finding, Span
from llm_triage.core.record import Record
from llm_triage.core.stored import StoredRecord
from llm_triage.core.tool_results import is_error
from llm_triage.core.turns import INSTRUCTION_ROLES, Image, Step, Turn, steps
from llm_triage.core.values import whole_text

_LONG_RESULT = 240  # Characters.
_LONG_ARGUMENTS = 10  # Lines.
_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')


class TurnFinding(msgspec.Struct, frozen=True):
    reason: str
    span: Span | None  # In its turn's `text`.
    leads: bool  # It is of the label's category.


class ShownCall(msgspec.Struct, frozen=True):
    """A call that was made or expected. It has a status only where it was compared, and the reader may know."""

    name: str
    arguments: str | None  # None for an expected call that accepts any.
    folded: bool = False
    status: CallStatus | None = None
    status_text: Message | None = None
    differences: tuple[Message, ...] = ()  # Of an expected call, from the one that was made.
    turn: int | None = None  # Where an expected call was made.


class ShownTurn(msgspec.Struct, frozen=True, omit_defaults=True):
    title: Message
    role: str
    text: str
    thinking: str | None = None
    calls: tuple[ShownCall, ...] = ()
    images: tuple[Image, ...] = ()
    findings: tuple[TurnFinding, ...] = ()
    is_json: bool = False
    is_error: bool = False
    folded: bool = False
    call_turn: int | None = None  # Of the call that a result answers.


class Timeline(msgspec.Struct, frozen=True):
    turns: list[ShownTurn]  # One for each of `Record.turns`.
    reply_turn: int
    finding_turn: int | None  # The turn of the strongest finding of the label's category.
    expected: list[ShownCall] | None

    @property
    def images(self) -> list[Image]:
        return [image for turn in self.turns for image in turn.images]

    def opening_turn(self, failed_turn: int | None) -> int:
        """The turn to look at first."""
        return next(each for each in (failed_turn, self.finding_turn, self.reply_turn) if each is not None)

    def excerpt(self, failed_turn: int | None) -> list[int]:
        """For a page that cannot scroll: the first request, and the turns around the opening turn."""
        centre = self.opening_turn(failed_turn)
        request = next((index for index, turn in enumerate(self.turns) if turn.role == "user"), centre)
        return sorted({request, *range(max(centre - 3, 0), min(centre + 3, len(self.turns)))})


def needs_timeline(record: Record) -> bool:
    """Whether there is more to it than instructions, a prompt and a reply."""
    earlier = any(turn.role not in INSTRUCTION_ROLES or turn.images for turn in record.history)
    more = record.images or record.thinking or record.later_turns
    return bool(earlier or more) or _expected(record) is not None


def first_difference(one: Record, other: Record) -> int | None:
    """The first turn that differs, leaving aside instructions and the ids of calls."""

    def said(turn: Turn) -> object:
        return turn.role, turn.content, [(call.name, call.arguments) for call in turn.tool_calls]

    both = enumerate(zip(one.turns, other.turns, strict=False))
    differing = (index for index, (a, b) in both if said(a) != said(b) and {a.role, b.role} - set(INSTRUCTION_ROLES))
    return next(differing, None)


def reply_span(record: Record, finding: Finding) -> Span | None:
    """The finding's span, if it lies in the generation."""
    return finding.span if finding.turn in (None, record.reply_turn) else None


def blind_timeline(record: Record) -> Timeline:
    """With no finding, and with the expected calls in their own order, not compared."""
    expected, ignored = _expected(record), ignored_tools(record.metadata)
    listed = None if expected is None else [_as_expected(each) for each in expected if each.name not in ignored]
    return _timeline(record, {}, [], listed)


def labelled_timeline(stored: StoredRecord, category: str) -> Timeline:
    """`category` is the label that is shown beside it."""
    record = stored.record
    findings: dict[int, list[TurnFinding]] = {}
    for each in sorted(stored.pre_label.findings, key=lambda each: each.category != category):
        if each.turn is not None or each.span:
            turn = record.reply_turn if each.turn is None else each.turn
            findings.setdefault(turn, []).append(TurnFinding(each.reason, each.span, each.category == category))
    lines = None if _expected(record) is None else line_up(record)
    expected = [
        _met(line, line.expected) for line in lines or () if line.expected and line.status is not CallStatus.IGNORED
    ]
    return _timeline(record, findings, lines or [], None if lines is None else expected)


def image_note(image: Image) -> Message:
    """What stands for an image that cannot be shown."""
    return Message("timeline.linked_image", url=image.url) if image.url else Message("timeline.absent_image")


def formatted_json(text: str) -> str | None:
    """An object or a list, indented, with its numbers and keys as they were written. None for any other text."""
    if not text.lstrip().startswith(("{", "[")):
        return None
    try:
        indented = msgspec.json.format(text, indent=2)
    except (msgspec.DecodeError, RecursionError):
        return None
    if "\\u" not in indented:
        return indented
    return whole_text(_JSON_STRING.sub(lambda found: _as_json(json.loads(found[0])), indented))


def _timeline(
    record: Record,
    findings: dict[int, list[TurnFinding]],
    lines: Sequence[LinedUpCall],
    expected: list[ShownCall] | None,
) -> Timeline:
    turns = record.turns
    made = steps(turns)
    answered = {step.result_turn: step for step in made}
    calls: dict[int, list[ShownCall]] = {}
    for place, step in enumerate(made):
        arguments = formatted_json(step.call.arguments) or step.call.arguments
        call = ShownCall(step.call.name, arguments, folded=arguments.count("\n") >= _LONG_ARGUMENTS)
        calls.setdefault(step.turn, []).append(_with_status(call, lines[place].status) if lines else call)
    shown = [
        _turn(turn, index, answered.get(index), calls.get(index, ()), findings.get(index, ()))
        for index, turn in enumerate(turns)
    ]
    leading = (turn for turn, found in findings.items() if found[0].leads and 0 <= turn < len(turns))
    return Timeline(shown, record.reply_turn, next(leading, None), expected)


def _turn(
    turn: Turn, index: int, answers: Step | None, calls: Sequence[ShownCall], findings: Sequence[TurnFinding]
) -> ShownTurn:
    is_result = turn.role == "tool"
    # A span counts the characters as they were written, so a text that has one stays as it is, and in sight.
    has_span = any(each.span for each in findings)
    as_json = formatted_json(turn.content) if is_result and not has_span else None
    folds = turn.role in INSTRUCTION_ROLES or (is_result and len(as_json or turn.content) > _LONG_RESULT)
    return ShownTurn(
        title=Message("timeline.result", turn=index, tool=answers.call.name) if answers else _title(turn.role, index),
        role=turn.role,
        text=as_json or turn.content,
        thinking=turn.thinking,
        calls=tuple(calls),
        images=turn.images,
        findings=tuple(findings),
        is_json=as_json is not None,
        is_error=is_result and is_error(turn),
        folded=folds and bool(turn.content) and not has_span,
        call_turn=answers.turn if answers else None,
    )


def _title(role: str, index: int) -> Message:
    if role in (*INSTRUCTION_ROLES, "user", "assistant", "tool"):
        return Message(f"timeline.role.{role}", turn=index)
    return Message("timeline.other_role", turn=index, role=role)


def _expected(record: Record) -> list[ExpectedCall] | None:
    with suppress(InputError):  # The pre-label's notes say that they cannot be read.
        return expected_calls(record.metadata)
    return None


def _as_expected(call: ExpectedCall) -> ShownCall:
    return ShownCall(call.name, None if call.arguments is None else _as_json(call.arguments, indent=2))


def _met(line: LinedUpCall, expected: ExpectedCall) -> ShownCall:
    """An expected call, and what was made of it."""
    call = _with_status(_as_expected(expected), line.status)
    if line.made is None:
        return call
    differences = tuple(_difference(each) for each in line.differences if each.counts)
    return replace(call, folded=call.arguments is not None, differences=differences, turn=line.made.turn)


def _with_status(call: ShownCall, status: CallStatus) -> ShownCall:
    if status is CallStatus.IGNORED:
        return call
    return replace(call, status=status, status_text=Message(f"timeline.call.{status}"))


def _difference(difference: ArgumentDifference) -> Message:
    path, expected, made = difference.path or "arguments", _as_json(difference.expected), _as_json(difference.made)
    if difference.made is None:
        return Message("timeline.absent_argument", path=path, expected=expected)
    if difference.expected is None:
        return Message("timeline.extra_argument", path=path, made=made)
    return Message("timeline.difference", path=path, expected=expected, made=made)


def _as_json(value: Any, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent)
