"""The judge's cached replies, and answers to which of two outputs is better."""

from sqlalchemy import Column, ForeignKey, Table, Text

from llm_triage.db.tables.base import Moment, RowId, UserText, metadata, record_column

# The cache. A reply quotes the record that it was first fetched for, so it is deleted with it.
judge_replies = Table(
    "judge_replies",
    metadata,
    Column("call", Text, primary_key=True),  # A hash of the address, the model and the request.
    record_column(index=True),
    Column("reply", UserText, nullable=False),
)

# Which of two outputs is better, by a reviewer or by the judge. The latest answer of each stands.
pair_answers = Table(
    "pair_answers",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("first", RowId, ForeignKey("labels.record", ondelete="CASCADE"), nullable=False, index=True),
    Column("second", RowId, ForeignKey("labels.record", ondelete="CASCADE"), nullable=False, index=True),
    Column("winner", Text),
    Column("reviewer", UserText),
    Column("judge", UserText),
    Column("answered_at", Moment, nullable=False),
)
