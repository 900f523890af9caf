"""The judge's cached replies."""

from sqlalchemy import select

from llm_triage.db.database import Connection
from llm_triage.db.filtering import visible_rows
from llm_triage.db.tables.endpoints import judge_replies


def reply(connection: Connection, call: str) -> str | None:
    text: str | None = connection.scalar(select(judge_replies.c.reply).where(judge_replies.c.call == call))
    return text


def save_reply(connection: Connection, call: str, row: int, text: str) -> None:
    """In place of any earlier reply to the same call."""
    if visible_rows(connection, [row]):  # Its dataset may have been deleted during the call.
        connection.execute(judge_replies.delete().where(judge_replies.c.call == call))
        connection.execute(judge_replies.insert().values(call=call, record=row, reply=text))


def clear_cache(connection: Connection) -> int:
    return connection.execute(judge_replies.delete()).rowcount
