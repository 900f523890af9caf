"""What is put to the judge, and how its reply is read."""

import json
from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from functools import cache
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec

from llm_triage.classifier.judge.clearing import Support, cleared
from llm_triage.classifier.judge.instructions import GUARD
from llm_triage.classifier.text import answer_start, shortened, without_thinking
from llm_triage.core.assessment import Assessment
from llm_triage.core.message import Message, message_of
from llm_triage.core.prelabel import Finding, Span
from llm_triage.core.record import Record, Turn
from llm_triage.core.taxonomy import Category, Subtype

CONFIDENCE = 0.7  # Enough to give a category. It is a fixed rank among findings, not a measured probability.
REASON_LENGTH = 300

VerdictT = TypeVar("VerdictT", bound=msgspec.Struct)


class Topic(StrEnum):
    CLAIMS = "claims"
    STEPS = "steps"
    RUBRIC = "rubric"

    @property
    def labeller(self) -> str:
        """The name of the labeller for this topic, and of its findings' rule."""
        return f"judge_{self.value}"


class Fault(NamedTuple):
    kind: Subtype | Category
    reason: str
    span: Span | None
    passage: Span | None = None
    turn: int | None = None


class UnusableError(Exception):
    """A reply, or one verdict in it, cannot be trusted. The message says why."""


class Prompt(msgspec.Struct, Generic[VerdictT], frozen=True):
    """What is sent to the judge. The reply is `{"verdicts": [...]}`, each an `item`."""

    instructions: str
    material: dict[str, Any]
    item: type[VerdictT]

    @property
    def messages(self) -> list[dict[str, str]]:
        # As JSON, no text under judgement can close its own field and pose as another.
        material = json.dumps({name: part for name, part in self.material.items() if part}, ensure_ascii=False)
        return [{"role": "system", "content": f"{self.instructions}\n{GUARD}"}, {"role": "user", "content": material}]

    @property
    def schema(self) -> dict[str, Any]:
        return _reply_schema(self.item)

    def verdicts(self, reply: str) -> list[VerdictT | None]:
        """None for each that is not in the form asked for. Raises UnusableError if the reply is no answer at all."""
        found: list[VerdictT | None] = []
        for verdict in _verdicts(reply):
            try:
                found.append(msgspec.convert(verdict, self.item, strict=False))
            except msgspec.ValidationError:
                found.append(None)
        if found and not any(found):
            raise UnusableError(Message("label.judge.malformed_verdict"))
        return found


class Question(Prompt[VerdictT], frozen=True):
    """A prompt about one record. `weigh` checks one verdict against the record."""

    topic: Topic
    weigh: Callable[[VerdictT], Fault | Support | None]
    is_whole: Callable[[Sequence[VerdictT | None]], bool] = lambda _: True  # Whether these answer it in full.

    def verdicts(self, reply: str) -> list[VerdictT | None]:
        found = super().verdicts(reply)
        if not (found or self.is_whole(found)):
            raise UnusableError(Message("label.judge.missing_verdict"))
        return found

    def read(self, reply: str, earlier: Sequence[Finding] = ()) -> Assessment:
        """`earlier` holds the findings of the labellers before the judge, which it may clear."""
        try:
            verdicts = self.verdicts(reply)
        except UnusableError as error:
            return abstention(self.topic, message_of(error))
        weighed: list[Fault | Support | None] = []
        doubts: list[str] = []
        for verdict in verdicts:
            try:
                if verdict is None:
                    raise UnusableError(Message("label.judge.malformed_verdict"))
                weighed.append(self.weigh(verdict))
            except UnusableError as error:
                doubts.append(message_of(error))
        if not self.is_whole(verdicts):
            doubts.append(Message("label.judge.missing_verdict"))
        faults = [each for each in weighed if isinstance(each, Fault)]
        if doubts and not faults:
            return abstention(self.topic, doubts[0])
        notes = [Message("label.judge.set_aside", topic=self.topic, cause=cause) for cause in doubts[:1]]
        findings = self._findings(faults)
        supports = [each for each in weighed if isinstance(each, Support)]
        return Assessment(findings, clears=cleared(earlier, supports, findings), notes=tuple(notes))

    def _findings(self, faults: Iterable[Fault]) -> tuple[Finding, ...]:
        """The earliest turn first."""
        return tuple(
            Finding(kind, reason, span, CONFIDENCE, passage, self.topic.labeller, turn)
            for kind, reason, span, passage, turn in sorted(dict.fromkeys(faults), key=lambda each: each.turn or 0)
        )


def abstention(topic: Topic, cause: str) -> Assessment:
    return Assessment(notes=(Message("label.judge.abstained", topic=topic, cause=cause),))


def conversation(record: Record) -> dict[str, Any]:
    """What the model under judgement was given, and what it said to the user."""
    turns, position = [shown_turn(turn) for turn in record.history], record.prompt_position()
    since = [] if position is None else turns[position:]
    return {
        "earlier_turns": turns[:position],
        "request": record.prompt,
        **({"turns_after_request": since} if since else {}),
        "context": record.context,
        "output": without_thinking(record.generation),
    }


def shown_turn(turn: Turn) -> dict[str, Any]:
    calls = {"tool_calls": [call.bare() for call in turn.tool_calls]} if turn.tool_calls else {}
    return {"role": turn.role, "content": turn.content, **calls, **({"is_error": True} if turn.is_error else {})}


def brief(reason: str) -> str:
    """The judge's own words, on one line of printable text."""
    line = " ".join("".join(letter if letter.isprintable() else " " for letter in reason).split())
    return shortened(line, REASON_LENGTH)


def _verdicts(reply: str) -> list[Any]:
    """Models wrap JSON in thinking, prose and fences."""
    # A reply may quote a thinking tag inside its JSON, so one that opens with JSON is read from its start.
    start = 0 if reply.lstrip().startswith(("{", "```")) else answer_start(reply)
    if reply[start:].lstrip().startswith("<think"):
        raise UnusableError(Message("label.judge.still_thinking"))
    try:
        verdicts = json.JSONDecoder(strict=False).raw_decode(reply, reply.index("{", start))[0].get("verdicts")
    except (ValueError, RecursionError):
        raise UnusableError(Message("label.judge.incomplete_json")) from None
    if not isinstance(verdicts, list):
        raise UnusableError(Message("label.judge.no_verdicts"))
    return verdicts


@cache
def _reply_schema(item: type[msgspec.Struct]) -> dict[str, Any]:
    """Strict structured output wants every key required and no others allowed."""

    def closed(properties: dict[str, Any]) -> dict[str, Any]:
        return {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}

    fields = {field.name: msgspec.json.schema(field.type) for field in msgspec.structs.fields(item)}
    typed = {name: {"type": "string", **schema} for name, schema in fields.items()}
    return closed({"verdicts": {"type": "array", "items": closed(typed)}})
