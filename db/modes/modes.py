"""Stores modes, and finds one by any name that it has had."""

from sqlalchemy import select

from llm_triage.core.errors import NotFoundError
from llm_triage.core.folding import folded
from llm_triage.core.message import Message
from llm_triage.core.modes import Mode
from llm_triage.core.taxonomy import Category
from llm_triage.db.database import Connection
from llm_triage.db.project import state
from llm_triage.db.tables.modes import modes

_FORMER = "former_names.mode"
DELETED = 0  # No mode has this id. A deleted mode's own could be used again in a copy on PostgreSQL.


def listing(connection: Connection) -> list[Mode]:
    """In order of name."""
    rows = connection.execute(select(modes))
    found = (Mode(row.id, row.name, row.definition, Category(row.category)) for row in rows)
    return sorted(found, key=lambda mode: (folded(mode.name), mode.id))


def by_id(connection: Connection, mode: int) -> Mode:
    for found in listing(connection):
        if found.id == mode:
            return found
    raise NotFoundError(Message("mode.gone"))


def find(connection: Connection, name: str) -> Mode | None:
    """The mode that has this name, else the one that had it before a rename or a merge."""
    known, former = listing(connection), former_names(connection).get(folded(name))
    candidates = (
        *(mode for mode in known if mode.name == name),  # A file of reviews can bring both "Rude" and "rude".
        *(mode for mode in known if folded(mode.name) == folded(name)),
        *(mode for mode in known if mode.id == former),
    )
    return candidates[0] if candidates else None


def named(connection: Connection, name: str) -> Mode:
    if found := find(connection, name):
        return found
    if known := [mode.name for mode in listing(connection)]:
        raise NotFoundError(Message("mode.unknown", name=name, known=known))
    raise NotFoundError(Message("mode.none_yet", name=name, fix=Message("mode.add_one")))


def named_now(connection: Connection, name: str) -> Mode:
    """Refuses a former name."""
    found = named(connection, name)
    if folded(found.name) != folded(name):
        raise NotFoundError(Message("mode.former_name", old=name, new=found.name))
    return found


def add(connection: Connection, name: str, definition: str, category: Category) -> Mode:
    insert = modes.insert().values(name=name, definition=definition, category=category).returning(modes.c.id)
    state.touch(connection)
    return Mode(connection.execute(insert).scalar_one(), name, definition, category)


def save(connection: Connection, mode: Mode) -> None:
    values = {"name": mode.name, "definition": mode.definition, "category": mode.category}
    connection.execute(modes.update().where(modes.c.id == mode.id).values(values))
    state.touch(connection)


def delete(connection: Connection, mode: Mode) -> None:
    connection.execute(modes.delete().where(modes.c.id == mode.id))
    state.touch(connection)


def former_names(connection: Connection) -> dict[str, int]:
    """The id of the mode that each earlier name, folded, now means. `DELETED` if that was deleted."""
    return dict(state.setting(connection, _FORMER, {}))


def remember_name(connection: Connection, old: Mode, now: int) -> None:
    former = {name: now if mode == old.id else mode for name, mode in former_names(connection).items()}
    state.set_setting(connection, _FORMER, former | {folded(old.name): now})
