"""Each mode's detector, and what it said of each record. People's marks are kept apart, in modes.py."""

from sqlalchemy import Boolean, Column, ForeignKey, Integer, Table, Text

from llm_triage.db.tables.base import Moment, UserText, metadata, record_column

detectors = Table(
    "detectors",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("mode", Integer, ForeignKey("modes.id", ondelete="CASCADE"), nullable=False, unique=True),
    Column("method", Text, nullable=False),  # JSON
    Column("basis", Text, nullable=False),  # JSON: the definition that it was made for; null after a merge.
    Column("created_by", UserText, nullable=False),
    Column("created_at", Moment, nullable=False),
    sqlite_autoincrement=True,  # A run may still hold the id of a replaced detector, so no later one may take it.
)

# A record with no row here was not assessed.
detections = Table(
    "detections",
    metadata,
    Column("detector", Integer, ForeignKey("detectors.id", ondelete="CASCADE"), primary_key=True),
    record_column(primary_key=True, autoincrement=False, index=True),
    Column("import_id", Integer, nullable=False),  # The record's at the time. A new reading of it has another.
    Column("detected", Boolean, nullable=False),
    Column("trial", Boolean, nullable=False),  # It was assessed because it is marked, so it is in no rate.
)
