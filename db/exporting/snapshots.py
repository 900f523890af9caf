"""Snapshots, written in short transactions and nameless until they are whole."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

import msgspec
from sqlalchemy import func, select

from llm_triage.core.errors import InputError, StorageError
from llm_triage.core.filters import Filter
from llm_triage.core.message import Message
from llm_triage.core.modes import NamedMark
from llm_triage.core.review import Review, Status
from llm_triage.core.snapshot import Snapshot
from llm_triage.core.stored import StoredRecord
from llm_triage.db.bulk import insert_tuples
from llm_triage.db.database import Connection, Database
from llm_triage.db.filtering import Condition, visible
from llm_triage.db.labelling import stored_json
from llm_triage.db.tables.base import now
from llm_triage.db.tables.exporting import snapshot_records, snapshots
from llm_triage.db.tables.project import imports, labels


class _Frozen(msgspec.Struct, array_like=True):
    pre_label: msgspec.Raw
    history: tuple[Review, ...]
    marks: tuple[NamedMark, ...] = ()


_decode = msgspec.json.Decoder(_Frozen).decode


def listing(connection: Connection) -> list[Snapshot]:
    rows = connection.execute(select(snapshots).where(snapshots.c.name.is_not(None)).order_by(snapshots.c.id))
    return [Snapshot(id_, name, msgspec.json.decode(chosen, type=Filter), *rest) for id_, name, chosen, *rest in rows]


def require_none_of(connection: Connection, dataset: str) -> None:
    """A snapshot must export the same for as long as it exists, so its records cannot be deleted."""
    if names := names_holding(
        connection, labels.c.import_id.in_(select(imports.c.id).where(imports.c.dataset == dataset))
    ):
        raise InputError(Message("storage.dataset_in_snapshot", dataset=dataset, snapshots=names))


def names_holding(connection: Connection, records: Condition) -> list[Message]:
    """The names of the snapshots that hold any of these records."""
    held = (
        select(1)
        .select_from(snapshot_records.join(labels))
        .where(snapshot_records.c.snapshot == snapshots.c.id, records)
    )
    query = select(snapshots.c.name).where(snapshots.c.name.is_not(None), held.exists()).order_by(snapshots.c.id)
    return [Message("storage.snapshot_name", name=name) for name in connection.scalars(query)]


def begin(connection: Connection, chosen: Filter, records: int, frozen_by: str) -> int:
    values = {
        "record_filter": msgspec.json.encode(chosen).decode(),
        "records": records,
        "frozen_by": frozen_by,
        "frozen_at": now(),
    }
    return int(connection.execute(snapshots.insert().values(values).returning(snapshots.c.id)).scalar_one())


def prepare(snapshot: int, stored: StoredRecord, chosen: bool, bad_prompt: bool) -> tuple[Any, ...]:
    """Everything that can be worked out before taking the write lock."""
    touched = stored.label.status is not Status.UNREVIEWED
    frozen = (stored.pre_label, stored.history, stored.marks)
    return snapshot, stored.row, chosen, touched, bad_prompt, stored_json.encode(frozen)


def add(connection: Connection, prepared: Sequence[tuple[Any, ...]]) -> None:
    rows = [each[1] for each in prepared]
    if connection.scalar(select(func.count()).select_from(labels).where(labels.c.record.in_(rows))) != len(rows):
        raise StorageError(Message("storage.snapshot_disturbed"))
    insert_tuples(connection, snapshot_records, prepared)


def publish(connection: Connection, snapshot: int, name: str, rows_added: int) -> None:
    own = select(func.count()).select_from(snapshot_records.join(labels)).where(snapshot_records.c.snapshot == snapshot)
    if connection.scalar(own.where(visible(connection))) != rows_added:
        raise StorageError(Message("storage.snapshot_disturbed"))
    connection.execute(snapshots.update().where(snapshots.c.id == snapshot).values(name=name))


def as_frozen(connection: Connection, snapshot: Snapshot, found: Collection[StoredRecord]) -> list[StoredRecord]:
    columns = snapshot_records.c
    wanted = (columns.snapshot == snapshot.id, columns.record.in_([each.row for each in found]))
    frozen = {
        row: _decode(text) for row, text in connection.execute(select(columns.record, columns.labels).where(*wanted))
    }
    return [
        msgspec.structs.replace(
            each,
            pre_label=stored_json.pre_label(bytes(then.pre_label).decode()),
            history=then.history,
            marks=then.marks,
        )
        for each in found
        for then in [frozen[each.row]]
    ]


def nameless(connection: Connection, before: datetime) -> Sequence[int]:
    query = select(snapshots.c.id).where(snapshots.c.name.is_(None), snapshots.c.frozen_at < before)
    return connection.scalars(query).all()


def discard(database: Database, snapshot: int) -> None:
    """It vanishes in one step; its rows are cleared afterwards, a few at a time."""
    this, own = snapshots.c.id == snapshot, snapshot_records.c.snapshot == snapshot
    some = select(snapshot_records.c.record).where(own).limit(5000).correlate(None)
    with database.write() as connection:
        connection.execute(snapshots.update().where(this).values(name=None))
    while True:
        with database.write(durable=False) as connection:
            if not connection.execute(
                snapshot_records.delete().where(own, snapshot_records.c.record.in_(some))
            ).rowcount:
                connection.execute(snapshots.delete().where(this))
                return


def holding(connection: Connection, rows: Sequence[int]) -> set[int]:
    """Those of these records that are in a snapshot."""
    return set(connection.scalars(select(snapshot_records.c.record).where(snapshot_records.c.record.in_(rows))))
