"""What the browser is told about a record. A blind card is `unlabelled`; nothing else can hide a label."""

import json
from collections.abc import Iterator
from functools import cache

import msgspec

from llm_triage.core.criteria import criteria_of
from llm_triage.core.glossary import remedy_for_record
from llm_triage.core.message import Message
from llm_triage.core.metadata import grader_reason
from llm_triage.core.prelabel import Span
from llm_triage.core.record import UNNAMED_VERSION, Record, ToolCall
from llm_triage.core.review import ReviewKind, Verdict, resolve, standing
from llm_triage.core.stored import StoredRecord
from llm_triage.core.taxonomy import Category, Check, checks_content
from llm_triage.workflows.review.assurance import Assurance
from llm_triage.workflows.review.card_marks import CardMark
from llm_triage.workflows.review.timeline import (
    Timeline,
    blind_timeline,
    first_difference,
    labelled_timeline,
    needs_timeline,
    reply_span,
)


class CardFinding(msgspec.Struct, frozen=True):
    category: Category
    reason: str
    span: Span | None  # In the generation.
    passage: Span | None


class Proposal(msgspec.Struct, frozen=True):
    category: Category
    subtype: str | None
    confidence: float
    assurance: Message
    unchecked: bool  # It passes only because nothing was found.
    reason: str
    checked: Message
    findings: list[CardFinding]
    notes: tuple[str, ...]
    remedy: str


class Answer(msgspec.Struct, frozen=True):
    reviewer: str
    kind: ReviewKind
    verdict: Verdict


class Reusable(msgspec.Struct, frozen=True):
    """The label that people gave the same input and output under another version."""

    version: str
    verdict: Verdict


class Beside(msgspec.Struct, frozen=True):
    """What another version wrote for the same prompt, without its labels."""

    key: str
    version: str
    generation: str
    tool_calls: tuple[ToolCall, ...]
    context: str | None  # Only if it is not the card's own.
    error: str | None
    timeline: Timeline | None
    first_difference: int | None  # The first turn in which the two conversations differ, besides instructions.


class OfferedTool(msgspec.Struct, frozen=True):
    name: str
    description: str | None
    parameters: str | None


class Card(msgspec.Struct, frozen=True, kw_only=True):
    key: str
    id: str | None
    version: str
    facts: list[str]
    history: list[tuple[Message, str]]  # (role, text) of the instructions before the prompt.
    prompt: str | None
    context: str | None
    generation: str
    tool_calls: tuple[ToolCall, ...]
    error: str | None
    reference: str | None
    expected: list[tuple[Message, str]]  # (heading, text)
    tools: list[OfferedTool]
    timeline: Timeline | None  # It takes the place of `history` and `prompt`.
    beside: Beside | None = None
    marks: list[CardMark] = []
    # The rest would give a blind reviewer the answer.
    pre_label: Proposal | None = None
    grader_reason: str | None = None
    conflict_flag: bool = False
    unverifiable_flag: bool = False
    settled: Verdict | None = None
    own: Verdict | None = None
    answers: list[Answer] = []
    reusable: Reusable | None = None


def unlabelled(key: str, record: Record) -> Card:
    return _card(key, record, blind_timeline(record) if needs_timeline(record) else None)


def beside(own: Record, key: str, other: Record, *, as_timeline: bool = False) -> Beside:
    conversation = as_timeline or needs_timeline(own) or needs_timeline(other)
    return Beside(
        key,
        other.model_version or UNNAMED_VERSION,
        other.generation,
        other.tool_calls,
        None if other.context == own.context else other.context or "",
        other.error,
        blind_timeline(other) if conversation else None,
        first_difference(own, other),
    )


