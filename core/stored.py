"""A record as a project holds it: with its key, its labels and its history."""

from functools import cache
from typing import Any

import msgspec

from llm_triage.core.modes import NamedMark, modes_present
from llm_triage.core.prelabel import PreLabel
from llm_triage.core.record import Record
from llm_triage.core.review import ANSWERED, Review, Status, Verdict, resolve, standing, unseen_subtype
from llm_triage.core.taxonomy import OUTCOME_OF, Category, Refusal
from llm_triage.core.turns import bare_turns


class Label(msgspec.Struct, frozen=True):
    """A record's current label."""

    category: Category
    subtype: str | None
    status: Status
    conflict_flag: bool
    unverifiable_flag: bool
    verdict: Verdict | None = None  # What people settled on, if they did.

    @property
    def bad_item(self) -> bool:
        return self.verdict is not None and self.verdict.bad_item


def current_label(
    category: Category, subtype: str | None, flags: tuple[bool, bool], history: tuple[Review, ...]
) -> Label:
    """Lays a record's reviews over its pre-label and its own conflict and unverifiable flags."""
    status, verdict = resolve(history) if history else (Status.UNREVIEWED, None)
    if verdict is None:
        return Label(category, subtype, status, *flags)
    conflict = flags[0] if verdict.conflict_flag is None else verdict.conflict_flag
    unverifiable = flags[1] if verdict.unverifiable_flag is None else verdict.unverifiable_flag
    return Label(verdict.category, verdict.subtype or unseen_subtype(history), status, conflict, unverifiable, verdict)


class StoredRecord(msgspec.Struct, frozen=True):
    row: int  # Its place in import order, and the id that other tables refer to.
    key: str
    dataset: str
    record: Record
    pre_label: PreLabel
    history: tuple[Review, ...] = ()
    probe: bool = False
    marks: tuple[NamedMark, ...] = ()  # Those that count.

    @property
    def label(self) -> Label:
        flags = (self.record.conflict_flag, self.record.unverifiable_flag)
        return current_label(self.pre_label.category, self.pre_label.subtype, flags, self.history)

    def to_row(self) -> dict[str, Any]:
        """The record as `export` writes it."""
        record, pre_label = self.record, self.pre_label
        row = record_columns(record)
        row["key"], row["dataset"] = self.key, self.dataset
        flags = (record.conflict_flag, record.unverifiable_flag)
        columns = _label_columns if self.history else _unreviewed_columns
        row.update(columns(pre_label.category, pre_label.subtype, pre_label.refusal, flags, self.history))
        row["pre_label_notes"] = list(map(str, pre_label.notes))
        row["reviews"] = msgspec.json.decode(msgspec.json.encode(standing(self.history))) if self.history else []
        row["modes"] = modes_present(self.marks) if self.marks else []
        row["mode_marks"] = msgspec.json.decode(msgspec.json.encode(self.marks)) if self.marks else []
        return row


class WithheldRecord(msgspec.Struct, frozen=True):
    """A record without its labels and history, for someone who is yet to answer it in a blind queue."""

    row: int
    key: str
    dataset: str
    record: Record
    probe: bool = False


ShownRecord = StoredRecord | WithheldRecord


def record_columns(record: Record) -> dict[str, Any]:
    """The part of an exported row that was imported."""
    row = msgspec.structs.asdict(record)
    del row["prompt_at"], row["images"], row["thinking"], row["later_turns"]  # They are all in `turns`.
    row["history"] = bare_turns(record.history, images=False) if record.history else []
    row["tools"] = [tool.to_dict() for tool in record.tools]
    row["tool_calls"] = [call.bare() for call in record.tool_calls]
    row["turns"] = [turn.to_dict() for turn in record.turns]
    if record.history and record.prompt_position() is None:
        row["turns"][len(record.history)]["place_unknown"] = True
    row["prompt_id"] = record.prompt_id or record.input_digest()
    return row


def _label_columns(
    proposed: Category, subtype: str | None, refusal: Refusal, given: tuple[bool, bool], history: tuple[Review, ...]
) -> dict[str, Any]:
    label = current_label(proposed, subtype, given, history)
    verdict, changed = label.verdict, (label.conflict_flag, label.unverifiable_flag) != given
    if verdict:  # Only what people said, which is also what a snapshot exported when it was frozen.
        subtype = verdict.subtype
    return {
        "conflict_flag": label.conflict_flag,
        "unverifiable_flag": label.unverifiable_flag,
        "category": label.category.value,
        "subtype": subtype and str(subtype),
        "outcome": OUTCOME_OF[label.category].value,
        "pre_label": proposed.value,
        "refusal": refusal.value,
        "reviewed": label.status in ANSWERED,
        "disputed": label.status is Status.DISPUTED,
        "bad_item": label.bad_item,
        "cause": verdict and verdict.cause and verdict.cause.value,
        "note": verdict and verdict.note,
        "correction": verdict and verdict.correction,
        "failed_turn": verdict and verdict.failed_turn,
        "original_flags": {"conflict_flag": given[0], "unverifiable_flag": given[1]} if changed else None,
    }


_unreviewed_columns = cache(_label_columns)  # Most records are unreviewed, and those differ in few ways.
