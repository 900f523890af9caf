"""Batches that end early when their items are long, so that memory does not depend on the length of records."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import msgspec

T = TypeVar("T")

BATCH_BYTES = 1_000_000


def bytes_of(value: object) -> int:
    """About how much a record, or anything else that can be stored, takes. Images and metadata count too."""
    return len(msgspec.json.encode(value, enc_hook=str))


def sized_batches(
    items: Iterable[T], most: int, size_of: Callable[[T], int] = bytes_of, limit: int = BATCH_BYTES
) -> Iterator[list[T]]:
    """Up to `most` items at a time, whose sizes add up to at most `limit`. A larger item comes alone.

    >>> list(sized_batches(["a", "b", "c", "long text", "d"], 2, len, limit=5))
    [['a', 'b'], ['c'], ['long text'], ['d']]
    """
    batch: list[T] = []
    total = 0
    for item in items:
        size = size_of(item)
        if batch and total + size > limit:
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += size
        if len(batch) == most:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
