"""Stored records' rows, in batches that can be read into memory whatever the length of the records."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import add

from sqlalchemy import func, select

from llm_triage.core.batches import sized_batches
from llm_triage.db.bulk import among, chunks
from llm_triage.db.database import Connection
from llm_triage.db.tables.project import records

_TEXTS = (records.c.rest, records.c.prompt, records.c.generation, records.c.context)
_LENGTHS = select(records.c.record, reduce(add, (func.coalesce(func.length(text), 0) for text in _TEXTS)))


def lengths(connection: Connection, rows: Sequence[int]) -> dict[int, int]:
    """The characters that each of a few hundred records is stored in. Images do not count: they are read apart."""
    found = connection.execute(_LENGTHS.where(among(records.c.record, rows)))
    return dict.fromkeys(rows, 0) | {row: length for row, length in found}


def row_batches(connection: Connection, rows: Iterable[int], most: int = 500) -> Iterator[list[int]]:
    """In the order given."""
    for some in chunks(rows, most):
        yield from sized_batches(some, most, lengths(connection, some).__getitem__)
