"""Chooses a reviewer's next records and reserves them (a "deal"), so that two people never do the same work."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import accumulate, product
from typing import NamedTuple

import msgspec

from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.core.queue import Queue
from llm_triage.core.review import Status
from llm_triage.core.taxonomy import FAILURES
from llm_triage.db.database import Connection
from llm_triage.db.project.records import rows_by_key
from llm_triage.db.review import pools, queues, reservations
from llm_triage.db.review.pools import Pool
from llm_triage.db.review.reservations import PoolItem
from llm_triage.db.tables.base import now
from llm_triage.workflows.project import Project, Role, blinding, records
from llm_triage.workflows.review.assurance import STRONG

LEASE = timedelta(minutes=2)  # An open card renews it every few seconds.
LARGEST_DEAL = 500_000  # Characters. Long episodes come a few at a time, or reading them would hold up the keys.
_STAGE = 2**48  # A position counts on from one stage of a pool to the next. JavaScript is exact up to 2**53.
_NEVER_PASSED_ON = 3  # A reviewer's next few records, which may be answered while the request is on its way.


class Stream(msgspec.Struct, frozen=True):
    """The queue or filter that someone is reviewing. With a queue, only the filter's status "deferred" counts."""

    chosen: Filter = EVERYTHING
    queue: Queue | None = None

    @property
    def failures_first(self) -> bool:
        """A queue has an order of its own, and records that are looked at again come in import order."""
        return self.queue is None and pools.is_of_unreviewed(self.chosen)


class Deal(NamedTuple):
    """What changed in a reviewer's reserved records."""

    rows: list[int]  # Newly reserved, in order.
    withdrawn: list[str]  # Keys that were held, and are now someone else's or done.
    after: int  # Where the next deal starts looking.
    exhausted: bool  # Fewer were found than wanted.


class Count(msgspec.Struct, frozen=True):
    """How many of a stream's records the reviewer could still answer, whoever has reserved them now."""

    left: int
    total: int


def deal(project: Project, stream: Stream, tab: str, held: Sequence[str], want: int, after: int = 0) -> Deal:
    """Renews `held` (the next to be answered first), frees the tab's other records, and reserves up to `want` more."""
    project.require(Role.REVIEWER, "review")
    reviewer = project.actor.name
    with project.database.read() as connection:
        rows = rows_by_key(connection, held)
        own = [rows[key] for key in held if key in rows]
        pool = _pool(project, connection, stream)
        found = _upcoming(project, connection, stream, pool, own, want, after) if want else []
        exhausted = len(found) < want
        if len(fitting := _fitting(connection, found)) < len(found):
            found, exhausted = fitting, False
    with project.database.write(durable=False) as connection:
        until = now() + LEASE
        # Someone may have taken or answered a record since the search.
        available = reservations.available(connection, pool, reviewer, [*own, *(item.row for item in found)])
        own = [row for row in own if row in available]
        new = [item for item in found if item.row in available]
        spare = own[max(_NEVER_PASSED_ON, len(own) // 2) :]
        requests = reservations.requests_to(connection, reviewer) if spare else {}
        passed_on = {row: requests[row] for row in spare if row in requests}
        kept = {*own, *(item.row for item in new)} - passed_on.keys()
        reservations.keep_only(connection, reviewer, tab, list(kept), until)
        reservations.reserve(connection, passed_on, "", until)
        if want and not kept:
            reservations.ask_for(connection, pool, reviewer)
    return Deal(
        [item.row for item in new],
        [key for key in held if rows.get(key) not in kept],
        max([after, *(item.position for item in new)]),
        exhausted,
    )


def count(project: Project, stream: Stream, reserved: int, after: int) -> Count:
    with project.database.read() as connection:
        if not stream.queue and stream.chosen.status == (Status.UNREVIEWED,):
            stream = Stream(msgspec.structs.replace(stream.chosen, status=()))  # Or the total would shrink.
        pool = _pool(project, connection, stream)
        if pool.closed is None:
            left = reserved + pool.count(connection, pool.open & (pool.position > after))
            return Count(left, max(left, pool.count(connection, pool.members)))
        done = pool.count(connection, pool.closed)
        if stream.queue:
            total = queues.size(connection, stream.queue)
        elif blinding.unfinished_queue(project):
            total = pool.count(connection, pool.members)
        else:
            total = records.count(project, stream.chosen)  # Quicker, but it counts withheld records too.
    return Count(max(total - done, 0), total)


def how_many_fit(sizes: Sequence[int]) -> int:
    """How many of the first make a deal, with the one that reaches LARGEST_DEAL."""
    return sum(before < LARGEST_DEAL for before in [0, *accumulate(sizes)][:-1])


def _fitting(connection: Connection, found: list[PoolItem]) -> list[PoolItem]:
    sizes = reservations.sizes(connection, [item.row for item in found]) if found else {}
    return found[: how_many_fit([sizes[item.row] for item in found])]


def _pool(project: Project, connection: Connection, stream: Stream) -> Pool:
    if stream.queue:
        deferred = Status.DEFERRED in stream.chosen.status
        return pools.of_queue(connection, stream.queue, project.actor.name, deferred=deferred)
    return pools.of_filter(connection, stream.chosen, blinding.given_away(project, connection, stream.chosen))


def _upcoming(
    project: Project, connection: Connection, stream: Stream, pool: Pool, own: Sequence[int], want: int, after: int
) -> list[PoolItem]:
    reviewer = project.actor.name
    if stream.failures_first:
        withheld = blinding.given_away(project, connection, Filter(category=tuple(FAILURES)))
        pool = pools.failures_first(pool, STRONG, withheld)
    if pool.closed is None:
        starts = [after]  # Answered records stay in the pool: it is gone through once.
    elif stream.queue:
        starts = [0]  # What someone abandoned comes first, so that the queue is done in its order.
    else:
        starts = [after, 0] if after else [0]  # A rare filter may be a long search: go back only at the end.
    found: list[PoolItem] = []
    for start, (number, stage) in product(starts, enumerate(pool.in_stages())):
        if len(found) < want and number >= start // _STAGE:
            offset, besides = number * _STAGE, [*own, *(item.row for item in found)]
            items = reservations.upcoming(
                connection, stage, reviewer, after=max(start - offset, 0), besides=besides, limit=want - len(found)
            )
            found += [item._replace(position=item.position + offset) for item in items]
    return found
