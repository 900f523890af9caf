"""A team's failure modes, and people's marks, which are only added."""

from sqlalchemy import BigInteger, Boolean, Column, ForeignKey, Integer, Table, Text

from llm_triage.db.tables.base import Moment, RowId, UserText, metadata, record_column

modes = Table(
    "modes",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", UserText, nullable=False),
    Column("definition", UserText, nullable=False),
    Column("category", Text, nullable=False),
    sqlite_autoincrement=True,  # An open page may hold the id of a deleted mode, so no later one may take it.
)

marks = Table(
    "marks",
    metadata,
    Column("id", RowId, primary_key=True),
    record_column(index=True),
    Column("mode", Integer, ForeignKey("modes.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("reviewer", UserText, nullable=False),
    Column("present", Boolean),
    Column("source", Text, nullable=False),
    Column("decision", Boolean, nullable=False),
    Column("undoes", BigInteger),
    Column("created_at", Moment, nullable=False),
    sqlite_autoincrement=True,
)
