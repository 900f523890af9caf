"""Each remedy's owner, status and note."""

from sqlalchemy import select

from llm_triage.core.actions import ActionStatus, Kind, Tracking
from llm_triage.core.taxonomy import Category
from llm_triage.db.database import Connection
from llm_triage.db.tables.analysis import actions


def tracked(connection: Connection) -> dict[Kind, Tracking]:
    return {
        Kind(Category(category), subtype or None): Tracking(owner, ActionStatus(status), note, since)
        for category, subtype, owner, status, note, since in connection.execute(select(actions))
    }


def save(connection: Connection, kind: Kind, tracking: Tracking) -> None:
    delete(connection, kind)
    connection.execute(actions.insert().values(**_key(kind), **tracking._asdict()))


def delete(connection: Connection, kind: Kind) -> None:
    connection.execute(actions.delete().filter_by(**_key(kind)))


def _key(kind: Kind) -> dict[str, str]:
    return {"category": kind.category.value, "subtype": str(kind.subtype or "")}
