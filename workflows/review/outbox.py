"""Saves the answers that wait in a browser's outbox: verdicts, marks, and answers to pairs."""

from collections.abc import Callable, Mapping
from typing import Any

import msgspec

from llm_triage.core.errors import NotAllowedError, TriageError
from llm_triage.core.message import Message, message_of
from llm_triage.workflows.project import Project
from llm_triage.workflows.review import card_marks, pairs, reviewing


class OutboxRequest(msgspec.Struct, frozen=True, kw_only=True):
    client: str = ""
    number: int = 0
    entries: list[dict[str, Any]] = []  # Each is read by itself, so that a bad one spoils no other.


class Receipt(msgspec.Struct, frozen=True):
    """Tells the browser that one of its entries was saved or refused."""

    client: Any
    sequence: Any
    reason: str | None = None  # Why it was refused.


class OutboxReply(msgspec.Struct):
    client: str
    number: int
    saved: list[Receipt] = []
    refused: list[Receipt] = []
    problem: str | None = None  # Entries without a receipt stay in the outbox, and are sent again.
    not_allowed: bool = False  # The problem is the person's role, so waiting will not end it.

    def report(self, error: TriageError) -> None:
        self.problem, self.not_allowed = message_of(error), isinstance(error, NotAllowedError)


def save(project: Project, request: OutboxRequest) -> OutboxReply:
    """An entry that is sent again is saved once."""
    reply = OutboxReply(request.client, request.number)
    reasons: dict[int, str] = {}
    by_type: dict[type, dict[int, Any]] = {each: {} for each in _SAVERS}
    for position, entry in enumerate(request.entries):
        kind = entry.get("kind")
        type_ = card_marks.MarkEntry if kind == "mark" else pairs.PairEntry if kind == "pair" else reviewing.Submission
        try:
            by_type[type_][position] = msgspec.convert(entry, type_)
        except msgspec.ValidationError as error:
            reasons[position] = Message("review.unreadable", cause=error)
    try:
        for each, saver in _SAVERS.items():
            reasons |= saver(project, by_type[each]) if by_type[each] else {}
    except TriageError as error:
        reply.report(error)
        return reply
    for position, entry in enumerate(request.entries):
        receipt = Receipt(entry.get("client"), entry.get("sequence"), reasons.get(position))
        (reply.refused if receipt.reason else reply.saved).append(receipt)
    return reply


def _save_reviews(project: Project, entries: Mapping[int, reviewing.Submission]) -> dict[int, str]:
    positions = list(entries)
    return {positions[index]: reason for index, reason in reviewing.submit(project, list(entries.values())).items()}


# Each returns why any entries were refused, by position. Marks come first: one may create a verdict's subtype.
_SAVERS: dict[type, Callable[[Project, Any], dict[int, str]]] = {
    card_marks.MarkEntry: card_marks.save,
    pairs.PairEntry: pairs.save,
    reviewing.Submission: _save_reviews,
}
