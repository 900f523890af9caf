"""A file of marks: one row for each reviewer's answer to whether a record has a mode."""

from typing import NamedTuple

from llm_triage.core.errors import InputError
from llm_triage.core.message import Message
from llm_triage.formats.review_rows import Answered, answered, flag, named_rows, row_fault
from llm_triage.formats.rows import FileOrStream


class MarkFile(NamedTuple):
    rows: list[tuple[Answered, bool]]
    blank: int  # Further rows, with nothing in `present`: nobody has looked at those yet.
    encodings: list[Message]


def read_marks(source: FileOrStream, name: str, reviewer: str | None, encoding: str | None) -> MarkFile:
    rows, blank = [], 0
    encodings: list[Message] = []
    for place, cells in named_rows(source, name, encoding, encodings):
        try:
            if (present := flag(cells, "present")) is None:
                blank += 1
            else:
                rows.append((answered(place, cells, reviewer), present))
        except InputError as error:
            raise InputError(row_fault(name, place, error)) from None
    if not rows:
        raise InputError(Message("mark_file.no_marks", name=name))
    return MarkFile(rows, blank, encodings)
