"""Named snapshots: the records that a filter matched, with their labels of that moment."""

from contextlib import suppress
from datetime import timedelta
from itertools import chain

from llm_triage.core.errors import InputError, StorageError
from llm_triage.core.filter_text import filter_text
from llm_triage.core.filters import Filter
from llm_triage.core.message import Message
from llm_triage.core.progress import Progress, silent
from llm_triage.core.snapshot import Snapshot
from llm_triage.db.bulk import chunks
from llm_triage.db.database import Connection
from llm_triage.db.exporting import snapshots
from llm_triage.db.exporting.selection import Selection
from llm_triage.db.project import state
from llm_triage.db.tables.base import now
from llm_triage.workflows.project import Project, Role
from llm_triage.workflows.project.catalogue import require_known

HEADINGS = ("snapshot", "records", "filter", "frozen", "by")
LONGEST_NAME = 80
_ABANDONED_AFTER = timedelta(days=1)


def listing(project: Project) -> list[Snapshot]:
    with project.database.read() as connection:
        return snapshots.listing(connection)


def cells(snapshot: Snapshot) -> tuple[str, ...]:
    """As text, under `HEADINGS`."""
    when = f"{snapshot.frozen_at:%Y-%m-%d %H:%M} UTC"
    return snapshot.name, f"{snapshot.records:,}", filter_text(snapshot.record_filter), when, snapshot.frozen_by


def find(connection: Connection, name: str) -> Snapshot:
    known = {each.name: each for each in snapshots.listing(connection)}
    require_known("snapshot", [name], list(known))
    return known[name]


def freeze(project: Project, name: str, chosen: Filter, progress: Progress = silent) -> Snapshot:
    """Saves the filter's records and labels as they are at one moment, even while others are reviewing."""
    project.require(Role.REVIEWER, "freeze_a_snapshot")
    name, database = name.strip(), project.database
    if not (0 < len(name) <= LONGEST_NAME and " ".join(name.split()).isprintable()):
        raise InputError(Message("snapshot.name_length", longest=LONGEST_NAME))
    with database.read() as moment:
        _require_unused(moment, name)
        for abandoned in snapshots.nameless(moment, before=now() - _ABANDONED_AFTER):
            snapshots.discard(database, abandoned)
        selection = Selection(moment, chosen)
        if not (records := len(selection.rows())):
            raise InputError(Message("snapshot.no_match"))
        with database.write(durable=False) as connection:
            snapshot = snapshots.begin(connection, chosen, records, project.actor.name)
        try:
            added = _copy_labels(project, selection, snapshot, progress)
            with database.write() as connection:
                _require_unused(connection, name)
                snapshots.publish(connection, snapshot, name, added)
                state.touch(connection)  # A deleted snapshot of this name may still be cached.
                return find(connection, name)
        except BaseException:
            with suppress(StorageError):  # A later snapshot clears it.
                snapshots.discard(database, snapshot)
            raise


def delete(project: Project, name: str) -> None:
    project.require(Role.ADMIN, "delete_a_snapshot")
    with project.database.read() as connection:
        snapshot = find(connection, name)
    snapshots.discard(project.database, snapshot.id)


def _copy_labels(project: Project, selection: Selection, snapshot: int, progress: Progress) -> int:
    rows, partners, bad = selection.rows(), set(selection.partner_rows()), selection.bad_prompt_rows()
    done = 0
    for batch in chunks(selection.read(chain(rows, sorted(partners)))):
        progress(done / (len(rows) + len(partners)), Message("count.record", count=done))
        prepared = [snapshots.prepare(snapshot, each, each.row not in partners, each.row in bad) for each in batch]
        with project.database.write(durable=False) as connection:
            snapshots.add(connection, prepared)
        done += len(batch)
    return done


def _require_unused(connection: Connection, name: str) -> None:
    if any(each.name == name for each in snapshots.listing(connection)):
        raise InputError(Message("snapshot.name_taken", name=name))
