"""Finds the records that the rows of a file of reviews or marks are about."""

from collections import defaultdict
from collections.abc import Sequence

from llm_triage.core.errors import InputError
from llm_triage.core.filters import Filter
from llm_triage.core.message import Message, sentences
from llm_triage.db.database import Connection
from llm_triage.db.project import records
from llm_triage.formats.review_rows import Answered, row_fault


def records_meant(connection: Connection, rows: Sequence[Answered], chosen: Filter, name: str) -> list[int]:
    """The record of each row. `chosen` narrows which records an id can mean."""
    holders: dict[str | None, list[tuple[str, str, str]]] = defaultdict(list)
    if ids := {row.id for row in rows if row.id and not row.key}:
        for id_, key, version, dataset in records.keys_by_id(connection, ids, chosen):
            holders[id_].append((key, version, dataset))
    keys = [row.key or _key_of(row, holders[row.id], name) for row in rows]
    found = records.rows_by_key(connection, keys)
    for row, key in zip(rows, keys, strict=True):
        if key not in found:
            raise InputError(row_fault(name, row.place, Message("review_file.unknown_key", key=key)))
    return [found[key] for key in keys]


def _key_of(row: Answered, holders: Sequence[tuple[str, str, str]], name: str) -> str:
    meant = [
        key
        for key, version, dataset in holders
        if row.model_version in (None, version) and row.dataset in (None, dataset)
    ]
    if len(meant) == 1:
        return meant[0]
    if not meant:
        raise InputError(row_fault(name, row.place, Message("review_file.unknown_id", id=row.id)))
    fault = row_fault(name, row.place, Message("review_file.ambiguous_id", id=row.id, records=len(meant)))
    raise InputError(sentences(fault, Message("review_file.narrow_it")))
