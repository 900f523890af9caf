"""Marks that were made elsewhere, such as in a spreadsheet."""

from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from llm_triage.core.errors import InputError
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.core.message import Message, message_of, sentences
from llm_triage.core.modes import Mark, MarkSource, Mode
from llm_triage.db.modes import marks, modes
from llm_triage.formats.mark_rows import read_marks
from llm_triage.workflows.project import Project, Role
from llm_triage.workflows.project.file_rows import records_meant


def import_marks(
    project: Project,
    mode: Mode,
    file: Path | BinaryIO,
    name: str,
    *,
    chosen: Filter = EVERYTHING,
    reviewer: str | None = None,
    encoding: str | None = None,
    tell: Callable[[Message], None] = lambda note: None,
) -> Message:
    """Saves every row or none, and says what it did. An answer that already stands is not saved again.

    `tell` is given a note that names the file's encoding.
    """
    project.require(Role.ADMIN, "import_marks")
    try:
        rows, blank, encodings = read_marks(file, name, reviewer, encoding)
        for note in encodings:
            tell(note)
        with project.database.write() as connection:
            mode = modes.by_id(connection, mode.id)
            meant = records_meant(connection, [row for row, _ in rows], chosen, name)
            last = {(record, row.reviewer): present for record, (row, present) in zip(meant, rows, strict=True)}
            held = marks.firm(connection, mode, meant)
            said = {(each.record, each.reviewer): each.present for each in held if not each.decision}
            new = [
                Mark(record, mode.id, who, present, MarkSource.FILE)
                for (record, who), present in last.items()
                if said.get((record, who)) is not present
            ]
            marks.append(connection, new)
    except InputError as error:
        raise InputError(sentences(message_of(error), Message("mark_file.nothing_saved"))) from None
    others = {
        "import.already_there": len(last) - len(new),
        "review_file.replaced": len(rows) - len(last),
        "mark_file.blank": blank,
    }
    details = [Message(id_, count=number) for id_, number in others.items() if number]
    id_ = "mark_file.imported_with_details" if details else "mark_file.imported"
    return Message(id_, marks=len(new), name=mode.name, details=details)
