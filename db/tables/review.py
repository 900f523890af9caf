"""Reviews, which are only added; queues and who holds which record; and a team's guidelines."""

from sqlalchemy import BigInteger, Boolean, Column, Double, ForeignKey, Integer, Table, Text, UniqueConstraint

from llm_triage.db.tables.base import Moment, RowId, UserText, metadata, record_column

reviews = Table(
    "reviews",
    metadata,
    Column("id", RowId, primary_key=True),
    record_column(index=True),
    Column("reviewer", UserText, nullable=False),
    Column("kind", Text, nullable=False),
    Column("verdict", Text),  # JSON
    Column("shown_category", Text),
    Column("shown_subtype", UserText),
    Column("shown_labeller", UserText),
    Column("blind", Boolean, nullable=False),
    Column("seconds", Double),
    Column("source", Text),
    Column("batch", Text, index=True),
    Column("queue_id", Integer, index=True),
    Column("client", UserText),
    Column("sequence", BigInteger),
    Column("undoes", BigInteger),
    Column("created_at", Moment, nullable=False),
    UniqueConstraint("client", "sequence"),
    sqlite_autoincrement=True,
)

queues = Table(
    "queues",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", UserText, nullable=False, unique=True),
    Column("ordering", Text, nullable=False),
    Column("reviewers", Integer, nullable=False),
    Column("blind", Boolean, nullable=False),
    Column("afresh", Boolean, nullable=False),
    Column("beside_version", UserText),
    Column("created_by", UserText, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("audit", Integer),  # The audit whose sample it serves.
    Column("follows_audit", Integer),  # The audit after which it serves the newly failing records.
    sqlite_autoincrement=True,  # Reviews keep the id of a deleted queue, so no later one may take it.
)

queue_items = Table(
    "queue_items",
    metadata,
    Column("queue", Integer, ForeignKey("queues.id", ondelete="CASCADE"), primary_key=True),
    Column("position", Integer, primary_key=True, autoincrement=False),
    record_column(),
    UniqueConstraint("record", "queue"),
)

# Shared by every queue and filter, so that people who reach a record by different ways still see each other.
reservations = Table(
    "reservations",
    metadata,
    record_column(primary_key=True, autoincrement=False),
    Column("reviewer", UserText, primary_key=True),
    Column("tab", UserText, nullable=False),
    Column("expires_at", Moment, nullable=False),
    Column("wanted_by", UserText),  # A reviewer who has nothing to do.
)

guidelines = Table(
    "guidelines",
    metadata,
    Column("category", Text, primary_key=True),  # Empty for the general guidelines.
    Column("text", UserText, nullable=False),
)
