"""Appends marks, and reads them together with the verdicts that have a mode as their subtype."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import msgspec
from sqlalchemy import ColumnElement, select

from llm_triage.core.modes import Mark, MarkSource, Mode, NamedMark, counting, is_present, marks_in_verdicts, not_undone
from llm_triage.db.bulk import chunks
from llm_triage.db.database import Connection
from llm_triage.db.project import state
from llm_triage.db.review import history
from llm_triage.db.tables.base import now
from llm_triage.db.tables.modes import marks
from llm_triage.db.tables.project import labels
from llm_triage.db.tables.review import reviews

Histories = dict[tuple[int, int], list[Mark]]  # By record and mode, oldest first.
_IN_DOUBT = "marks_in_doubt"


def append(connection: Connection, new: Sequence[Mark]) -> None:
    for chunk in chunks(new):
        rows = [msgspec.structs.asdict(mark) | {"created_at": mark.created_at or now()} for mark in chunk]
        connection.execute(marks.insert(), [{name: row[name] for name in row if name != "id"} for row in rows])
    if new:
        state.touch(connection)


def of_records(connection: Connection, modes: Sequence[Mode], rows: Collection[int]) -> Histories:
    found: Histories = {}
    for chunk in chunks(rows if modes else ()):
        found |= histories(connection, modes, labels.c.record.in_(chunk))
    return found


def named(connection: Connection, modes: Sequence[Mode], rows: Collection[int]) -> dict[int, tuple[NamedMark, ...]]:
    """The marks that count, by record, in the order of `modes`."""
    found: dict[int, tuple[NamedMark, ...]] = defaultdict(tuple)
    places = {mode.id: place for place, mode in enumerate(modes)}
    for (row, id_), own in sorted(of_records(connection, modes, rows).items(), key=lambda pair: places[pair[0][1]]):
        mode = modes[places[id_]]
        for mark in counting(own):
            said = (mark.reviewer, bool(mark.present), mark.source)
            found[row] += (NamedMark(mode.name, mode.category, *said, mode.definition, mark.decision, mark.created_at),)
    return dict(found)


def standing(connection: Connection, mode: Mode, among: ColumnElement[bool]) -> dict[int, bool]:
    """Whether each marked record has the mode, by row. One on which reviewers differ is left out."""
    answers = {row: is_present(own) for (row, _), own in sorted(histories(connection, [mode], among).items())}
    return {row: present for row, present in answers.items() if present is not None}


def histories(connection: Connection, modes: Sequence[Mode], among: ColumnElement[bool]) -> Histories:
    """`among` is a condition on the labels table."""
    found: Histories = defaultdict(list)
    if not modes:
        return {}
    query = select(marks).join(labels).where(marks.c.mode.in_([mode.id for mode in modes]), among)
    for row in connection.execute(query.order_by(marks.c.id)):
        found[row.record, row.mode].append(Mark(**{**row._asdict(), "source": MarkSource(row.source)}))
    _drop_replaced(found, in_doubt(connection))
    mentions = history.may_have_subtype(modes[0].name if len(modes) == 1 else None)
    naming = select(reviews.c.record).join(labels).where(mentions, among).correlate(None)
    reviewed = defaultdict(list)
    for record, review in history.where(connection, reviews.c.record.in_(naming)):
        reviewed[record].append(review)
    for record, own in reviewed.items():
        for mark in marks_in_verdicts(record, own, modes):
            found[record, mark.mode].append(mark)
            found[record, mark.mode].sort(key=lambda each: each.created_at or now())
    return dict(found)


def move(connection: Connection, old: Mode, new: Mode) -> None:
    connection.execute(marks.update().where(marks.c.mode == old.id).values(mode=new.id))


def in_doubt(connection: Connection) -> set[int]:
    """The ids of marks that answer for only one of two modes that were since merged."""
    return set(state.setting(connection, _IN_DOUBT, []))


def put_in_doubt(connection: Connection, ids: Collection[int]) -> None:
    state.set_setting(connection, _IN_DOUBT, sorted(in_doubt(connection).union(ids)))


def firm(connection: Connection, mode: Mode, rows: Collection[int]) -> list[Mark]:
    """These records' marks that count and are not in doubt."""
    doubted = in_doubt(connection)
    held = (mark for own in of_records(connection, [mode], rows).values() for mark in counting(own))
    return [mark for mark in held if mark.id not in doubted]


def _drop_replaced(found: Histories, doubted: Collection[int]) -> None:
    """An answer for the merged mode replaces those in doubt, whoever gave them."""
    for own in found.values() if doubted else ():
        if any(mark.id not in doubted for mark in not_undone(own)):
            own[:] = [mark for mark in own if mark.id not in doubted]
