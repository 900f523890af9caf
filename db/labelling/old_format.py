"""Pre-labels that format 0001 stored, whose reasons are English text and not messages."""

from sqlalchemy import select

from llm_triage.db.database import Connection
from llm_triage.db.filtering import visible
from llm_triage.db.tables.labelling import assessments
from llm_triage.db.tables.project import labels


def remains(connection: Connection, rules: str) -> bool:
    """Whether any is left. Its record has no assessment by the labeller `rules` until it is relabelled."""
    assessed = select(1).where(assessments.c.record == labels.c.record, assessments.c.labeller == rules)
    query = select(labels.c.record).where(visible(connection), ~labels.c.probe, ~assessed.exists())
    return connection.scalar(query.limit(1)) is not None
