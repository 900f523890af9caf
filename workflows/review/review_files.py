"""Reviews that were made elsewhere, such as in a spreadsheet."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import BinaryIO

from msgspec.structs import replace

from llm_triage.core.errors import InputError
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.core.message import Message, message_of, sentences
from llm_triage.core.review import Review, ReviewKind, Verdict, standing
from llm_triage.core.stored import StoredRecord
from llm_triage.core.taxonomy import CATEGORY_OF
from llm_triage.db.database import Connection
from llm_triage.db.modes.subtypes import with_current_names
from llm_triage.db.project import records
from llm_triage.db.review import reviews
from llm_triage.formats.review_rows import Answered, preview_reviews, read_reviews
from llm_triage.workflows.project import Project, Role
from llm_triage.workflows.project.file_rows import records_meant
from llm_triage.workflows.review.reviewing import make_review

__all__ = ["import_reviews", "preview_reviews"]


def import_reviews(
    project: Project,
    file: Path | BinaryIO,
    name: str,
    *,
    chosen: Filter = EVERYTHING,
    reviewer: str | None = None,
    label_map: Mapping[str, str] | None = None,
    encoding: str | None = None,
    tell: Callable[[Message], None] = lambda note: None,
) -> Message:
    """Saves every row or none, and says what it did. A verdict that already stands is not saved again.

    `tell` is given a note that names the file's encoding.
    """
    project.require(Role.ADMIN, "import_reviews")
    try:
        rows, blank, encodings = read_reviews(file, name, reviewer, label_map or {}, encoding)
        for note in encodings:
            tell(note)
        with project.database.read() as connection:
            meant = records_meant(connection, [row for row, _ in rows], chosen, name)
        last = {(record, row.reviewer): (row, verdict) for record, (row, verdict) in zip(meant, rows, strict=True)}
        saved = _save(project, name, last)
    except InputError as error:
        raise InputError(sentences(message_of(error), Message("review_file.nothing_saved"))) from None
    others = {
        "import.already_there": len(last) - saved,
        "review_file.replaced": len(rows) - len(last),
        "review_file.blank": blank,
    }
    details = [Message(id_, count=number) for id_, number in others.items() if number]
    return Message(
        "review_file.imported_with_details" if details else "review_file.imported", reviews=saved, details=details
    )


def _save(project: Project, name: str, last: Mapping[tuple[int, str], tuple[Answered, Verdict]]) -> int:
    given = defaultdict(list)
    for (record, _), answer in last.items():
        given[record].append(answer)

    def choose(connection: Connection, wanted: Sequence[int]) -> list[tuple[int, Review]]:
        stored = {each.row: each for each in records.by_rows(connection, wanted)}
        if len(stored) < len(wanted):
            raise InputError(Message("review.record_gone"))
        made = [(row, _review_of(name, *answer, stored[row])) for row in wanted for answer in given[row]]
        return [(row, each) for row, each in with_current_names(connection, made) if not _stands(each, stored[row])]

    return reviews.append_many(project.database, given, choose)


def _review_of(name: str, row: Answered, verdict: Verdict, stored: StoredRecord) -> Review:
    try:
        return make_review(row.reviewer, stored, _as_meant(verdict, stored), "import")
    except InputError as error:
        raise InputError(Message("row.fault_in_file", name=name, place=row.place, cause=error)) from None


def _as_meant(verdict: Verdict, stored: StoredRecord) -> Verdict:
    """Someone who changes the category in a row of `sample` or `export` leaves the old category's subtype beside it."""
    exported = verdict.subtype in (stored.pre_label.subtype, stored.label.subtype)
    if exported and CATEGORY_OF.get(verdict.subtype or "", verdict.category) != verdict.category:
        return replace(verdict, subtype=None)
    return verdict


def _stands(review: Review, stored: StoredRecord) -> bool:
    same = (review.reviewer, ReviewKind.VERDICT, review.verdict)
    given = (each for each in standing(stored.history) if each.source != "bulk")  # An audit counts no bulk review.
    return any((each.reviewer, each.kind, each.verdict) == same for each in given)
