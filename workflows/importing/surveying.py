"""Compares a file with what the project holds, before anything is stored."""

import shlex
import shutil
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

from llm_triage.core.batches import sized_batches
from llm_triage.core.errors import InputError
from llm_triage.core.message import Message
from llm_triage.core.progress import Progress, silent
from llm_triage.core.record import UNNAMED_VERSION, Record
from llm_triage.core.renames import renamed, version_of, with_version
from llm_triage.db.database import Connection
from llm_triage.db.importing import held
from llm_triage.db.importing.held import PastImport
from llm_triage.db.importing.imports import CONTENT_DIGITS, READERS
from llm_triage.db.project import renaming
from llm_triage.formats.reading import Row
from llm_triage.formats.rows import FileOrStream
from llm_triage.workflows.importing.readings import pair_readings
from llm_triage.workflows.importing.recognising import Recogniser
from llm_triage.workflows.importing.record_keys import KeyMaker
from llm_triage.workflows.importing.sources import Earlier, GoodRows, Source
from llm_triage.workflows.project import Project, Role

_SAMPLE = 200  # Rows that are looked for under other versions, and tried as older readings.
_MISSES = 20  # The search under one version ends when so many rows are missing and none was found.
_NEARLY_ALL = 0.9  # Two versions can give the same output for many prompts.


@dataclass
class Survey:
    """What importing a file would do."""

    dataset: str
    warnings: list[Message] = field(default_factory=list)
    renames: dict[str, str] | None = None  # Not None if the file is one that was imported before a rename.
    other_readings: dict[str, int] = field(default_factory=dict)  # From a row's key to its stored record.
    copies_in: set[str] = field(default_factory=set)  # Datasets that the warnings say hold the same rows.


class Rehearsal(NamedTuple):
    """What an import would say of a file before storing it."""

    headline: Message
    details: list[Message]
    warnings: list[Message]


def dataset_name(name: str) -> str:
    if not name.strip():
        raise InputError(Message("import.no_dataset_name"))
    return name.strip().encode(errors="replace").decode()


def rereadable(source: Source, stack: ExitStack) -> Source:
    """A pipe can be read only once, so it is copied to a temporary file."""

    def copied(file: FileOrStream) -> FileOrStream:
        is_pipe = file.is_fifo() if isinstance(file, Path) else not file.seekable()
        if not is_pipe:
            return file
        copy = stack.enter_context(TemporaryFile())  # noqa: SIM115
        shutil.copyfileobj(stack.enter_context(file.open("rb")) if isinstance(file, Path) else file, copy)
        return copy

    requests = source.options.requests
    return source._replace(
        file=copied(source.file), options=replace(source.options, requests=requests and copied(requests))
    )


def rehearse(project: Project, sources: Sequence[Source], skip_bad_rows: bool, progress: Progress) -> list[Rehearsal]:
    """Reads each file to its end as an import would, and stores nothing. A bad row raises the same error."""
    rehearsals = []
    with ExitStack() as stack:
        sources = [rereadable(source, stack) for source in sources]
        for source, found in zip(sources, survey_all(project, sources, progress), strict=True):
            with source.open() as reading:
                rows = GoodRows(reading, source.name, skip_bad_rows)
                deque(rows, maxlen=0)
            headline = Message("import.rehearsed", name=source.name, records=rows.taken)
            rehearsals.append(Rehearsal(headline, rows.report(), found.warnings))
    return rehearsals


def survey_all(project: Project, sources: Sequence[Source], progress: Progress) -> list[Survey]:
    """Takes `rereadable` sources. Also warns of files that would share a dataset only because of their names."""
    surveys = [survey(project, source, progress) for source in sources]
    by_name = defaultdict(list)
    for source, found in zip(sources, surveys, strict=True):
        if source.dataset is None:
            by_name[found.dataset].append(source.file)
            if len(set(by_name[found.dataset])) > 1:
                fix = Message("reimport.name_another_dataset")
                found.warnings.append(Message("reimport.files_of_one_name", dataset=found.dataset, fix=fix))
    return surveys


