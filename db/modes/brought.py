"""Stores the marks that the rows of an imported export bring, and the modes that they name."""

from collections.abc import Sequence

from llm_triage.core.modes import BroughtMark, Mark, MarkSource, Mode
from llm_triage.core.review import Review
from llm_triage.db.database import Connection
from llm_triage.db.modes import marks, modes


def store_marks(connection: Connection, new: Sequence[tuple[int, Review]]) -> list[tuple[int, Review]]:
    """Returns the rest, which are reviews. A mark that the record's history already holds is not added again."""
    brought = [(row, each.mark) for row, each in new if isinstance(each, BroughtMark)]
    meant: dict[str, Mode] = {}
    for _, mark in brought:
        if mark.mode not in meant:
            found = modes.find(connection, mark.mode)
            meant[mark.mode] = found or modes.add(connection, mark.mode, mark.definition, mark.category)
    held = marks.of_records(connection, list(meant.values()), {row for row, _ in brought})
    seen = {(*place, each.reviewer, each.present, each.decision) for place, own in held.items() for each in own}
    fresh = [
        Mark(row, mode, each.reviewer, each.present, MarkSource.FILE, each.decision, created_at=each.created_at)
        for row, each in brought
        if each.source is not MarkSource.VERDICT  # Its review is in the row too.
        if (row, mode := meant[each.mode].id, each.reviewer, each.present, each.decision) not in seen
    ]
    marks.append(connection, fresh)
    return [(row, each) for row, each in new if not isinstance(each, BroughtMark)]
