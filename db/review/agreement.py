"""The records that more than one person has answered, and those that wait for a decision."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import Select, distinct, func, select

from llm_triage.core.filters import Filter
from llm_triage.core.review import Review, ReviewKind, Status
from llm_triage.db.bulk import chunks
from llm_triage.db.database import Connection
from llm_triage.db.filtering import OPEN_QUESTION, TOUCHED, matching
from llm_triage.db.review.reviews import histories
from llm_triage.db.tables.project import labels
from llm_triage.db.tables.review import reviews


def shared_histories(connection: Connection, chosen: Filter) -> Iterator[tuple[Review, ...]]:
    """The history of each record that at least two people have given a verdict, even one since undone."""
    shared = (
        select(reviews.c.record)
        .where(reviews.c.kind == ReviewKind.VERDICT.value)
        .group_by(reviews.c.record)
        .having(func.count(distinct(reviews.c.reviewer)) > 1)
    )
    query = select(labels.c.record).where(labels.c.record.in_(shared), matching(connection, chosen))
    for chunk in chunks(connection.scalars(query).all()):
        yield from histories(connection, chunk).values()


def count_with_status(connection: Connection, chosen: Filter, status: Status) -> int:
    return connection.scalar(select(func.count()).select_from(_with_status(connection, chosen, status).subquery())) or 0


def row_with_status(connection: Connection, chosen: Filter, status: Status, offset: int) -> int | None:
    """By its place in import order."""
    query = _with_status(connection, chosen, status).order_by(labels.c.record)
    return connection.scalars(query.offset(offset).limit(1)).first()


def _with_status(connection: Connection, chosen: Filter, status: Status) -> Select[Any]:
    """Here a record with an open question is deferred even if someone else has answered it, unless it is disputed."""
    deferred = OPEN_QUESTION & (labels.c.status != Status.DISPUTED)
    wanted = deferred if status is Status.DEFERRED else labels.c.status == status
    return select(labels.c.record).where(matching(connection, chosen), TOUCHED, wanted)