def survey(project: Project, source: Source, progress: Progress = silent) -> Survey:
    """Reads the whole file only if its dataset exists or has been renamed. Bad rows are left for the import."""
    project.require(Role.ADMIN, "import_records")
    asked = dataset_name(source.dataset or source.name)
    with project.database.read() as connection:
        scan = _Scan(connection, source, asked, progress)
        found = _conclude(scan)
        former = renaming.former_names(connection, "dataset")
        elsewhere = [each.dataset for each in scan.renamed_imports if each.dataset != asked]
        if not scan.recogniser.own and asked in former:
            elsewhere.append(former[asked])
        if elsewhere and source.earlier is not Earlier.KEEP_BOTH and scan.there.total() < scan.rows:
            there = _conclude(moved := _Scan(connection, source, elsewhere[0], progress))
            if there.renames is not None or there.other_readings or moved.is_same_file(moved.there):
                there.warnings.insert(0, Message("reimport.file_of_renamed_dataset", old=asked, new=there.dataset))
                there.renames = there.renames or {}
                return there
    return found


class _Scan:
    """One pass over a file, which counts the rows that each import holds."""

    def __init__(self, connection: Connection, source: Source, dataset: str, progress: Progress) -> None:
        self.connection, self.source, self.dataset = connection, source, dataset
        self.recogniser = Recogniser(connection, dataset)
        self.rows = 0
        self.there: Counter[int] = Counter()  # By import.
        self.renamed: Counter[int] = Counter()
        self.sample: dict[str, Record] = {}  # The first rows that are not there.
        self._names: set[str | None] = set()
        whole = self.recogniser.own or dataset in renaming.former_names(connection, "dataset")
        if not self.recogniser.imports:
            return
        for keyed in self._batches():
            found = self.recogniser.find(connection, keyed)
            self.rows += len(keyed)
            self.there.update(each.import_id for each in found.there.values())
            self.renamed.update(each.import_id for each in found.renamed.values())
            unknown = {key: record for key, record in keyed.items() if key not in found.there}
            self._names.update(name for each in unknown.values() for name in (version_of(each), each.base_model))
            self.sample.update(islice(unknown.items(), _SAMPLE - len(self.sample)))
            progress(None, Message("reimport.comparing", rows=self.rows))
            if not whole:
                break

    @property
    def renamed_imports(self) -> list[PastImport]:
        return [self.recogniser.imports[number] for number, _ in self.renamed.most_common()]

    def is_same_file(self, imports: Mapping[int, int]) -> bool:
        """Whether the file has only rows that are stored, or is a longer copy of one of these imports."""
        found, past = self.there + self.renamed, self.recogniser.imports
        return found.total() == self.rows or any(n in past and found[n] == past[n].records for n in imports)

    def renames(self, imports: Sequence[PastImport]) -> dict[str, str]:
        """Those of these imports that apply to the names in the file."""
        pairs = (pair for each in imports for pair in (each.renames or {}).items())
        return {old: new for old, new in pairs if old in self._names}

    def unmatched(self) -> tuple[dict[str, Record], set[int]]:
        """Reads the file again, for all of its new rows and the stored records that the others are."""
        new, matched = dict[str, Record](), set[int]()
        for keyed in self._batches():
            there = self.recogniser.find(self.connection, keyed).there
            matched.update(each.row for each in there.values())
            new |= {key: record for key, record in keyed.items() if key not in there}
        return new, matched

    def _batches(self) -> Iterator[dict[str, Record]]:
        keys = KeyMaker(self.dataset)
        with self.source.open() as reading:
            for batch in sized_batches((row.record for row in reading if isinstance(row, Row)), _SAMPLE):
                yield {keys.key_of(record): record for record in batch}


def _conclude(scan: _Scan) -> Survey:
    found = Survey(scan.dataset)
    leaves_repeats_out = scan.source.earlier is not Earlier.KEEP_BOTH
    if leaves_repeats_out and scan.renamed and scan.is_same_file(scan.renamed):
        found.renames = scan.renames(scan.renamed_imports)
    elif scan.sample:
        if leaves_repeats_out:
            _find_other_readings(scan, found)
        if not found.other_readings:
            _find_copies(scan, found)
            _find_another_file(scan, found)
    renames = (found.renames or {}).items()
    found.warnings += [Message("reimport.file_of_renamed_version", old=old, new=new) for old, new in renames]
    return found


def _find_another_file(scan: _Scan, found: Survey) -> None:
    by_its_name = found.dataset == scan.source.name.strip() and scan.recogniser.own
    if by_its_name and not (found.warnings or scan.is_same_file(scan.there)):
        size = sum(each.records for each in scan.recogniser.own.values())
        new = scan.rows - scan.there.total()
        fix = Message("reimport.name_another_dataset")
        found.warnings.append(Message("reimport.joins_dataset", dataset=found.dataset, held=size, new=new, fix=fix))


