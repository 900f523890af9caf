"""Connections and transactions: SQLite in WAL mode or PostgreSQL, behind one interface."""

import logging
import re
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, cast

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError

from llm_triage.core.errors import InputError, StorageError
from llm_triage.core.message import Message
from llm_triage.db.text_search import search_form

LOCK_WAIT_SECONDS = 30
_EAGER_TRIES = 50
_WRITER_LOCK = 0x747269616765  # Any number that other users of the server are unlikely to pick.

__all__ = ["Connection", "Database"]

# After an error, which we explain, the driver would print a warning of its own that no user can act on.
logging.getLogger("psycopg").addHandler(logging.NullHandler())


class Database:
    def __init__(self, location: str | Path, *, name: str = "") -> None:
        self.url = _parse(str(location))
        self.path = Path(self.url.database or "") if self.url.get_backend_name() == "sqlite" else None
        self.name = name or str(self.path or self.url.set(drivername="postgresql", query={}))  # Hides a password.
        self.engine = _sqlite_engine(self.url) if self.path else _postgres_engine(self.url)
        self._writer = threading.Lock()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One consistent snapshot, which blocks no writer."""
        with self.explained(), self.engine.connect() as connection:
            connection.exec_driver_sql("BEGIN" if self.path else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self, *, durable: bool = True) -> Iterator[Connection]:
        """Writers take turns, so keep it short. Work that can be redone after a power cut need not be `durable`."""
        with self._turn(), self.explained(), self.engine.connect() as connection:
            if self.path:
                connection.exec_driver_sql(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
                _begin_writing(connection)
            else:
                connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{LOCK_WAIT_SECONDS}s'")
                connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_WRITER_LOCK})")
            yield connection
            connection.commit()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """This process's writers queue here. SQLite has no queue: whoever has waited longest asks least often."""
        if not self._writer.acquire(timeout=LOCK_WAIT_SECONDS):
            raise StorageError(_explain(self.name, "locked"))
        try:
            yield
        finally:
            self._writer.release()

    @contextmanager
    def reshape(self) -> Iterator[Connection]:
        """`write`, for changing tables. SQLite alters a table by dropping it, which must not cascade."""
        if not self.path:
            with self.write() as connection:
                yield connection
            return
        with self.explained(), self.engine.connect() as connection:
            connection.detach()  # It must not return to the pool with its checks off.
            connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            if connection.exec_driver_sql("PRAGMA foreign_key_check").first():
                raise StorageError(Message("database.broken_references", name=self.name))
            connection.commit()

    def use_write_ahead_log(self) -> None:
        if self.path:
            with self.explained(), self.engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except IntegrityError:
            raise  # A fault of ours, not of the storage.
        except DBAPIError as error:
            if "index row" in str(error.orig):
                raise StorageError(_name_too_long(error.statement or "")) from error
            raise StorageError(_explain(self.name, str(error.orig))) from error
        except sqlite3.Error as error:
            raise StorageError(_explain(self.name, str(error))) from error


def _begin_writing(connection: Connection) -> None:
    """SQLite sleeps ever longer while it waits, and would sleep through the gaps between an import's transactions."""
    driver = cast(sqlite3.Connection, connection.connection.driver_connection)
    driver.execute("PRAGMA busy_timeout = 1")
    for _ in range(_EAGER_TRIES):
        with suppress(sqlite3.OperationalError):
            driver.execute("BEGIN IMMEDIATE")
            break
    driver.execute(f"PRAGMA busy_timeout = {int(LOCK_WAIT_SECONDS * 1000)}")
    if not driver.in_transaction:
        driver.execute("BEGIN IMMEDIATE")


# What the driver's error holds, the message for it, and a fix that only a terminal can offer.
_KNOWN_CAUSES = (
    ("not a database", "database.not_a_database", "database.name_another_file"),
    ("locked", "database.locked", None),
    ("lock timeout", "database.locked", None),
    ("readonly", "database.read_only_file", None),
    ("disk is full", "database.disk_full", None),
    ("No space left", "database.disk_full", None),
    ("disk I/O error", "database.disk_error", None),
    ("read-only transaction", "database.read_only_server", "database.name_writable_server"),
    ("unable to open", "database.cannot_open", None),
    ("malformed", "database.damaged", None),
)

_SAFE_NAME_LENGTH = 300  # An index entry holds 2,704 bytes: two such names, at four bytes a character.
_TOO_LONG = {  # Names of queues, snapshots and accounts have shorter limits of their own.
    "sums": "database.too_long.version",
    "versions": "database.too_long.version",
    "actions": "database.too_long.subtype",
    "reservations": "database.too_long.person",
}


def _explain(name: str, cause: str) -> Message:
    for sign, message_id, fix_id in _KNOWN_CAUSES:
        if sign in cause:
            return Message(message_id, name=name, fix=Message(fix_id) if fix_id else None)
    return Message("database.failed", name=name, cause=" ".join(cause.split()))


def _name_too_long(statement: str) -> Message:
    """PostgreSQL does not always say which index refused, but the statement names the table."""
    table = re.match(r"(?:INSERT INTO|UPDATE) (\w+)", statement)
    return Message(_TOO_LONG.get(table[1] if table else "", "database.too_long.name"), most=_SAFE_NAME_LENGTH)


def _parse(location: str) -> URL:
    if "://" not in location:
        return URL.create("sqlite", database=str(Path(location).expanduser().absolute()))
    try:
        url = make_url(location)
    except (ArgumentError, ValueError) as error:
        raise InputError(Message("database.bad_url")) from error
    if url.get_backend_name() == "sqlite" and url.database:
        return _parse(url.database)
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    raise InputError(Message("database.unknown_scheme", scheme=url.get_backend_name()))


def _sqlite_engine(url: URL) -> Engine:
    # With no isolation level the driver starts no transaction by itself: `read` and `write` do.
    engine = create_engine(url, connect_args={"timeout": LOCK_WAIT_SECONDS, "isolation_level": None}, max_overflow=-1)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: Any) -> None:
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA cache_size = -16000")
        connection.create_function("search_form", 1, lambda text: text and search_form(text), deterministic=True)

    return engine


def _postgres_engine(url: URL) -> Engine:
    try:
        return create_engine(url, pool_pre_ping=True, max_overflow=40, connect_args={"connect_timeout": 10})
    except ImportError as error:
        raise InputError(Message("database.no_driver")) from error