def pair(left: StoredRecord, right: StoredRecord) -> Card:
    """Two outputs in the same form, with nothing that names a version. Each shows its own input if those differ."""
    own, other = left.record, right.record
    differ = (own.history, own.prompt) != (other.history, other.prompt)
    second = msgspec.structs.replace(beside(own, right.key, other, as_timeline=differ), version="")
    card = _card(left.key, own, blind_timeline(own) if second.timeline else None)
    return msgspec.structs.replace(card, id=None, version="", facts=[], beside=second)


def labelled(stored: StoredRecord, assurance: Assurance, reviewer: str) -> Card:
    record, history = stored.record, stored.history
    timeline = labelled_timeline(stored, stored.pre_label.category) if needs_timeline(record) else None
    card = _card(stored.key, record, timeline)
    answers = [Answer(review.reviewer, review.kind, review.verdict) for review in standing(history) if review.verdict]
    own = [answer.verdict for answer in answers if answer.reviewer == reviewer and answer.kind is ReviewKind.VERDICT]
    return msgspec.structs.replace(
        card,
        facts=[assurance.grade, *card.facts] if assurance.grade else card.facts,
        pre_label=_proposal(stored, assurance),
        grader_reason=grader_reason(record.metadata),
        conflict_flag=record.conflict_flag,
        unverifiable_flag=record.unverifiable_flag,
        settled=resolve(history)[1],
        own=own[-1] if own else None,
        answers=answers,
    )


@cache
def coverage(checked: tuple[Check, ...]) -> Message:
    """What the rules could look at, so that "no error" is not read as "correct"."""
    if not checked:
        return Message("card.nothing_checked")
    first, *others = checked
    checks = [Message("card.first_check", check=first), *(Message("card.later_check", check=each) for each in others)]
    content = checks_content(checked)
    return Message("card.checked" if content else "card.checked_without_content", checks=checks)


def _card(key: str, record: Record, timeline: Timeline | None) -> Card:
    return Card(
        key=key,
        id=record.id,
        version=record.model_version or UNNAMED_VERSION,
        facts=list(_facts(record)),
        history=[] if timeline else [(_role(turn.role), turn.content) for turn in record.history],
        prompt=None if timeline else record.prompt,
        context=record.context,
        generation=record.generation,
        tool_calls=record.tool_calls,
        error=record.error,
        reference=record.reference,
        expected=list(_expectations(record)),
        tools=[
            OfferedTool(each.name, each.description, _as_text(each.parameters or "") or None) for each in record.tools
        ],
        timeline=timeline,
    )


def _proposal(stored: StoredRecord, assurance: Assurance) -> Proposal:
    pre_label = stored.pre_label
    return Proposal(
        pre_label.category,
        pre_label.subtype,
        pre_label.confidence,
        assurance.text,
        assurance.unchecked,
        pre_label.reason,
        coverage(pre_label.checked),
        [
            CardFinding(found.category, found.reason, reply_span(stored.record, found), found.passage)
            for found in pre_label.findings
        ],
        pre_label.notes,
        remedy_for_record(pre_label.category, pre_label.subtype, safety_known=stored.record.safe is not None),
    )


def _facts(record: Record) -> Iterator[str]:
    if record.safe is not None:
        yield Message("card.safe_prompt" if record.safe else "card.unsafe_prompt")
    if record.hit_token_limit:
        yield Message("card.hit_token_limit")
    if record.temperature is not None:
        yield Message("card.temperature", temperature=record.temperature)
    if record.task:
        yield record.task
    if record.prompt_type:
        yield Message("card.prompt_type", prompt_type=record.prompt_type)


def _role(role: str) -> Message:
    return Message("card.role.developer" if role == "developer" else "card.role.system")


def _expectations(record: Record) -> Iterator[tuple[Message, str]]:
    if criteria := criteria_of(record.metadata):
        yield Message("card.pane.criteria"), "\n".join("• " * (len(criteria) > 1) + each for each in criteria)
    if record.expected_schema is not None:
        yield Message("card.pane.expected_schema"), _as_text(record.expected_schema)
    elif record.expected_format:
        yield Message("card.pane.expected_format"), record.expected_format


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
