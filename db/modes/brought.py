"""Stores the marks that the rows of an imported export bring, and the modes that they name."""

from collections.abc import Sequence

from msgspec.structs import replace

from llm_triage.core.modes import Mark, MarkSource, Mode, NamedMark
from llm_triage.db.bulk import chunks
from llm_triage.db.database import Connection
from llm_triage.db.filtering import visible_rows
from llm_triage.db.modes import marks, modes


def store_marks(connection: Connection, new: Sequence[tuple[int, NamedMark]]) -> None:
    """Leaves out a mark that the record's history already holds, and those of records that are gone."""
    there = {row for some in chunks({row for row, _ in new}) for row in visible_rows(connection, some)}
    brought = [(row, mark) for row, mark in new if row in there]
    meant = {name: _mode_of(connection, mark) for name, mark in {mark.mode: mark for _, mark in brought}.items()}
    held = marks.of_records(connection, list(meant.values()), {row for row, _ in brought})
    seen = {(*place, each.reviewer, each.present, each.decision) for place, own in held.items() for each in own}
    fresh = [
        Mark(row, mode, each.reviewer, each.present, MarkSource.FILE, each.decision, created_at=each.created_at)
        for row, each in brought
        if each.source is not MarkSource.VERDICT  # Its review is in the row too.
        if (row, mode := meant[each.mode].id, each.reviewer, each.present, each.decision) not in seen
    ]
    marks.append(connection, fresh)


def _mode_of(connection: Connection, mark: NamedMark) -> Mode:
    if (mode := modes.find(connection, mark.mode)) is None:
        return modes.add(connection, mark.mode, mark.definition, mark.category)
    if mark.definition and not mode.definition:  # A verdict's subtype made it, and had no definition to give.
        modes.save(connection, mode := replace(mode, definition=mark.definition, category=mark.category))
    return mode
