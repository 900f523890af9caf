"""Reads many records for a search or a detector. No snapshot stays open meanwhile."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from llm_triage.classifier.rules_labeller import RulesLabeller
from llm_triage.core.message import Message
from llm_triage.core.progress import Progress
from llm_triage.core.stored import StoredRecord
from llm_triage.db.bulk import chunks
from llm_triage.db.labelling import assessments
from llm_triage.db.project import records
from llm_triage.workflows.project import Project
from llm_triage.workflows.project.parallel import map_batches

if TYPE_CHECKING:
    from llm_triage.classifier.modes.traits import Matrix

_BATCH = 500


def batches(project: Project, rows: Sequence[int], progress: Progress) -> Iterator[list[StoredRecord]]:
    """Without their findings. No batch is empty."""
    for number, chunk in enumerate(chunks(rows, _BATCH)):
        progress(number * _BATCH / len(rows), Message("finder.reading"))
        with project.database.read() as connection:
            batch = records.by_rows(connection, chunk, findings=False)
        if batch:
            yield batch


def traits_of(
    project: Project, rows: Sequence[int], progress: Progress, characters: int | None = None
) -> Iterator[tuple[list[int], "Matrix"]]:
    """The rows of each batch, and their traits."""
    from llm_triage.classifier.modes.traits import CHARACTERS, RuledRecord, traits

    def ruled() -> Iterator[tuple[list[int], list[RuledRecord]]]:
        for batch in batches(project, rows, progress):
            own = [each.row for each in batch]
            with project.database.read() as connection:
                signed = assessments.of_rows(connection, own, [RulesLabeller.name])
            # Findings of other rules would set apart the versions that were imported before the rules changed.
            said = {row: one.assessment for row, (one, *_) in signed.items() if one.version == RulesLabeller.version}
            yield own, [RuledRecord(each.record, said.get(each.row)) for each in batch]

    return map_batches(partial(traits, characters=characters or CHARACTERS), ruled())
