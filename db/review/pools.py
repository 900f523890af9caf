"""The records that may be reserved for one reviewer: those of a queue, or those of a filter."""

from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import ColumnElement, FromClause, Select, func, literal, select, true

from llm_triage.core.filters import Filter
from llm_triage.core.queue import Queue
from llm_triage.core.review import Status
from llm_triage.core.taxonomy import FAILURES
from llm_triage.db.database import Connection
from llm_triage.db.filtering import TOUCHED, UNREVIEWED, Condition, matching, visible
from llm_triage.db.review import queues
from llm_triage.db.tables.project import labels
from llm_triage.db.tables.review import queue_items

_ANYONE = 1_000_000


@dataclass(frozen=True)
class Pool:
    """The parts of a query for those records."""

    source: FromClause
    position: ColumnElement[int]  # The order in which records are reserved; above zero.
    members: Condition
    open: Condition  # The reviewer still has it to do.
    most_holders: ColumnElement[int]  # How many people may reserve it at once.
    closed: Condition | None  # The opposite of `open`, in a form that is quick to count. None if answers close nothing.
    stages: tuple[Condition, ...] = (true(),)  # Each member meets one. All of a stage come before the next.

    def select(self, *columns: Any) -> Select[Any]:
        return select(*columns).select_from(self.source).where(self.members)

    def in_stages(self) -> list["Pool"]:
        return [replace(self, members=self.members & stage) for stage in self.stages]

    def count(self, connection: Connection, condition: Condition) -> int:
        return int(connection.execute(self.select(func.count()).where(condition)).scalar_one())


def of_queue(connection: Connection, queue: Queue, reviewer: str, *, deferred: bool = False) -> Pool:
    """With `deferred`, the records that the reviewer deferred; otherwise the rest."""
    members = (queue_items.c.queue == queue.id) & visible(connection)
    needed, own_deferral = queues.reviewers_needed(queue), queues.deferred_by(queue, reviewer)
    unanswered = (needed > 0) & ~queues.answered_by(queue, reviewer)
    if deferred:
        return Pool(queues.ITEMS, queue_items.c.position, members & own_deferral, unanswered, needed, None)
    is_open = unanswered & ~own_deferral
    return Pool(queues.ITEMS, queue_items.c.position, members, is_open, needed, queues.started_items(queue) & ~is_open)


def of_filter(connection: Connection, chosen: Filter, hidden: Condition) -> Pool:
    """The unreviewed records, unless the filter names statuses or keys. Anyone may reserve one asked for by key."""
    members = matching(connection, chosen) & ~hidden
    if not is_of_unreviewed(chosen):
        return Pool(labels, labels.c.record, members, true(), literal(_ANYONE if chosen.key else 1), None)
    return Pool(labels, labels.c.record, members, UNREVIEWED, literal(1), TOUCHED)


def is_of_unreviewed(chosen: Filter) -> bool:
    return not chosen.key and set(chosen.status) <= {Status.UNREVIEWED}


def failures_first(pool: Pool, strong: float, withheld: Condition) -> Pool:
    """Pre-labelled failures with a confidence under `strong`, the other failures, then the rest.

    Each stage is read in the order of an index, so nothing is sorted. A withheld record is among the rest, or its
    place would tell its pre-label.
    """
    failing, unsure = labels.c.pre_category.in_(FAILURES) & ~withheld, labels.c.confidence < strong
    return replace(pool, stages=(failing & unsure, failing & ~unsure, ~failing))
