"""Finds the records on which reviewers wrote a note."""

from collections.abc import Sequence

from sqlalchemy import select

from llm_triage.core.filters import Filter
from llm_triage.db.database import Connection
from llm_triage.db.filtering import matching
from llm_triage.db.tables.project import labels
from llm_triage.db.tables.review import reviews


def noted_rows(connection: Connection, chosen: Filter) -> Sequence[int]:
    """A note may since have been undone or replaced."""
    noted = select(reviews.c.record).where(reviews.c.verdict.contains('"note":'))
    query = select(labels.c.record).where(labels.c.record.in_(noted), matching(connection, chosen))
    return connection.scalars(query.order_by(labels.c.record)).all()
