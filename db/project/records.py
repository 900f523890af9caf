"""Records in and out of their rows. They are read back with their labels, history and marks."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import exists, func, select

from llm_triage.core.filters import Filter
from llm_triage.core.record import Record
from llm_triage.core.renames import renamed
from llm_triage.core.stored import StoredRecord
from llm_triage.db.bulk import chunks
from llm_triage.db.database import Connection
from llm_triage.db.filtering import Condition, matching, visible
from llm_triage.db.labelling import stored_json
from llm_triage.db.modes import marks, modes
from llm_triage.db.project import images
from llm_triage.db.review import reviews
from llm_triage.db.tables.labelling import pre_labels
from llm_triage.db.tables.project import imports, labels, records
from llm_triage.db.tables.review import reviews as review_table

_decode_record = msgspec.json.Decoder(Record).decode
_encode = msgspec.json.Encoder().encode
_WHOLE = select(
    labels.c.record,
    labels.c.key,
    labels.c.import_id,
    labels.c.probe,
    pre_labels.c.body,
    *(records.c[name] for name in ("rest", "prompt", "generation", "context")),
    # An undone review leaves a record unreviewed, but with a history.
    exists().where(review_table.c.record == labels.c.record),
).select_from(labels.join(records).join(pre_labels))


def rest_of(record: Record) -> str:
    """The column `rest`: everything but the three long texts and the bytes of images."""
    record = images.without_data(record) if images.embedded_in(record) else record
    return _encode(replace(record, prompt=None, generation="", context=None)).decode()


def complete(connection: Connection, row: int, record: Record) -> None:
    """Stores a fuller reading of a record. It must have the same identity, and so the same key and input."""
    first = _decode_record(connection.execute(select(records.c.rest).where(records.c.record == row)).scalar_one())
    record = replace(record, model_version=first.model_version, base_model=first.base_model)  # Not today's names.
    connection.execute(records.update().where(records.c.record == row).values(rest=rest_of(record)))
    images.add(connection, [(row, images.embedded_in(record))])


def stream(connection: Connection, chosen: Filter) -> Iterator[StoredRecord]:
    """In import order, a few hundred in memory at a time."""
    condition, last = matching(connection, chosen), 0
    while batch := where(connection, condition & (labels.c.record > last), limit=500):
        yield from batch
        last = batch[-1].row


def count(connection: Connection, chosen: Filter) -> int:
    return connection.scalar(select(func.count()).select_from(labels).where(matching(connection, chosen))) or 0


def rows_matching(connection: Connection, chosen: Filter) -> Sequence[int]:
    query = select(labels.c.record).where(matching(connection, chosen)).order_by(labels.c.record)
    return connection.scalars(query).all()


def rows_by_key(connection: Connection, keys: Iterable[str]) -> dict[str, int]:
    """An unknown key has no entry. No key holds a NUL, which PostgreSQL would refuse."""
    query = select(labels.c.key, labels.c.record).where(visible(connection))
    possible = (key for key in keys if "\0" not in key)
    found = (connection.execute(query.where(labels.c.key.in_(chunk))) for chunk in chunks(possible))
    return {key: row for result in found for key, row in result}


def by_rows(connection: Connection, rows: Sequence[int], *, findings: bool = True) -> list[StoredRecord]:
    """In the order given, without any that are gone."""
    found = {each.row: each for each in _among(connection, labels.c.record, rows, findings)}
    return [found[row] for row in rows if row in found]


def by_keys(connection: Connection, keys: Sequence[str]) -> list[StoredRecord]:
    """In the order given, without any that are gone."""
    found = {each.key: each for each in _among(connection, labels.c.key, [key for key in keys if "\0" not in key])}
    return [found[key] for key in keys if key in found]


def siblings(connection: Connection, row: int) -> list[StoredRecord]:
    """Every output for this record's prompt, itself and probes included."""
    prompt_hash = connection.scalar(select(labels.c.prompt_hash).where(labels.c.record == row))
    return where(connection, visible(connection) & (labels.c.prompt_hash == prompt_hash))


def keys_by_id(connection: Connection, ids: Collection[str], chosen: Filter) -> list[tuple[str, str, str, str]]:
    """(id, key, version, dataset) of each record with one of the user's ids."""
    columns = select(labels.c.id, labels.c.key, labels.c.model_version, imports.c.dataset)
    query = columns.join(imports, imports.c.id == labels.c.import_id).where(matching(connection, chosen))
    return [(id_, key, version, name) for id_, key, version, name in connection.execute(query) if id_ in ids]


def metadata_columns(connection: Connection, condition: Condition) -> list[str]:
    """In order of first appearance."""
    query = select(records.c.rest).join(labels).where(condition).order_by(labels.c.record)
    names: dict[str, None] = {}
    for rest in connection.scalars(query.execution_options(yield_per=2000)):
        names.update(dict.fromkeys(_decode_record(rest).metadata))
    return list(names)


def where(
    connection: Connection, condition: Condition, limit: int | None = None, *, findings: bool = True
) -> list[StoredRecord]:
    rows = connection.execute(_WHOLE.where(condition).order_by(labels.c.record).limit(limit)).all()
    origins = connection.execute(select(imports).where(imports.c.id.in_({row[2] for row in rows}))).all()
    datasets = {each.id: each.dataset for each in origins}
    renames = {each.id: msgspec.json.decode(each.renames) for each in origins if each.renames}
    histories = reviews.histories(connection, [row[0] for row in rows if row[-1]])
    unpack = stored_json.pre_label if findings else stored_json.pre_label_without_evidence
    marked = marks.named(connection, modes.listing(connection), [row[0] for row in rows])
    found: list[StoredRecord] = []
    for row, key, import_id, probe, body, rest, prompt, generation, context, _ in rows:
        record = from_columns(rest, prompt, generation, context)
        record = renamed(record, renames[import_id]) if import_id in renames else record
        said = (histories.get(row, ()), probe, marked.get(row, ()))
        found.append(StoredRecord(row, key, datasets[import_id], record, unpack(body), *said))
    return found


def from_columns(rest: str, prompt: str | None, generation: str, context: str | None) -> Record:
    return replace(_decode_record(rest), prompt=prompt, generation=generation, context=context)


def _among(connection: Connection, column: Any, values: Sequence[Any], findings: bool = True) -> Iterator[StoredRecord]:
    shown = visible(connection)
    for chunk in chunks(values):
        yield from where(connection, shown & column.in_(chunk), findings=findings)
