"""Which format a database has, and bringing it to this release's."""

from uuid import uuid4

from sqlalchemy import inspect, text

from llm_triage.core.errors import StorageError
from llm_triage.core.message import Message
from llm_triage.db.database import Connection, Database
from llm_triage.db.tables import metadata
from llm_triage.db.tables.project import project

FORMAT = "0011"  # The latest revision in migrations/versions.


def format_of(connection: Connection, name: str) -> str | None:
    """None for an empty database. Raises for one that this release must leave alone."""
    tables = inspect(connection).get_table_names()
    if not tables:
        return None
    if "alembic_version" not in tables or "project" not in tables:
        raise StorageError(Message("database.of_another_program", name=name, fix=Message("database.name_another")))
    found = str(connection.scalar(text("SELECT version_num FROM alembic_version")))
    if found != FORMAT:
        from llm_triage.db.migrations import runner

        if found > FORMAT or found not in runner.known_formats():
            raise StorageError(Message("database.of_newer_release", name=name))
    return found


def create(database: Database) -> None:
    if database.path and database.path.stat().st_size == 1:  # SQLite would take it for an empty file.
        raise StorageError(
            Message("database.not_a_database", name=database.name, fix=Message("database.name_another_file"))
        )
    database.use_write_ahead_log()
    with database.write() as connection:
        if format_of(connection, database.name) is None:  # Another process may have been quicker.
            create_tables(connection, FORMAT)
            connection.execute(project.insert().values(uid=uuid4().hex, revision=0, structure=0, last_record=0))


def create_tables(connection: Connection, format: str) -> None:
    if format == FORMAT:
        metadata.create_all(connection)
        connection.execute(text("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL PRIMARY KEY)"))
        connection.execute(text("INSERT INTO alembic_version VALUES (:format)"), {"format": FORMAT})
    else:
        from llm_triage.db.migrations import runner

        runner.upgrade(connection, format)


def migrate(connection: Connection) -> None:
    """Call it inside `Database.reshape`, so that every step happens or none."""
    from llm_triage.db.migrations import runner
    from llm_triage.db.project import derived

    runner.upgrade(connection, FORMAT)
    derived.refresh(connection)
