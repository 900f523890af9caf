"""Stores and pre-labels records: all of them, or none."""

import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial
from itertools import chain

from llm_triage.core.batches import bytes_of, sized_batches
from llm_triage.core.message import Message
from llm_triage.core.modes import NamedMark
from llm_triage.core.ordering import natural_key
from llm_triage.core.progress import Progress, silent
from llm_triage.core.record import UNNAMED_VERSION, Record
from llm_triage.core.review import Review
from llm_triage.core.scores import names_an_id, score_columns
from llm_triage.db import facets
from llm_triage.db.importing import imports
from llm_triage.db.modes.brought import store_marks
from llm_triage.db.project import datasets, versions
from llm_triage.db.review import reviews
from llm_triage.formats.names import first_few
from llm_triage.formats.reading import Row
from llm_triage.workflows.importing.completing import Completions
from llm_triage.workflows.importing.publishing import publish
from llm_triage.workflows.importing.recognising import Recognised, Recogniser
from llm_triage.workflows.importing.record_keys import KeyMaker
from llm_triage.workflows.importing.sources import Earlier, GoodRows, Source
from llm_triage.workflows.importing.staging import staging
from llm_triage.workflows.importing.surveying import Survey, dataset_name, rereadable, survey_all
from llm_triage.workflows.labelling.lineup import lineup_of, score_rule_in_use
from llm_triage.workflows.labelling.prelabelling import BATCH, label_new
from llm_triage.workflows.project import Project, Role
from llm_triage.workflows.project.parallel import map_batches

_VERSIONS_NAMED = 5


@dataclass
class ImportResult:
    dataset: str
    added: int = 0
    already_there: int = 0
    reviews: int = 0
    skipped: int = 0
    details: list[Message] = field(default_factory=list)
    warnings: list[Message] = field(default_factory=list)
    score_columns: list[str] = field(default_factory=list)  # Likely scores first.
    replaced: int = 0
    older_reading: int = 0  # Rows that were left out, because the dataset holds them as an earlier release read them.
    number: int | None = None  # For undoing it. None if nothing was stored.

    @property
    def rows(self) -> int:
        return self.added + self.already_there + self.replaced + self.older_reading

    @property
    def headline(self) -> Message:
        others = {
            "import.already_there": self.already_there,
            "reimport.replaced_count": self.replaced,
            "reimport.older_reading_count": self.older_reading,
            "import.skipped": self.skipped,
            "import.reviews_added": self.reviews,
        }
        details = [Message(id_, count=number) for id_, number in others.items() if number]
        id_ = "import.imported_with_details" if details else "import.imported"
        return Message(id_, added=self.added, dataset=self.dataset, details=details)


def import_files(
    project: Project,
    sources: Sequence[Source],
    *,
    skip_bad_rows: bool = False,
    progress: Progress = silent,
    warn: Callable[[Message], None] | None = None,
) -> list[ImportResult]:
    """Nothing becomes visible until every file has been read.

    `warn` gets the warnings that are known before anything is stored. Without it, they are in the results.
    """
    project.require(Role.ADMIN, "import_records")
    with ExitStack() as stack:
        sources = [rereadable(source, stack) for source in sources]
        surveys = survey_all(project, sources, progress)
        if warn:
            for warning in chain.from_iterable(each.warnings for each in surveys):
                warn(warning)
        writers = stack.enter_context(staging(project, [each.dataset for each in surveys], False, progress))
        staged: list[_Import] = []
        for source, found, writer in zip(sources, surveys, writers, strict=True):
            writer.file = source.name.encode(errors="replace").decode()
            with source.open() as reading:
                job = _Import(project, writer, found, source.earlier is Earlier.REPLACE)
                rows = GoodRows(reading, source.name, skip_bad_rows)
                job.store(rows, _meter(rows, job.result, progress))
            job.result.skipped, job.result.details = rows.skipped, rows.report()
            job.result.warnings = [] if warn else list(found.warnings)
            staged.append(job)
        progress(1.0, Message("import.counting"))
        return [job.publish(progress) for job in staged]


def import_records(
    project: Project, records: Iterable[Record], dataset: str, *, probe: bool = False, progress: Progress = silent
) -> ImportResult:
    """Probe outputs are evidence about their siblings, and count in no rate."""
    project.require(Role.ADMIN, "import_records")
    dataset = dataset_name(dataset)
    with staging(project, [dataset], probe, progress) as (writer,):
        job = _Import(project, writer, Survey(dataset))
        job.store((Row(record) for record in records), lambda message: progress(None, message))
        return job.publish(progress)


