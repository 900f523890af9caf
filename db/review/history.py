"""Reads reviews from their rows."""

from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Row, select

from llm_triage.core.review import Review, ReviewKind, Verdict
from llm_triage.core.taxonomy import Category
from llm_triage.db.database import Connection
from llm_triage.db.tables.review import reviews

_decode_verdict = msgspec.json.Decoder(Verdict).decode


def where(connection: Connection, condition: ColumnElement[bool]) -> list[tuple[int, Review]]:
    """(record, review) pairs, oldest first."""
    return [_review(row) for row in connection.execute(select(reviews).where(condition).order_by(reviews.c.id))]


def may_have_subtype(name: str | None) -> ColumnElement[bool]:
    """True of every review with this subtype, or with any. SQLite ignores case, so check what it finds."""
    value = "" if name is None else msgspec.json.encode(name).decode()
    return reviews.c.verdict.contains(f'"subtype":{value}', autoescape=True)


def _review(row: Row[Any]) -> tuple[int, Review]:
    values = row._asdict()
    record = values.pop("record")
    values["kind"] = ReviewKind(row.kind)
    values["verdict"] = row.verdict and _decode_verdict(row.verdict)
    values["shown_category"] = row.shown_category and Category(row.shown_category)
    return record, Review(**values)
