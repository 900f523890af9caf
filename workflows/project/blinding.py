"""Hides a record's labels from a reviewer whom a blind queue may yet ask about it.

Every workflow that returns records passes them through `shown` or `without_withheld`.
"""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from llm_triage.core.account import Role
from llm_triage.core.errors import NotAllowedError
from llm_triage.core.filters import Filter
from llm_triage.core.message import Message
from llm_triage.core.queue import Queue
from llm_triage.core.stored import ShownRecord, StoredRecord, WithheldRecord
from llm_triage.db.database import Connection
from llm_triage.db.filtering import NOTHING, Condition, revealed_by
from llm_triage.db.review import queues
from llm_triage.workflows.project.access import Project


def shown(project: Project, connection: Connection, stored: Sequence[StoredRecord]) -> list[ShownRecord]:
    """The same records, as this person may see them."""
    hidden = withheld_rows(project, connection, [each.row for each in stored])
    return [_withheld(each) if each.row in hidden else each for each in stored]


def without_withheld(project: Project, connection: Connection, stored: Sequence[StoredRecord]) -> list[StoredRecord]:
    """For records that were chosen by their labels, where listing one would tell its label."""
    return [each for each in shown(project, connection, stored) if isinstance(each, StoredRecord)]


def withheld_rows(project: Project, connection: Connection, rows: Collection[int]) -> set[int]:
    return queues.awaiting_blind(connection, project.actor.name, rows) if _is_blinded(project) else set()


def given_away(project: Project, connection: Connection, chosen: Filter) -> Condition:
    """The withheld records that a list must leave out, since matching the filter would tell what is hidden."""
    if not _is_blinded(project):
        return NOTHING
    return revealed_by(connection, chosen) & queues.is_awaiting_blind(connection, project.actor.name)


def audience(project: Project) -> tuple[str, list[int]] | None:
    """At one revision, people with the same audience are shown the same, and so may share cached results."""
    if not _is_blinded(project):
        return None
    with project.database.read() as connection:
        blind = [queue.id for queue in queues.listing(connection) if queue.blind]
    return (project.actor.name, blind) if blind else None


def require_none_withheld(project: Project) -> None:
    """For a file, which cannot leave labels out and still be right."""
    if queue := unfinished_queue(project):
        raise NotAllowedError(Message("blinding.no_downloads", queue=queue.title))


def unfinished_queue(project: Project) -> Queue | None:
    """A blind queue that withholds a record from this person."""
    if not _is_blinded(project):
        return None
    with project.database.read() as connection:
        return queues.first_awaiting_blind(connection, project.actor.name)


def _withheld(stored: StoredRecord) -> WithheldRecord:
    # A grader's verdict, its reason and the flags would give the answer away too.
    record = replace(stored.record, passed=None, conflict_flag=False, unverifiable_flag=False, metadata={})
    return WithheldRecord(stored.row, stored.key, stored.dataset, record, stored.probe)


def _is_blinded(project: Project) -> bool:
    """A viewer answers nothing, and an admin must see everything to decide."""
    return project.actor.role is Role.REVIEWER
