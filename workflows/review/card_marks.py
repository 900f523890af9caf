"""Failure modes on the review card: the marks that it shows, and those that it and the finder send."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Literal

import msgspec

from llm_triage.core.errors import InputError, NotFoundError
from llm_triage.core.folding import folded
from llm_triage.core.message import message_of
from llm_triage.core.modes import MarkSource
from llm_triage.core.taxonomy import Category
from llm_triage.db.modes import modes
from llm_triage.workflows.modes import managing, marking
from llm_triage.workflows.project import Project, Role


class MarkEntry(msgspec.Struct, frozen=True):
    """A mark from the outbox. The card names its mode, which may not exist yet."""

    kind: Literal["mark"]
    key: str
    mode: str
    present: bool | None  # None takes the reviewer's marks back.
    create_under: Category | None = None
    mode_id: int | None = None  # From the finder: its question holds for this mode only, whatever has the name now.
    source: Literal["card", "search", "audit"] = "card"


class CardMark(msgspec.Struct, frozen=True):
    mode: str
    reviewer: str
    present: bool | None
    decision: bool


def save(project: Project, entries: Mapping[int, MarkEntry]) -> dict[int, str]:
    """Returns why any were refused, by position.

    Only the last entry for a record and a mode is saved, and only if it is a change. So sending again adds nothing.
    """
    project.require(Role.REVIEWER, "mark_a_mode")
    last = {(entry.key, entry.mode_id or folded(entry.mode)): position for position, entry in entries.items()}
    refused = {}
    for position, entry in entries.items():
        try:
            if entry.create_under:
                _create(project, entry.mode, entry.create_under)
            if position in last.values():
                _mark(project, entry)
        except (InputError, NotFoundError) as error:
            refused[position] = message_of(error)
    return refused


def shown(project: Project, rows: Collection[int], blind: Collection[int]) -> dict[int, list[CardMark]]:
    """By row. A blind card has only the reviewer's own marks, without any that would tell their earlier verdict."""
    return {
        row: [
            CardMark(each.mode.name, mark.reviewer, mark.present, mark.decision)
            for each in marked
            for mark in each.marks
            if row not in blind or (mark.reviewer == project.actor.name and mark.source is not MarkSource.VERDICT)
        ]
        for row, marked in marking.of_records(project, rows).items()
    }


def former_names(project: Project) -> dict[str, int]:
    """The id of the mode that each earlier name means now, for drafts that still hold such a name."""
    with project.database.read() as connection:
        return modes.former_names(connection)


def _create(project: Project, name: str, category: Category) -> None:
    with project.database.write() as connection:
        if not modes.find(connection, name):
            managing.add_within(project, connection, name, "", category)


def _mark(project: Project, entry: MarkEntry) -> None:
    with project.database.read() as connection:
        mode = modes.by_id(connection, entry.mode_id) if entry.mode_id else modes.named(connection, entry.mode)
    if entry.present is not None:
        return marking.mark(project, mode, {entry.key: entry.present}, MarkSource(entry.source))
    with suppress(NotFoundError):  # Raised when none is left. Each undo uncovers the mark before it.
        while True:
            marking.undo(project, mode, entry.key)
