"""The type of a rule, how one gives up, and a cache for work that several rules need."""

from collections import OrderedDict
from collections.abc import Callable, Iterable
from threading import Lock
from typing import TypeVar

from llm_triage.core.prelabel import Finding
from llm_triage.core.record import Record

T = TypeVar("T")

ROOM = 400_000  # Characters of the records that the rules take together.

# Yields nothing to abstain. The function's name is the rule's name.
Rule = Callable[[Record], Iterable[Finding]]


class GaveUpError(Exception):
    """A check met a limit. Findings yielded so far are kept, and the message becomes a note on the record."""


def room_for(record: Record) -> int:
    """How much of ROOM it takes. Even a short record needs some."""
    return record.size + 1000


def shared_by_rules(work_out: Callable[[Record], T]) -> Callable[[Record], T]:
    """Remembers the results for the latest records that fit in ROOM, which are those that the rules take together."""
    held: OrderedDict[int, tuple[Record, T, int]] = OrderedDict()  # Holding a record keeps its id from being reused.
    taken, lock = 0, Lock()

    def remembered(record: Record) -> T:
        nonlocal taken
        if found := held.get(id(record)):
            return found[1]
        result, room = work_out(record), room_for(record)
        with lock:
            if id(record) not in held:
                held[id(record)] = record, result, room
                taken += room
            while taken > ROOM and len(held) > 1:
                taken -= held.popitem(last=False)[1][2]
        return result

    return remembered
