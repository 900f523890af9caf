from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from llm_triage.core.errors import StorageError
from llm_triage.db import schema
from llm_triage.db.database import Database
from llm_triage.db.migrations import runner
from llm_triage.db.tables import metadata
from llm_triage.workflows.project import open_project
from support.next_format import NEXT, NOW, become_next_release, migrations_of_next_release
from support.projects import add, assert_sums_are_true, contents, output, review, stored
from support.schemas import schema_of, schema_of_new_project


@pytest.fixture
def reviewed(project, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    add(project, [output("other", number) for number in range(3)])
    review(project, stored(project)[0].key, "no_error", note="理由")
    return project


def test_the_migrations_lead_to_the_tables_that_the_code_uses(location):
    assert max(runner.known_formats()) == schema.FORMAT
    with closing(Database(location)) as database, database.reshape() as connection:
        schema.migrate(connection)
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
    assert schema_of(location) == schema_of_new_project(like=location)


def test_a_migration_backs_up_first_and_keeps_everything(reviewed, location, tmp_path, monkeypatch):
    before, records = contents(location), stored(reviewed)
    become_next_release(monkeypatch.setattr, migrations_of_next_release(tmp_path / "next"))
    with closing(open_project(location).database):
        assert stored(reviewed) == records
    assert contents(location)["alembic_version"] == [[("version_num", NEXT)]]
    (backup,) = tmp_path.glob(f"*.format-{NOW}.*.bak")
    assert contents(backup) == before


def test_every_upgrade_ends_by_working_out_derived_data_again(reviewed, location, tmp_path, monkeypatch):
    before = contents(location)
    stale = "op.execute('DELETE FROM sums'); op.execute('UPDATE labels SET attempt = NULL, decided_by = NULL')"
    become_next_release(monkeypatch.setattr, migrations_of_next_release(tmp_path / "next", stale))
    with closing(open_project(location).database):
        assert_sums_are_true(reviewed)
    assert [[cell for cell in row if cell[0] != "colour"] for row in contents(location)["labels"]] == before["labels"]


def test_a_migration_that_fails_changes_nothing(reviewed, location, tmp_path, monkeypatch):
    before = contents(location)
    become_next_release(monkeypatch.setattr, migrations_of_next_release(tmp_path / "next", "op.execute('nonsense')"))
    with pytest.raises(StorageError):
        open_project(location)
    assert contents(location) == before


def test_a_database_of_a_newer_release_is_refused_untouched(reviewed, location):
    with reviewed.database.write() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = :format"), {"format": NEXT})
    reviewed.database.close()

    def as_it_is():
        return Path(location).read_bytes() if reviewed.database.path else contents(location)

    before = as_it_is()
    with pytest.raises(StorageError, match="newer release"):
        open_project(location)
    assert as_it_is() == before


def test_another_programs_database_is_refused_untouched(location):
    with closing(Database(location)) as database, database.write() as connection:
        connection.execute(text("CREATE TABLE invoices (total INTEGER)"))
    with pytest.raises(StorageError, match="belongs to another program"):
        open_project(location)
    assert contents(location) == {"invoices": []}


def test_no_migration_calls_code_that_a_later_release_may_change():
    migrations = list((Path(runner.__file__).parent / "versions").glob("v*.py"))
    assert len(migrations) == int(schema.FORMAT)
    assert [each.name for each in migrations if "llm_triage" in each.read_text(encoding="utf-8")] == []
