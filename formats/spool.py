"""Rows that are needed again later. Long ones wait on disk, so that memory does not depend on their length."""

import pickle
from collections.abc import Iterable, Iterator
from functools import cached_property
from tempfile import TemporaryFile
from typing import IO, Generic, NamedTuple, TypeVar
from weakref import finalize

T = TypeVar("T")

IN_MEMORY_BYTES = 2_000_000


class _OnDisk(NamedTuple):
    offset: int


class Spool(Generic[T]):
    """It can be read any number of times, in the order in which it was filled."""

    def __init__(self, items: Iterable[T] = ()) -> None:
        self._items: list[T | _OnDisk] = []
        self._bytes = 0
        for item in items:
            self.append(item)

    def append(self, item: T) -> None:
        try:
            pickled = pickle.dumps(item)
        except RecursionError:  # It is reported in its turn, as nested too deeply.
            self._items.append(item)
            return
        self._bytes += len(pickled)
        if self._bytes <= IN_MEMORY_BYTES:
            self._items.append(item)
        else:
            self._items.append(_OnDisk(self._file.seek(0, 2)))
            self._file.write(pickled)

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[T]:
        for item in self._items:
            if isinstance(item, _OnDisk):
                self._file.seek(item.offset)
                yield pickle.load(self._file)
            else:
                yield item

    @cached_property
    def _file(self) -> IO[bytes]:
        file = TemporaryFile()  # noqa: SIM115
        finalize(self, file.close)
        return file
