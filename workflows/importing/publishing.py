"""Makes an import visible, with the pre-labels of the labellers that are in use at that moment."""

from contextlib import closing, suppress

from llm_triage.core.message import Message
from llm_triage.core.progress import Progress
from llm_triage.core.review import ANSWERED
from llm_triage.db.database import Connection
from llm_triage.db.importing import imports, pending
from llm_triage.db.labelling import assessments, prelabels
from llm_triage.workflows.labelling.lineup import Lineup, ToLabel, lineup_of, lineup_revision
from llm_triage.workflows.labelling.prelabelling import batches_of
from llm_triage.workflows.project import Project
from llm_triage.workflows.project.parallel import map_batches


class _LabellersChangedError(Exception):
    pass


def publish(project: Project, writer: imports.Writer, lineup: Lineup, progress: Progress) -> None:
    """`lineup` labelled the import. Whoever changed the labellers since then relabelled only visible records."""

    def require_same_labellers(connection: Connection) -> None:
        if lineup_revision(connection) != lineup.revision:
            raise _LabellersChangedError

    while True:
        with suppress(_LabellersChangedError):
            return writer.publish(project.database, require_same_labellers)
        lineup = lineup_of(project)
        _label_again(project, writer, lineup, progress)


def _label_again(project: Project, writer: imports.Writer, lineup: Lineup, progress: Progress) -> None:
    with project.database.read() as connection:
        rows = pending.rows_of(connection, writer.id)

    def load(chunk: list[int]) -> tuple[list[int], list[ToLabel]]:
        with project.database.read() as connection:
            stored, kept = pending.by_rows(connection, chunk), assessments.of_rows(connection, chunk)
        sent = [ToLabel(each.record, each.label.status in ANSWERED, kept.get(each.row, ())) for each in stored]
        return [each.row for each in stored], sent

    done = 0
    with closing(map_batches(lineup.packed, map(load, batches_of(project, rows)))) as labelled:
        for batch, labels in labelled:
            fresh = list(zip(batch, labels, strict=True))
            with project.database.write(durable=False) as connection:
                writer.beat(connection)
                assessments.replace(connection, [(row, new.assessments) for row, new in fresh], sparing=())
                prelabels.replace(connection, fresh)
            done += len(batch)
            progress(done / len(rows), Message("import.labellers_changed"))