class _Import:
    def __init__(self, project: Project, writer: imports.Writer, found: Survey, replacing: bool = False) -> None:
        self.project, self.writer, self.result = project, writer, ImportResult(found.dataset)
        self._survey, self._replacing = found, replacing
        self._replaced: dict[str, int] = {}  # From the key that a new reading is stored with, to the record's row.
        writer.renames = found.renames
        self._reviews_of_known: list[tuple[int, Review]] = []
        self._marks: list[tuple[int, NamedMark]] = []  # Stored last, so that a failed import adds no mode.
        self._completions = Completions(project)
        self._unversioned = False
        self._lineup = lineup_of(project)

    def store(self, rows: Iterable[Row], report: Callable[[Message], None]) -> None:
        result = self.result
        with closing(map_batches(partial(label_new, self._lineup), self._new_batches(rows, report))) as labelled:
            for batch, labels in labelled:
                pairs = zip(batch, labels, strict=True)
                prepared = [self.writer.prepare(key, row.record, *label) for (key, row), label in pairs]
                with self.project.database.write(durable=False) as connection:
                    ids = self.writer.add(connection, prepared)
                    brought = [(id_, each) for id_, (_, row) in zip(ids, batch, strict=True) for each in row.reviews]
                    reviews.append(connection, brought)
                self._marks += [(id_, mark) for id_, (_, row) in zip(ids, batch, strict=True) for mark in row.marks]
                replaces = {
                    self._replaced[key]: id_ for id_, (key, _) in zip(ids, batch, strict=True) if key in self._replaced
                }
                self.writer.replaces |= replaces
                result.replaced += len(replaces)
                result.added += len(batch) - len(replaces)
                result.reviews += len(brought)
                self._unversioned |= any(row.record.model_version is None for _, row in batch)
                report(Message("count.record", count=result.rows))

    def publish(self, progress: Progress) -> ImportResult:
        if self.result.added or self.result.replaced:
            publish(self.project, self.writer, self._lineup, progress)
            self.result.number = self.writer.id
            if self._survey.warnings and not self.result.replaced:
                self.result.details.append(Message("past_import.how_to_undo", number=self.writer.id))
            self._describe_pairing()
            self._offer_scores()
        self.result.details += self._completions.apply()
        if self._reviews_of_known:
            self.result.reviews += reviews.append_unseen(self.project.database, self._reviews_of_known)
        if self._marks:
            with self.project.database.write() as connection:
                store_marks(connection, self._marks)
        return self.result

    def _new_batches(
        self, rows: Iterable[Row], report: Callable[[Message], None]
    ) -> Iterator[tuple[list[tuple[str, Row]], list[Record]]]:
        keys = KeyMaker(self.result.dataset)
        with self.project.database.read() as connection:
            recogniser = Recogniser(connection, self.result.dataset)
        for batch in sized_batches(rows, BATCH, lambda row: bytes_of(row.record)):
            keyed = {keys.key_of(row.record): row for row in batch}
            with self.project.database.read() as connection:
                found = recogniser.find(connection, keyed)
            if new := list(self._to_store(keyed, found)):
                yield new, [row.record for _, row in new]
            else:
                report(Message("count.record", count=self.result.rows))

    def _to_store(self, keyed: Mapping[str, Row], found: Recognised) -> Iterator[tuple[str, Row]]:
        """The rows to store, with their keys. The reviews of any other row go to the record that it is."""
        known = found.there if self._survey.renames is None else found.renamed | found.there
        self._completions.consider({holder.row: keyed[key].record for key, holder in known.items()})
        for key, row in keyed.items():
            stored = known[key].row if key in known else self._survey.other_readings.get(key)
            if stored is not None:
                self._reviews_of_known += [(stored, each) for each in row.reviews]
                self._marks += [(stored, mark) for mark in row.marks]
            if key in known:
                self.result.already_there += 1
            elif stored is not None and not self._replacing:
                self.result.older_reading += 1
            elif stored is None and key not in found.taken:
                yield key, row
            else:  # The record will not have the key that its fields give.
                own_key, self.writer.renames = f"{key}-i{self.writer.id}", self.writer.renames or {}
                if stored is not None:
                    self._replaced[own_key], row = stored, Row(row.record, row.at)
                yield own_key, row

    def _describe_pairing(self) -> None:
        result = self.result
        with self.project.database.read() as connection:
            pairing = imports.pairing(connection, self.writer.id, self.writer.tasks)
            repeats = imports.repeats_elsewhere(connection, self.writer.id, result.dataset)
            imported = versions.first_imports(connection)
        result.details += _pairs_of_latest(pairing.paired, imported)
        if self._unversioned:
            result.details.append(Message("import.unversioned", name=UNNAMED_VERSION))
        if pairing.clashing_prompts:
            result.warnings.append(Message("import.clashing_prompts", clashes=pairing.clashing_prompts))
        for dataset, repeated in repeats.items():
            if dataset not in self._survey.copies_in:
                result.warnings.append(Message("import.repeated_elsewhere", dataset=dataset, repeated=repeated))

    def _offer_scores(self) -> None:
        with self.project.database.read() as connection:
            numeric = score_columns(facets.by_column(datasets.values(connection, self.writer.id)))
            rule = score_rule_in_use(connection)
        self.result.score_columns = found = [name for name in numeric if not names_an_id(name)]
        if rule and rule.column in numeric:
            self.result.details.append(rule.description)
        elif found:
            how = Message("score_offer.how", column=shlex.quote(found[0]))
            self.result.details.append(Message("score_offer.columns", columns=first_few(found, 10), fix=how))


def _pairs_of_latest(paired: Mapping[tuple[str, str], int], imported: Mapping[str, int]) -> Iterator[Message]:
    """Of the new versions, and of those that each pairs with, the latest few are named and the rest are counted."""

    def oldest_first(names: Iterable[str]) -> list[str]:
        return sorted(names, key=lambda name: (imported.get(name, 0), natural_key(name)))

    new = oldest_first({version for version, _ in paired})
    for version in new[-_VERSIONS_NAMED:]:
        others = oldest_first(other for (each, other), pairs in paired.items() if each == version and pairs)
        shared = [Message("import.pairs_with", count=paired[version, o], version=o) for o in others[-_VERSIONS_NAMED:]]
        if unnamed := len(others) - len(shared):
            yield Message("import.paired_with_more", version=version, pairs=shared, count=unnamed)
        else:
            yield Message("import.paired" if shared else "import.unpaired", version=version, pairs=shared)
    if len(new) > _VERSIONS_NAMED:
        yield Message("import.pairs_not_listed", count=len(new) - _VERSIONS_NAMED)


def _meter(rows: GoodRows, result: ImportResult, progress: Progress) -> Callable[[Message], None]:
    def report(message: Message) -> None:
        read = rows.reading.progress  # Reading runs ahead of labelling.
        progress(read and read * result.rows / rows.taken, message)

    return report
