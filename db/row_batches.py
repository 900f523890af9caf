"""Stored records' rows, in batches that can be read into memory whatever the length of the records."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import add

from sqlalchemy import ColumnElement, func, select

from llm_triage.core.batches import BATCH_BYTES, sized_batches
from llm_triage.db.bulk import among, chunks
from llm_triage.db.database import Connection
from llm_triage.db.tables.project import records
from llm_triage.db.text_search import size_in_bytes

_TEXTS = (records.c.rest, records.c.prompt, records.c.generation, records.c.context)


def lengths(connection: Connection, rows: Sequence[int]) -> dict[int, int]:
    """The bytes that each of a few hundred records is stored in. Images do not count: they are read apart."""
    found = connection.execute(select(records.c.record, _size(connection)).where(among(records.c.record, rows)))
    return dict.fromkeys(rows, 0) | {row: length for row, length in found}


def row_batches(connection: Connection, rows: Iterable[int], most: int = 500) -> Iterator[list[int]]:
    """In the order given."""
    for some in chunks(rows, most):
        total = select(func.sum(_size(connection))).where(among(records.c.record, some))
        if (connection.scalar(total) or 0) <= BATCH_BYTES:  # As most are, and one number is quicker to read.
            yield some
        else:
            yield from sized_batches(some, most, lengths(connection, some).__getitem__)


def _size(connection: Connection) -> ColumnElement[int]:
    return reduce(add, (func.coalesce(size_in_bytes(connection, text), 0) for text in _TEXTS))
