"""Stored records' rows, in batches that can be read into memory whatever the length of the records."""

from collections.abc import Iterable, Iterator

from sqlalchemy import func, select

from llm_triage.core.batches import sized_batches
from llm_triage.db.bulk import chunks
from llm_triage.db.database import Connection
from llm_triage.db.tables.project import records

_TEXTS = (records.c.rest, records.c.prompt, records.c.generation, records.c.context)
_LENGTHS = select(records.c.record, *(func.coalesce(func.length(text), 0) for text in _TEXTS))


def row_batches(connection: Connection, rows: Iterable[int], most: int = 500) -> Iterator[list[int]]:
    """In the order given. The bytes of images do not count, since a record is read without them."""
    for some in chunks(rows, most):
        found = connection.execute(_LENGTHS.where(records.c.record.in_(some)))
        sizes = dict.fromkeys(some, 0) | {row: sum(lengths) for row, *lengths in found}
        yield from sized_batches(some, most, sizes.__getitem__)
