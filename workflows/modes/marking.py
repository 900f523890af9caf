"""Saves and reads people's marks: whether a record has a mode."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import NamedTuple

from llm_triage.core.errors import NotFoundError
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.core.message import Message
from llm_triage.core.modes import Mark, MarkSource, Mode, counting, is_present, not_undone
from llm_triage.db.database import Connection
from llm_triage.db.filtering import matching
from llm_triage.db.modes import marks, modes
from llm_triage.db.project import records
from llm_triage.workflows.project import Project, Role, blinding


class MarkedMode(NamedTuple):
    """What people say about one mode on one record."""

    mode: Mode
    present: bool | None  # None while reviewers differ.
    marks: list[Mark]  # Each reviewer's last, and the last decision.


class MarkCounts(NamedTuple):
    """How many records people have marked for one mode."""

    mode: Mode
    present: int
    absent: int
    disputed: int


def mark(
    project: Project, mode: Mode, answers: Mapping[str, bool], source: MarkSource, *, decision: bool = False
) -> None:
    """Saves this person's answers: whether the mode is present, by record key."""
    project.require(Role.REVIEWER, "mark_a_mode")
    with project.database.write() as connection:
        mark_within(project, connection, mode, answers, source, decision=decision)


def mark_within(
    project: Project,
    connection: Connection,
    mode: Mode,
    answers: Mapping[str, bool],
    source: MarkSource,
    *,
    decision: bool = False,
) -> None:
    """`mark`, for a workflow that has more to do in the same transaction. An answer sent twice is saved once."""
    project.require(Role.REVIEWER, "mark_a_mode")
    if decision:
        project.require(Role.ADMIN, "decide_a_dispute")
    mode, name, rows = modes.by_id(connection, mode.id), project.actor.name, _rows(connection, answers)
    held = marks.firm(connection, mode, rows.values())
    said = {Mark(each.record, each.mode, each.reviewer, each.present, each.source, each.decision) for each in held}
    new = (Mark(rows[key], mode.id, name, present, source, decision) for key, present in answers.items())
    marks.append(connection, [each for each in new if each not in said])


def undo(project: Project, mode: Mode, key: str, mark_id: int | None = None) -> None:
    """Takes back one's own last mark of the record, or the one with this id. An admin may take back anyone's."""
    project.require(Role.REVIEWER, "mark_a_mode")
    with project.database.write() as connection:
        row = _rows(connection, [key])[key]
        live = not_undone(marks.of_records(connection, [mode], [row]).get((row, mode.id), []))
        for each in reversed(live):
            if each.id and (each.id == mark_id if mark_id else each.reviewer == project.actor.name):
                if each.reviewer != project.actor.name:
                    project.require(Role.ADMIN, "undo_someone_elses_mark")
                return marks.append(connection, [each.undone_by(project.actor.name)])
    raise NotFoundError(Message("mark.nothing_to_undo"))


def standing_marks(project: Project, mode: Mode, chosen: Filter = EVERYTHING) -> dict[int, bool]:
    """Whether each marked record has the mode, by row: an admin's decision, else the reviewers' answer if they agree.

    A verdict whose subtype is the mode counts as present.
    """
    return {row: each.present for row, each in marked(project, mode, chosen).items() if each.present is not None}


def marked(project: Project, mode: Mode, chosen: Filter = EVERYTHING) -> dict[int, MarkedMode]:
    """`standing_marks`, with who marked each record and how, and with the records on which reviewers differ."""
    with project.database.read() as connection:
        found = _matching(project, connection, [modes.by_id(connection, mode.id)], chosen)
    return {row: own[0] for row, own in sorted(found.items())}


def counts(project: Project, chosen: Filter = EVERYTHING) -> list[MarkCounts]:
    """For every mode, in order of name. People choose which records to mark, so these give no rate."""
    with project.database.read() as connection:
        known = modes.listing(connection)
        found = _matching(project, connection, known, chosen)
    answers = Counter((each.mode.id, each.present) for own in found.values() for each in own)
    return [MarkCounts(mode, *(answers[mode.id, answer] for answer in (True, False, None))) for mode in known]


def of_records(project: Project, rows: Collection[int]) -> dict[int, list[MarkedMode]]:
    """The modes that people have marked on each record, by row. A record with no marks has no entry."""
    with project.database.read() as connection:
        known = modes.listing(connection)
        return _shown(project, connection, known, marks.of_records(connection, known, rows))


def _matching(
    project: Project, connection: Connection, known: list[Mode], chosen: Filter
) -> dict[int, list[MarkedMode]]:
    among = matching(connection, chosen) & ~blinding.given_away(project, connection, chosen)
    return _shown(project, connection, known, marks.histories(connection, known, among))


def _shown(
    project: Project, connection: Connection, known: list[Mode], histories: marks.Histories
) -> dict[int, list[MarkedMode]]:
    """Of a record that a blind queue withholds, a reviewer sees only their own marks."""
    withheld = blinding.withheld_rows(project, connection, {row for row, _ in histories})
    places = {mode.id: place for place, mode in enumerate(known)}
    found: dict[int, list[MarkedMode]] = {}
    for row, mode in sorted(histories, key=lambda pair: places[pair[1]]):
        live = not_undone(histories[row, mode])
        if shown := counting([each for each in live if row not in withheld or each.reviewer == project.actor.name]):
            found.setdefault(row, []).append(MarkedMode(known[places[mode]], is_present(shown), shown))
    return found


def _rows(connection: Connection, keys: Collection[str]) -> dict[str, int]:
    rows = records.rows_by_key(connection, keys)
    if len(rows) < len(keys):
        raise NotFoundError(Message("review.record_gone"))
    return rows
