"""What reading takes and what it yields."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import msgspec

from llm_triage.core.errors import InputError
from llm_triage.core.message import Message, message_of
from llm_triage.core.modes import NamedMark
from llm_triage.core.record import Record
from llm_triage.core.review import Review
from llm_triage.core.values import plain

FileOrStream = Path | BinaryIO
Columns = dict[str, Any]
Text = TypeVar("Text", bound=str)


class Unit(StrEnum):
    """What one record is, in a file of traces."""

    TRACE = "trace"
    CALL = "call"


@dataclass(frozen=True)
class ReadOptions:
    mapping: Mapping[str, str] = field(default_factory=dict)  # Field to column or dotted path; "" maps nothing.
    fixed: Mapping[str, Any] = field(default_factory=dict)
    requests: FileOrStream | None = None  # A batch's request file, which has the prompts.
    label_map: Mapping[str, str] = field(default_factory=dict)  # Their label to our category or subtype.
    encoding: str | None = None  # Of the file and its requests. None guesses it.
    samples: bool = False  # An output that is a list of texts is a record for each.
    skip_uneven_rows: bool = False  # Those of a text table with fewer or more cells than its header.
    unit: Unit | None = None  # None is a trace, or for Langfuse a model call.


class Place(msgspec.Struct, frozen=True):
    """Where a row is in its file. Making a message for every row would slow reading down."""

    id: str  # Of its message.
    number: int
    within: str | int = ""  # The sheet, list, line or sample that `number` counts in.
    file: str = ""  # Only where several files are read.

    @property
    def message(self) -> Message:
        place = Message(self.id, number=self.number, within=self.within)
        return Message("place.in_file", name=self.file, place=place) if self.file else place


class Row(msgspec.Struct, frozen=True):
    record: Record
    at: Place | None = None
    reviews: tuple[Review, ...] = ()
    marks: tuple[NamedMark, ...] = ()

    @property
    def place(self) -> Message | None:
        return self.at.message if self.at else None


class BadRow(msgspec.Struct, frozen=True):
    place: Message
    cause: str  # A message, unless it is a library's own words.
    is_skipped: bool = False  # The options ask to leave it out, so it stops nothing.

    @property
    def fault(self) -> Message:
        return Message("row.fault", place=self.place, cause=self.cause)

    def as_error(self) -> InputError:
        """For when reading cannot go on without this row."""
        return InputError(Message("file.stopped_at", place=self.place, cause=self.cause))


class MappingError(InputError):
    """Someone has to say which column is which."""

    def __init__(self, message: Message, columns: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.message, self.columns = message, list(columns)


RawRow = tuple[Place, Columns | BadRow]


def bad(place: Place, cause: str) -> RawRow:
    return place, BadRow(place.message, cause)


def object_row(place: Place, value: Any) -> RawRow:
    """A JSON value as a row. Only an object can be one."""
    return (place, value) if isinstance(value, dict) else bad(place, Message("row.not_an_object"))


def typed_row(number: int, names: Iterable[str], cells: Iterable[Any]) -> RawRow:
    """A row of a DataFrame or a Parquet file, with its cells as values that JSON can hold."""
    place = Place("place.row", number)
    try:
        return place, plain(dict(zip(names, cells, strict=True)), -1, keep_spelling=True)
    except InputError as error:
        return bad(place, message_of(error))


def note(notes: list[Text], text: Text) -> None:
    """Adds a note unless it is there already, or the list is full."""
    if len(notes) < (100 if is_doubt(text) else 50) and text not in notes:
        notes.append(text)


def is_doubt(text: str) -> bool:
    """Whether a note warns that the file may have been misread."""
    return isinstance(text, Message) and text.id.startswith("doubt.")
