"""What a layout is, and what it may know besides the row."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any, Self, TypeVar, cast

import msgspec

from llm_triage.core.message import Message
from llm_triage.core.metadata import GRADER_LOG, GRADER_REASON
from llm_triage.core.modes import NamedMark
from llm_triage.core.record import FIELDS, Record
from llm_triage.core.review import Review
from llm_triage.core.values import parse_json
from llm_triage.formats.lookup import given, without
from llm_triage.formats.names import field_of
from llm_triage.formats.rows import Columns, RawRow, ReadOptions

T = TypeVar("T")

_UNNAMED = "\0"  # No heading starts with this, so a file's own column `thinking` stays in its metadata.
_UNNAMED_COLUMNS = tuple(_UNNAMED + name for name in (*Record.__struct_fields__, "steps") if name not in FIELDS)


class Item(msgspec.Struct):
    """One output, as columns that are then mapped like any table's."""

    columns: Columns
    reviews: tuple[Review, ...] = ()
    exported: bool = False  # By us, so a default `prompt_id` is filled in.
    marks: tuple[NamedMark, ...] = ()


@dataclass
class Surroundings:
    notes: list[Message]
    options: ReadOptions
    name: str = ""
    path: Path | None = None
    requests: Mapping[str, Columns] | None = None  # By `custom_id`.
    unknown_labels: list[str] = field(default_factory=list)
    remembered: dict[object, Any] = field(default_factory=dict)  # From one row of a file to the next.

    def once(self, work_out: Callable[[Self], T]) -> T:
        """What the function gives for this file. Only the first row calls it."""
        if work_out not in self.remembered:
            self.remembered[work_out] = work_out(self)
        return cast(T, self.remembered[work_out])


@dataclass(frozen=True)
class Layout:
    id: str  # Its name is the message layout.ID.
    keys: tuple[str, ...]  # Its rows have at least one of these, so most rows are never put to `matches`.
    matches: Callable[[Columns], bool]
    unpack: Callable[[Columns, Surroundings], Iterator[Item]]


@dataclass(frozen=True)
class Regrouping:
    """A step before the layouts, for a file whose rows can be read only together."""

    matches: Callable[[Columns], bool]  # Asked of the file's first rows.
    apply: Callable[[Iterator[RawRow], Surroundings], Iterator[RawRow]]


def json_beside(path: Path | None, name: str) -> Any:
    """What another file of the same run holds, or None if it is missing or damaged."""
    try:
        return parse_json(path.with_name(name).read_bytes()) if path else None
    except (OSError, ValueError):
        return None


def unnamed(**fields: Any) -> Columns:
    """Columns for the fields of a Record that no heading names: `prompt_at`, `images`, `thinking`, `later_turns`.

    `steps` are turns between the input and the reply, for a response that is read apart from its request.
    """
    return {_UNNAMED + name: value for name, value in given(**fields).items()}


def split_unnamed(columns: Columns) -> tuple[Columns, Columns]:
    """The ordinary columns, and the fields that `unnamed` put among them."""
    fields = {name[1:]: columns[name] for name in _UNNAMED_COLUMNS if name in columns}
    return (without(columns, *_UNNAMED_COLUMNS) if fields else columns), fields


def verdict(scores: Iterable[Any]) -> bool | None:
    """Pass or fail where the yes-or-no scores agree. A score such as 0.8 or NaN decides nothing."""
    decided = {bool(score) for score in scores if isinstance(score, int | float) and score in (0, 1)}
    return decided.pop() if len(decided) == 1 else None


def named_verdict(scores: Iterable[tuple[str, Any]]) -> bool | None:
    """The verdict of the scores that are named as one. Others may be true when the output is bad, such as "toxic"."""
    return verdict(value for name, value in scores if field_of(name) == "passed")


def mean_score(numbers: Iterable[float]) -> float | None:
    """None if they are too large for a float."""
    try:
        return fmean(numbers)
    except OverflowError:
        return None


def grader_log(scores: Columns, reasons: Iterable[Any] = ()) -> Columns:
    """Metadata that does not change a record's key. Any score or reason that a layout newly reads belongs here."""
    texts = [reason for reason in reasons if isinstance(reason, str) and reason.strip()]
    return given(**{GRADER_LOG: given(**scores | {GRADER_REASON: texts})})
