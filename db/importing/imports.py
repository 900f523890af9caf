"""Writes an import in short transactions, invisible until it is published whole."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from sqlalchemy import func, select

from llm_triage.core.attempts import Attempt
from llm_triage.core.errors import StorageError
from llm_triage.core.message import Message
from llm_triage.core.record import Record
from llm_triage.core.renames import Renames, renamed, version_of
from llm_triage.db import facets
from llm_triage.db.analysis import summary
from llm_triage.db.bulk import insert_tuples
from llm_triage.db.database import Connection, Database
from llm_triage.db.filtering import as_number, prompt_hash_of, visible
from llm_triage.db.importing import replacing
from llm_triage.db.labelling.prelabels import Packed
from llm_triage.db.project import images, records, state, versions
from llm_triage.db.tables import project as tables
from llm_triage.db.tables.base import escape, now
from llm_triage.db.tables.labelling import assessments, pre_labels
from llm_triage.db.tables.project import import_values, imports, labels

CONTENT_DIGITS = 16  # A key starts with this much of a hash of the record's fields.
READERS = 2  # Raise it in a release that reads some file into other fields than the last one did.


class Unfinished(NamedTuple):
    id: int
    dataset: str
    state: str
    process: str
    heartbeat: datetime


class Pairing(NamedTuple):
    paired: dict[tuple[str, str], int]  # (new version, earlier version) -> new records with a sibling there
    clashing_prompts: int  # Prompt ids that stand for more than one input.


class Writer:
    """One pending import."""

    def __init__(self, connection: Connection, dataset: str, imported_by: str, process: str, probe: bool) -> None:
        values = {"dataset": dataset, "imported_by": imported_by, "process": process, "probe": probe}
        begin = imports.insert().values(state="pending", records=0, heartbeat=now(), **values)
        self.id: int = connection.execute(begin.returning(imports.c.id)).scalar_one()
        self.tasks: set[int] = set()  # Prompts on which tools were called. Their trials differ, as they should.
        self._dataset, self._probe = dataset, probe
        self._builds_on = self._earlier_imports(connection)
        self._values: dict[str, set[Any]] = defaultdict(set)
        self._metadata = facets.Offered()
        self._base_models: dict[str, str] = {}
        self.file: str | None = None
        self.renames: Renames | None = None  # As `imports.renames`.
        self.replaces: dict[int, int] = {}  # From a stored record's row to the row here that is its new reading.

    def prepare(self, key: str, record: Record, label: Packed, attempt: Attempt) -> tuple[Any, ...]:
        """The record's rows for each table, which can be worked out before taking the write lock."""
        named = renamed(record, self.renames) if self.renames else record
        version = version_of(named)
        if named.base_model and named.base_model != version:
            self._base_models.setdefault(version, named.base_model)
        values = self._values
        values["model_version"].add(version)
        values["temperature"].add(record.temperature)
        values["task"].add(record.task)
        values["prompt_type"].add(record.prompt_type)
        pairs = list(facets.pairs(record.metadata))
        self._metadata.add(pairs)
        given = record.input_digest()
        prompt_hash = prompt_hash_of(record.prompt_id or given or key)
        if record.history and any(turn.tool_calls for turn in record.history):
            self.tasks.add(prompt_hash)
        flags = (record.conflict_flag, record.unverifiable_flag)
        narrow = (
            *(self.id, key, prompt_hash, given and as_number(given)),
            *(escape(record.id), escape(version), record.temperature, escape(record.task), escape(record.prompt_type)),
            *(record.safe, record.hit_token_limit, self._probe, *flags, *flags, *label[:7]),
            *(label.pre_category, label.pre_subtype, "unreviewed", None, False),
            *(label.decided_by, attempt.value),
        )
        rest = records.rest_of(record)
        texts = (rest, escape(record.prompt), escape(record.generation), escape(record.context))
        searchable = [(escape(facets.encode(pairs)),)] if pairs else []
        return [narrow], [texts], [(label.rules, label.body)], searchable, label.assessments, images.embedded_in(record)

    def add(self, connection: Connection, prepared: Sequence[tuple[Any, ...]]) -> range:
        self.beat(connection, len(prepared))
        rows = state.claim_rows(connection, len(prepared))
        for part, table in enumerate((labels, tables.records, pre_labels, tables.facets, assessments)):
            values = [(row, *own) for row, each in zip(rows, prepared, strict=True) for own in each[part]]
            insert_tuples(connection, table, values)
        images.add(connection, ((row, each[-1]) for row, each in zip(rows, prepared, strict=True)))
        return rows

    def beat(self, connection: Connection, added: int = 0, becomes: str = "pending") -> None:
        update = imports.update().where(imports.c.id == self.id, imports.c.state == "pending")
        update = update.values(heartbeat=now(), records=imports.c.records + added, state=becomes)
        if not connection.execute(update).rowcount:
            raise StorageError(Message("storage.import_stalled"))
        if self._earlier_imports(connection) != self._builds_on:  # Records left out as already there may be gone.
            raise StorageError(Message("storage.dataset_changed", dataset=self._dataset))

    def _earlier_imports(self, connection: Connection) -> set[int]:
        earlier = (imports.c.dataset == self._dataset, imports.c.id < self.id, imports.c.state != "discarded")
        return set(connection.scalars(select(imports.c.id).where(*earlier)))

    def publish(self, database: Database, check: Callable[[Connection], None]) -> None:
        """`check` is called in the transaction that makes the import visible, and may raise to prevent it."""

        def change(world: summary.World) -> summary.World:
            return summary.World(world.imports | {self.id}, {**self._base_models, **world.base_models})

        with summary.restructuring(database, change) as connection:
            check(connection)
            self.beat(connection, becomes="complete")
            known = versions.base_models(connection)
            bases = {version: base for version, base in self._base_models.items() if version not in known}
            for version, base in bases.items():
                versions.set_base_model(connection, version, base)
            origin = {"file": self.file, "readers": READERS, "base_models": json.dumps(bases)}
            renames = None if self.renames is None else json.dumps(self.renames)
            connection.execute(imports.update().where(imports.c.id == self.id).values(renames=renames, **origin))
            offered = [(field, value) for field, values in self._values.items() for value in values - {None}]
            offered += self._metadata.rows()
            rows = [{"import_id": self.id, "field": field, "value": str(value)} for field, value in offered]
            connection.execute(import_values.insert(), rows)
            replacing.replace(connection, self.replaces)


