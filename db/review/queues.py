"""Stores queues. What is done is read from the reviews each time, so an undo anywhere reopens a record."""

from collections.abc import Collection, Sequence
from statistics import median
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Row, Select, case, false, func, or_, select, true

from llm_triage.core.filters import Filter
from llm_triage.core.queue import Ordering, Queue, QueueProgress
from llm_triage.core.review import ReviewKind, Status
from llm_triage.db.bulk import chunks, insert_tuples
from llm_triage.db.database import Connection
from llm_triage.db.filtering import UNDONE, Condition, followed_by_an_answer, matching
from llm_triage.db.tables.base import now
from llm_triage.db.tables.project import labels
from llm_triage.db.tables.review import queue_items, queues, reviews

ITEMS = queue_items.join(labels)
_PACE_OVER = 200


def add(connection: Connection, queue: Queue, rows: Sequence[int]) -> Queue:
    """Leaves out any record that has been deleted since it was chosen."""
    values = {**msgspec.structs.asdict(queue), "created_at": now()}
    del values["id"]
    stored = _queue(connection.execute(queues.insert().values(values).returning(queues)).one())
    present: set[int] = set()
    for chunk in chunks(rows):
        present.update(connection.scalars(select(labels.c.record).where(labels.c.record.in_(chunk))))
    items = [(stored.id, position, row) for position, row in enumerate(rows, 1) if row in present]
    insert_tuples(connection, queue_items, items)
    return stored


def listing(connection: Connection) -> list[Queue]:
    return [_queue(row) for row in connection.execute(select(queues).order_by(queues.c.id))]


def delete(connection: Connection, queue: Queue) -> None:
    connection.execute(queues.delete().where(queues.c.id == queue.id))


def candidates(connection: Connection, chosen: Filter, hidden: Condition) -> Sequence[Any]:
    """Each record's `record`, `model_version`, `category` and `confidence`, in import order."""
    columns = select(labels.c.record, labels.c.model_version, labels.c.category, labels.c.confidence)
    return connection.execute(columns.where(matching(connection, chosen), ~hidden).order_by(labels.c.record)).all()


def progress(connection: Connection, queue: Queue, reviewer: str) -> QueueProgress:
    still_deferred = deferred_by(queue, reviewer) & ~answered_by(queue, reviewer)
    query = select(reviewers_needed(queue), still_deferred).select_from(ITEMS)
    started = connection.execute(query.where(started_items(queue))).all()
    records = size(connection, queue)
    timed = select(reviews.c.seconds).where(reviews.c.queue_id == queue.id, reviews.c.seconds.is_not(None))
    seconds = connection.scalars(timed.order_by(reviews.c.id.desc()).limit(_PACE_OVER)).all()
    return QueueProgress(
        records=records,
        finished=sum(left <= 0 for left, _ in started),
        reviews_left=(records - len(started)) * queue.reviewers + sum(max(left, 0) for left, _ in started),
        deferred=sum(bool(deferred) for left, deferred in started if left > 0),
        seconds_each=median(seconds) if seconds else None,
    )


def size(connection: Connection, queue: Queue) -> int:
    return connection.scalar(select(func.count()).where(queue_items.c.queue == queue.id)) or 0


def started_items(queue: Queue) -> Condition:
    """The queue's records that have any review. All the others are unfinished."""
    return (queue_items.c.queue == queue.id) & select(1).where(reviews.c.record == queue_items.c.record).exists()


def reviewers_needed(queue: Queue) -> ColumnElement[int]:
    """How many more people the record needs."""
    answered = _answers(queue, func.count(reviews.c.reviewer.distinct())).scalar_subquery()
    left = queue.reviewers - answered
    decided = labels.c.status == Status.DECIDED
    if queue.afresh:  # A decision finishes it only as the answer to a question that was asked in this queue.
        asked = _not_undone(1).where(reviews.c.kind == ReviewKind.DEFERRAL, _made_in(queue))
        decided &= asked.where(followed_by_an_answer(or_own_verdict=False)).exists()
    return case((decided, 0), else_=left)


def answered_by(queue: Queue, reviewer: str) -> Condition:
    return _answers(queue, 1).where(reviews.c.reviewer == reviewer).exists()


def deferred_by(queue: Queue, reviewer: str) -> Condition:
    own = (reviews.c.kind == ReviewKind.DEFERRAL, reviews.c.reviewer == reviewer, _made_in(queue))
    return _not_undone(1).where(*own).exists()


def awaiting_blind(connection: Connection, reviewer: str, rows: Collection[int]) -> set[int]:
    """Those of the records that a blind queue could still give to the reviewer."""
    queries = [_awaiting(queue, reviewer) for queue in listing(connection) if queue.blind]
    found = (query.where(queue_items.c.record.in_(chunk)) for query in queries for chunk in chunks(rows))
    return {row for query in found for row in connection.scalars(query)}


def is_awaiting_blind(connection: Connection, reviewer: str) -> Condition:
    """`awaiting_blind`, as a condition on the labels table."""
    return or_(false(), *(_in(queue) & _needs(queue, reviewer) for queue in listing(connection) if queue.blind))


def first_awaiting_blind(connection: Connection, reviewer: str) -> Queue | None:
    """A blind queue that could still give a record to the reviewer."""
    blind = (queue for queue in listing(connection) if queue.blind)
    return next((queue for queue in blind if connection.execute(_awaiting(queue, reviewer).limit(1)).first()), None)


def _awaiting(queue: Queue, reviewer: str) -> Select[Any]:
    members = select(labels.c.record).select_from(ITEMS).where(queue_items.c.queue == queue.id)
    return members.where(_needs(queue, reviewer))


def _needs(queue: Queue, reviewer: str) -> Condition:
    return (reviewers_needed(queue) > 0) & ~answered_by(queue, reviewer)


def _in(queue: Queue) -> Condition:
    item = select(1).where(queue_items.c.queue == queue.id, queue_items.c.record == labels.c.record)
    return item.correlate(labels).exists()


def _answers(queue: Queue, column: Any) -> Select[Any]:
    kinds = reviews.c.kind.in_([ReviewKind.VERDICT, ReviewKind.DECISION])
    return _not_undone(column).where(kinds, _made_in(queue) if queue.afresh else true())


def _made_in(queue: Queue) -> Condition:
    # The sum keeps SQLite off the index on queue_id, which would read the whole queue's reviews for each record.
    return reviews.c.queue_id + 0 == queue.id


def _not_undone(column: Any) -> Select[Any]:
    return select(column).select_from(reviews).where(reviews.c.record == labels.c.record, ~UNDONE).correlate(labels)


def _queue(row: Row[Any]) -> Queue:
    return Queue(**{**row._asdict(), "ordering": Ordering(row.ordering)})
