"""Gives stored records their pre-labels again, after the rules or the project's labellers have changed."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import closing

from llm_triage.core.attempts import Attempt, attempt_of
from llm_triage.core.filters import Filter
from llm_triage.core.judges import JUDGES
from llm_triage.core.message import Message
from llm_triage.core.progress import Progress, silent
from llm_triage.core.record import Record, digest
from llm_triage.core.review import ANSWERED
from llm_triage.db.bulk import chunks
from llm_triage.db.database import Connection
from llm_triage.db.labelling import assessments, prelabels
from llm_triage.db.labelling.prelabels import Packed
from llm_triage.db.project import records, state
from llm_triage.db.row_batches import row_batches
from llm_triage.workflows.labelling.lineup import Lineup, ToLabel, lineup_of, lineup_revision
from llm_triage.workflows.project import Project, Role
from llm_triage.workflows.project.parallel import map_batches

BATCH = 200
_BOOKMARK_SETTING = "relabel_bookmark"
_EVERY_RECORD = Filter(probes=True)


def relabel(
    project: Project, chosen: Filter = _EVERY_RECORD, progress: Progress = silent, *, reuse: bool = False
) -> int:
    """Applies today's labellers, and returns how many proposed categories changed. Reviews are left alone.

    With `reuse`, the rules and plug-ins are not run on records that their current versions have assessed.
    A run that was stopped carries on where it was, if the labellers and the filter are the same.
    If someone changes the labellers meanwhile, it starts again with the new ones.
    """
    project.require(Role.ADMIN, "relabel_records")
    lineup = lineup_of(project)
    versions = [(each.name, each.version) for each in lineup.baseline]
    job = digest([versions, lineup.learned and lineup.learned.model, chosen, reuse])
    with project.database.read() as connection:
        rows = records.rows_matching(connection, chosen)
        stopped_job, last_row = state.setting(connection, _BOOKMARK_SETTING) or ("", 0)
    done, changed = bisect_right(rows, last_row) if stopped_job == job else 0, 0

    def load(chunk: list[int]) -> tuple[tuple[int, list[tuple[int, str]]], list[ToLabel]]:
        with project.database.read() as connection:
            stored = records.by_rows(connection, chunk)
            kept = assessments.of_rows(connection, chunk) if reuse else {}
        sent = [ToLabel(each.record, each.label.status in ANSWERED, kept.get(each.row, ())) for each in stored]
        return (len(chunk), [(each.row, each.pre_label.category) for each in stored]), sent

    with closing(map_batches(lineup.packed, map(load, batches_of(project, rows[done:])))) as labelled:
        for (taken, before), after in labelled:
            done += taken
            fresh = [(row, new) for (row, _), new in zip(before, after, strict=True)]
            with project.database.write(durable=False) as connection:
                if lineup_revision(connection) != lineup.revision:
                    break
                changes = save(connection, lineup, fresh)
                state.set_setting(connection, _BOOKMARK_SETTING, (job, rows[done - 1]) if done < len(rows) else None)
            changed += sum(old != new.pre_category for (_, old), (_, new) in zip(before, changes, strict=True))
            progress(done / len(rows), Message("labelling.progress", done=done, total=len(rows)))
        else:
            return changed
    return changed + relabel(project, chosen, progress, reuse=reuse)


def batches_of(project: Project, rows: Sequence[int]) -> Iterator[list[int]]:
    """Stored records' rows, in batches for labelling. No transaction stays open between two."""
    for some in chunks(rows, BATCH):
        with project.database.read() as connection:
            batches = list(row_batches(connection, some, BATCH))
        yield from batches


def label_new(lineup: Lineup, new: Sequence[Record]) -> list[tuple[Packed, Attempt]]:
    """All that an import works out from the records' texts, and so gives to other processes."""
    return list(zip(lineup(new), map(attempt_of, new), strict=True))


def save(connection: Connection, lineup: Lineup, fresh: Sequence[tuple[int, Packed]]) -> list[tuple[int, Packed]]:
    """Stores new pre-labels, and returns them as merged with what the judge said earlier."""
    assessments.replace(connection, [(row, new.assessments) for row, new in fresh], sparing=JUDGES)
    changes = _with_judges(connection, lineup, fresh)
    prelabels.replace(connection, changes)
    return changes


def _with_judges(
    connection: Connection, lineup: Lineup, fresh: Sequence[tuple[int, Packed]]
) -> list[tuple[int, Packed]]:
    """Read under the write lock, so that a judge that is running meanwhile loses nothing."""
    labelled = dict(fresh)
    judged = assessments.of_rows(connection, list(labelled), JUDGES)
    for stored in records.by_rows(connection, list(judged), findings=False):
        labelled[stored.row] = lineup.with_judges(stored.record, labelled[stored.row], judged[stored.row])
    return list(labelled.items())
