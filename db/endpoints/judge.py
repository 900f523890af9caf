"""The judge's cached replies."""

from sqlalchemy import select

from llm_triage.db.database import Connection
from llm_triage.db.tables.endpoints import judge_replies
from llm_triage.db.tables.project import labels


def reply(connection: Connection, call: str) -> str | None:
    text: str | None = connection.scalar(select(judge_replies.c.reply).where(judge_replies.c.call == call))
    return text


def save_reply(connection: Connection, call: str, row: int, text: str) -> None:
    """In place of any earlier reply to the same call."""
    if _exists(connection, row):
        connection.execute(judge_replies.delete().where(judge_replies.c.call == call))
        connection.execute(judge_replies.insert().values(call=call, record=row, reply=text))


def clear_cache(connection: Connection) -> int:
    return connection.execute(judge_replies.delete()).rowcount


def _exists(connection: Connection, row: int) -> bool:
    """Its dataset may have been deleted while the judge was thinking."""
    return connection.scalar(select(labels.c.record).where(labels.c.record == row)) is not None
