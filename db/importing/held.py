"""Reads what earlier imports hold, to compare a file with it."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import select

from llm_triage.core.record import Record
from llm_triage.core.renames import Renames
from llm_triage.db.database import Connection
from llm_triage.db.project import records
from llm_triage.db.tables import project as tables
from llm_triage.db.tables.project import import_values, imports, labels

_COMPLETE = imports.c.state == "complete"


class PastImport(NamedTuple):
    number: int
    dataset: str
    file: str | None
    records: int
    versions: list[str]
    imported_by: str
    imported_at: datetime
    probe: bool
    readers: int | None
    renames: Renames | None


class Holder(NamedTuple):
    """The stored record that has a key."""

    row: int
    import_id: int


def listing(connection: Connection) -> list[PastImport]:
    """Oldest first."""
    versions = defaultdict(list)
    named = select(import_values.c.import_id, import_values.c.value).where(import_values.c.field == "model_version")
    for import_id, name in connection.execute(named):
        versions[import_id].append(name)
    return [
        PastImport(
            *(row.id, row.dataset, row.file, row.records, sorted(versions[row.id]), row.imported_by, row.heartbeat),
            *(row.probe, row.readers, row.renames and json.loads(row.renames)),
        )
        for row in connection.execute(select(imports).where(_COMPLETE).order_by(imports.c.id))
    ]


def by_key(connection: Connection, keys: Collection[str]) -> dict[str, Holder]:
    """Unfinished imports count too."""
    query = select(labels.c.key, labels.c.record, labels.c.import_id).where(labels.c.key.in_(keys))
    return {key: Holder(row, import_id) for key, row, import_id in connection.execute(query)}


def imports_with_content(connection: Connection, content: str) -> set[int]:
    """The imports that have a record whose key starts with this hash of its fields."""
    return set(
        connection.scalars(select(labels.c.import_id).where(labels.c.key > content, labels.c.key < content + "g"))
    )


def as_imported(connection: Connection, import_ids: Collection[int]) -> Iterator[tuple[Holder, Record]]:
    """In import order, with the names that their files gave."""
    texts = (tables.records.c[name] for name in ("rest", "prompt", "generation", "context"))
    query = select(labels.c.record, labels.c.import_id, *texts).join_from(labels, tables.records)
    query = query.where(labels.c.import_id.in_(import_ids)).order_by(labels.c.record)
    with connection.execute(query.execution_options(yield_per=50)) as found:  # The caller may stop early.
        for row, import_id, *columns in found:
            yield Holder(row, import_id), records.from_columns(*columns)