def _find_other_readings(scan: _Scan, found: Survey) -> None:
    replacing, given = scan.source.earlier is Earlier.REPLACE, list(scan.source.options.fixed)
    suspects = [
        each
        for each in scan.recogniser.own.values()
        if (replacing or each.readers != READERS) and not each.probe and scan.there[each.number] < each.records
    ]

    def stored(past: PastImport) -> Iterator[tuple[int, Record]]:
        for holder, record in held.as_imported(scan.connection, [past.number]):
            yield holder.row, renamed(record, past.renames or {})

    def paired(past: PastImport, old: dict[int, Record], new: dict[str, Record]) -> dict[str, int]:
        rows = {key: renamed(record, past.renames or {}) for key, record in new.items()}
        return pair_readings(old, rows, given, strict=not replacing)

    def likely(past: PastImport) -> bool:
        """Tries the first rows, so that adding a file to a large dataset does not load all of both."""
        return bool(scan.there[past.number] or paired(past, dict(islice(stored(past), _SAMPLE)), scan.sample))

    if not (suspects := [each for each in suspects if replacing or likely(each)]):
        return
    new, matched = scan.unmatched()
    for past in suspects:
        old = {row: record for row, record in stored(past) if row not in matched}
        pairs = paired(past, old, new)
        if not pairs or 2 * len(pairs) < min(len(old), len(new)):
            continue
        found.other_readings |= pairs
        if renames := scan.renames([past]):
            found.renames = (found.renames or {}) | renames
        new = {key: record for key, record in new.items() if key not in pairs}
        if replacing and len(old) > len(pairs):
            found.warnings.append(Message("reimport.not_replaced", count=len(old) - len(pairs), number=past.number))
    if found.other_readings and not replacing:
        size, fix = len(found.other_readings), Message("reimport.replace_or_keep_both")
        found.warnings.append(Message("reimport.older_reading", dataset=found.dataset, count=size, fix=fix))


def _find_copies(scan: _Scan, found: Survey) -> None:
    """Warns of an import that holds the same rows under another version, or in another dataset."""
    by_version = defaultdict(list)
    for record in scan.sample.values():
        by_version[version_of(record)].append(record)
    imports = {number: each for number, each in scan.recogniser.imports.items() if not each.probe}
    first_names = sorted({name for each in imports.values() for name in (*each.versions, *(each.renames or ()))})
    reread = _first_contents(scan.connection, [n for n, each in imports.items() if each.renames is not None])
    for version, records in by_version.items():
        for first_name in first_names:
            named = (with_version(each, first_name) for each in records)
            for number, hits in _hits(scan.connection, named, reread).items():
                past = imports.get(number)
                if not past or hits < _NEARLY_ALL * min(len(records), past.records):
                    continue
                name = (past.renames or {}).get(first_name, first_name)
                if warning := _copy_warning(version, name, past.dataset, found):
                    found.warnings += [warning] * (warning not in found.warnings)


def _first_contents(connection: Connection, imports: Iterable[int]) -> set[tuple[str, int]]:
    """(hash of the fields, import) of each import's first records. The key of a replaced record has an older hash."""
    keys = KeyMaker("")
    first = (each for number in imports for each in islice(held.as_imported(connection, [number]), _SAMPLE))
    return {(keys.key_of(record)[:CONTENT_DIGITS], holder.import_id) for holder, record in first}


def _hits(connection: Connection, records: Iterable[Record], reread: set[tuple[str, int]]) -> Counter[int]:
    """How many of the records each import holds."""
    keys, hits, others = KeyMaker(""), Counter[int](), {number for _, number in reread}
    for tried, record in enumerate(records):
        if tried == _MISSES and not hits:
            break
        content = keys.key_of(record)[:CONTENT_DIGITS]
        hits.update(held.imports_with_content(connection, content) | {n for n in others if (content, n) in reread})
    return hits


def _copy_warning(version: str, stored_as: str, dataset: str, found: Survey) -> Message | None:
    if version == stored_as:
        if dataset == found.dataset:
            return None
        found.copies_in.add(dataset)
        return Message("reimport.same_rows_elsewhere", dataset=dataset)
    if version == UNNAMED_VERSION:
        return Message("reimport.same_rows_with_a_version", dataset=dataset, stored_as=stored_as)
    fix = Message("reimport.rename_instead", old=shlex.quote(stored_as), new=shlex.quote(version))
    id_ = "reimport.same_rows_without_a_version" if stored_as == UNNAMED_VERSION else "reimport.same_rows"
    return Message(id_, dataset=dataset, stored_as=stored_as, version=version, fix=fix)