def unfinished(connection: Connection) -> list[Unfinished]:
    query = select(*(imports.c[name] for name in Unfinished._fields)).where(imports.c.state != "complete")
    return [Unfinished(*row) for row in connection.execute(query)]


def discard(database: Database, import_id: int) -> None:
    """Clears away an import that is not visible. It can be interrupted and run again."""
    hidden = (imports.c.id == import_id) & (imports.c.state != "complete")
    some = select(labels.c.record).where(labels.c.import_id == import_id).limit(500)
    while True:
        with database.write(durable=False) as connection:
            if not connection.execute(imports.update().where(hidden).values(state="discarded")).rowcount:
                return
            if not connection.execute(labels.delete().where(labels.c.record.in_(some))).rowcount:
                connection.execute(imports.delete().where(hidden))
                images.delete_unused(connection)
                return


def pairing(connection: Connection, import_id: int, tasks: Collection[int]) -> Pairing:
    new = labels.alias("new")
    touched = labels.c.prompt_hash.in_(select(new.c.prompt_hash).where(new.c.import_id == import_id))
    query = select(labels.c.prompt_hash, labels.c.import_id, labels.c.model_version, labels.c.input)
    query = query.where(touched, visible(connection), ~labels.c.probe).order_by(labels.c.prompt_hash)
    paired: Counter[tuple[str, str]] = Counter()
    clashes = 0
    for prompt_hash, group in groupby(connection.execute(query.execution_options(yield_per=2000)), itemgetter(0)):
        if len(rows := list(group)) == 1:
            continue
        clashes += prompt_hash not in tasks and len({row[3] for row in rows} - {None}) > 1
        earlier = {row[2] for row in rows if row[1] != import_id}
        for version, count in Counter(row[2] for row in rows if row[1] == import_id).items() if earlier else ():
            paired.update({(version, other): count for other in earlier - {version}})
    named = (
        select(import_values.c.value).join(imports).where(import_values.c.field == "model_version", ~imports.c.probe)
    )
    for version in connection.scalars(named.where(imports.c.id == import_id)).all():
        for other in connection.scalars(named.where(imports.c.id != import_id, imports.c.state == "complete")):
            if other != version:
                paired[version, other] += 0
    return Pairing(dict(paired), clashes)


def repeats_elsewhere(connection: Connection, import_id: int, dataset: str) -> dict[str, int]:
    """For each other dataset, how many of this import's records it holds too."""
    others = select(imports.c.id).where(imports.c.dataset != dataset, imports.c.state == "complete")
    if connection.scalar(others.limit(1)) is None:
        return {}
    content = func.substr(labels.c.key, 1, CONTENT_DIGITS)
    twin = labels.alias("twin")
    same_content = (twin.c.key > content) & (twin.c.key < content.concat("g"))
    # Adding zero keeps SQLite on the index of keys.
    twins_import = select(twin.c.import_id).where(same_content, (twin.c.import_id + 0).in_(others)).limit(1)
    found = select(twins_import.scalar_subquery().label("import_id")).where(labels.c.import_id == import_id).subquery()
    query = select(imports.c.dataset, func.count()).join(found, found.c.import_id == imports.c.id)
    return {name: count for name, count in connection.execute(query.group_by(imports.c.dataset))}
