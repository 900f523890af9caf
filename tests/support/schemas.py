"""A database's schema, with what Alembic's comparison leaves out: primary keys, counters and indexes' conditions."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import text

from llm_triage.db.database import Database
from llm_triage.workflows.project import open_project
from support.projects import postgres_database

# The first column of each is a table's name.
_QUERIES = {
    "sqlite": (
        "SELECT t.name, c.* FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'",
        'SELECT t.name, k."from", k."table", k."to", k.on_delete'
        " FROM sqlite_master t, pragma_foreign_key_list(t.name) k",
        "SELECT t.tbl_name, t.sql, c.seqno, c.name FROM sqlite_master t, pragma_index_info(t.name) c"
        " WHERE t.type = 'index'",
        "SELECT name, sql LIKE '%AUTOINCREMENT%' FROM sqlite_master WHERE type = 'table'",
    ),
    "postgresql": (
        "SELECT table_name, ordinal_position, column_name, data_type, is_nullable, column_default, collation_name"
        " FROM information_schema.columns WHERE table_schema = 'public'",
        "SELECT tablename, indexdef FROM pg_indexes WHERE schemaname = 'public'",
        "SELECT conrelid::regclass::text, conname, pg_get_constraintdef(oid) FROM pg_constraint"
        " WHERE connamespace = 'public'::regnamespace",
    ),
}


def schema_of(location):
    """Without Alembic's own table."""
    with closing(Database(location)) as database, database.read() as connection:
        rows = (row for query in _QUERIES[connection.dialect.name] for row in connection.execute(text(query)))
        return {tuple(row) for row in rows if row[0] != "alembic_version"}


def schema_of_new_project(like):
    """On the same kind of database as the location `like`."""
    is_file = Database(like).path is not None
    with TemporaryDirectory() if is_file else postgres_database() as place:
        location = Path(place, "new.db") if is_file else place
        open_project(location).database.close()
        return schema_of(location)
