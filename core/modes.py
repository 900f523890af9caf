"""A team's own failure modes, and how people's marks say which records have them."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from enum import StrEnum
from typing import TypeVar

import msgspec

from llm_triage.core.review import Review, ReviewKind, standing
from llm_triage.core.taxonomy import FAILURES, Category


class Mode(msgspec.Struct, frozen=True):
    """A kind of failure that a team has named. A record can have several."""

    id: int
    name: str
    definition: str
    category: Category


class MarkSource(StrEnum):
    """How a mark was got. Only those of an audit are a random sample."""

    CARD = "card"
    PAGE = "page"  # The Record page.
    SEARCH = "search"
    FILE = "file"
    SUGGESTION = "suggestion"  # An example of a suggested mode that someone accepted.
    AUDIT = "audit"
    VERDICT = "verdict"  # Never stored: a verdict whose subtype is the mode.


class Mark(msgspec.Struct, frozen=True):
    """One person's answer to whether a record has a mode. Marks are only added."""

    record: int  # The record's row.
    mode: int  # The mode's id.
    reviewer: str
    present: bool | None  # None for an undo.
    source: MarkSource
    decision: bool = False  # An admin's answer, which counts whatever reviewers said.
    undoes: int | None = None  # The id of the mark that an undo takes back.
    id: int | None = None
    created_at: datetime | None = None

    def undone_by(self, reviewer: str) -> "Mark":
        return Mark(self.record, self.mode, reviewer, None, self.source, undoes=self.id)


class NamedMark(msgspec.Struct, frozen=True, omit_defaults=True):
    """A mark as an export or a snapshot holds it: with its mode written out."""

    mode: str
    category: Category
    reviewer: str
    present: bool
    source: MarkSource
    definition: str = ""
    decision: bool = False
    created_at: datetime | None = None


_Mark = TypeVar("_Mark", Mark, NamedMark)


def marks_in_verdicts(record: int, history: Sequence[Review], modes: Iterable[Mode]) -> list[Mark]:
    """A mark for each verdict that counts and has a mode as its subtype. After a decision, only that counts."""
    ids, reviews = {mode.name: mode.id for mode in modes}, standing(history)
    decisions = [each for each in reviews if each.kind is ReviewKind.DECISION]
    return [
        Mark(record, mode, each.reviewer, True, MarkSource.VERDICT, bool(decisions), created_at=each.created_at)
        for each in decisions or [each for each in reviews if each.kind is ReviewKind.VERDICT]
        if each.verdict and each.verdict.category in FAILURES and (mode := ids.get(each.verdict.subtype or ""))
    ]


def not_undone(history: Sequence[Mark]) -> list[Mark]:
    undone = {mark.undoes for mark in history if mark.undoes}
    return [mark for mark in history if mark.present is not None and mark.id not in undone]


def counting(history: Sequence[Mark]) -> list[Mark]:
    """Of one record's marks for one mode, oldest first: each reviewer's last, and the last decision."""
    return list({None if mark.decision else mark.reviewer: mark for mark in not_undone(history)}.values())


def is_present(history: Sequence[Mark]) -> bool | None:
    """The decision, else the reviewers' answer if they agree, else None."""
    return _answer(counting(history))


def modes_present(marks: Sequence[NamedMark]) -> list[str]:
    """The names of the modes that one record has."""
    names = dict.fromkeys(mark.mode for mark in marks)
    return [name for name in names if _answer([mark for mark in marks if mark.mode == name])]


def deciding(marks: Sequence[_Mark]) -> Sequence[_Mark]:
    """Of the marks that count: the decision, else all of them."""
    return [mark for mark in marks if mark.decision] or marks


def _answer(marks: Sequence[_Mark]) -> bool | None:
    answers = {mark.present for mark in deciding(marks)}
    return answers.pop() if len(answers) == 1 else None
