"""A team's guidelines."""

from sqlalchemy import select

from llm_triage.core.taxonomy import Category
from llm_triage.db.database import Connection
from llm_triage.db.tables.review import guidelines


def texts(connection: Connection) -> dict[Category | None, str]:
    return {Category(topic) if topic else None: text for topic, text in connection.execute(select(guidelines))}


def set_text(connection: Connection, category: Category | None, text: str) -> None:
    connection.execute(guidelines.delete().where(guidelines.c.category == (category or "")))
    if text:
        connection.execute(guidelines.insert().values(category=category or "", text=text))
