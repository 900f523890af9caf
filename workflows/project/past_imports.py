"""Lists a project's imports, and undoes one."""

from llm_triage.core.account import Role
from llm_triage.core.errors import InputError, NotFoundError
from llm_triage.core.message import Message, sentences
from llm_triage.core.ordering import natural_key
from llm_triage.db.database import Connection
from llm_triage.db.exporting import snapshots
from llm_triage.db.importing import held, replacing
from llm_triage.db.importing.held import PastImport as PastImport
from llm_triage.db.project import datasets, removing
from llm_triage.formats.names import first_few
from llm_triage.workflows.project.access import Project
from llm_triage.workflows.project.catalogue import going_too

HEADINGS = ("import", "dataset", "file", "versions", "records", "by", "time_utc")


def listing(project: Project) -> list[PastImport]:
    """Oldest first."""
    with project.database.read() as connection:
        return held.listing(connection)


def cells(past: PastImport) -> tuple[str, ...]:
    """As text, under `HEADINGS`."""
    versions = first_few(sorted(past.versions, key=natural_key), 5)
    when = f"{past.imported_at:%Y-%m-%d %H:%M}"
    return str(past.number), past.dataset, past.file or "", versions, f"{past.records:,}", past.imported_by, when


def undo_warning(project: Project, number: int) -> Message:
    """What would go with the import. Raises if it cannot be undone."""
    with project.database.read() as connection:
        past = _undoable(connection, number)
        lost = removing.losses(connection, [number])
    said = Message(
        "past_import.will_undo", number=number, dataset=past.dataset, size=lost.records, reviews=lost.reviews
    )
    return sentences(said, *going_too(lost))


def undo_import(project: Project, number: int) -> Message:
    """Deletes the records that one import added, with their reviews."""
    project.require(Role.ADMIN, "undo_an_import")
    lost = datasets.undo_import(project.database, number, lambda connection: _undoable(connection, number))
    return sentences(
        Message("past_import.undone", number=number, size=lost.records, reviews=lost.reviews), *going_too(lost)
    )


def _undoable(connection: Connection, number: int) -> PastImport:
    past = next((each for each in held.listing(connection) if each.number == number), None)
    if past is None:
        raise NotFoundError(
            Message("past_import.no_such_import", number=number, fix=Message("past_import.list_imports"))
        )
    if number in replacing.imports_that_replaced(connection):
        raise InputError(Message("past_import.import_replaced", number=number))
    if names := snapshots.names_holding(connection, removing.of_import(number)):
        raise InputError(Message("past_import.import_in_snapshot", number=number, snapshots=names))
    return past
