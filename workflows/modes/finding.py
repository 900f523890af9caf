"""Finds more records of a mode: the unmarked ones, likeliest first, by a ranking that learns from each mark."""

import threading
from collections.abc import Collection, Iterator
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from llm_triage.core.assessment import Assessment
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.core.message import Message
from llm_triage.core.metadata import GRADER_REASON
from llm_triage.core.modes import Mode
from llm_triage.core.progress import Progress, silent
from llm_triage.core.record import Record
from llm_triage.core.stored import StoredRecord
from llm_triage.db.bulk import chunks
from llm_triage.db.filtering import visible_imports
from llm_triage.db.modes import modes
from llm_triage.db.project import records, state
from llm_triage.workflows.modes import marking
from llm_triage.workflows.modes.reading import traits_of
from llm_triage.workflows.project import Project, blinding

if TYPE_CHECKING:
    from llm_triage.classifier.modes.ranking import Ranker

_CHARACTERS_IN_ALL = 80_000_000  # Of replies. In a large project less of each is read, to bound time and memory.
_FEWEST_CHARACTERS = 400


class Likeliest(NamedTuple):
    records: list[StoredRecord]
    present: int  # Records marked so far, in the whole project.
    absent: int

    @property
    def notes(self) -> list[Message]:
        if not self.records:
            return [Message("finder.none_left")]
        return [] if self.present else [Message("finder.no_examples")]


class _Index(NamedTuple):
    holds: object  # Which project and imports it was made from.
    rows: list[int]
    places: dict[int, int]
    ranker: "Ranker"


_latest: _Index | None = None  # One serves every mode, filter and reviewer.
_lock = threading.Lock()


def mode_in_address(project: Project, name: str) -> Mode | None:
    """The mode that has this name, or had it before a rename or a merge."""
    with project.database.read() as connection:
        return modes.find(connection, name)


def likeliest(
    project: Project,
    mode: Mode,
    limit: int,
    chosen: Filter = EVERYTHING,
    skipped: Collection[str] = (),
    progress: Progress = silent,
) -> Likeliest:
    """The next records for this person to read. None is marked for the mode, withheld, or has a key in `skipped`.

    The first call reads every record. Later calls in the same process are quick until records are imported or deleted.
    """
    marked = marking.marked(project, mode)
    present = [row for row, each in marked.items() if each.present]
    absent = [row for row, each in marked.items() if each.present is False]
    with project.database.read() as connection:
        wanted = None if chosen == EVERYTHING else set(records.rows_matching(connection, chosen))
    ranked = _ranked(project, mode, present, absent, progress)
    candidates = (row for row in ranked if row not in marked and (wanted is None or row in wanted))
    readable = (each for each in _readable(project, candidates, limit) if each.key not in skipped)
    return Likeliest(list(islice(readable, limit)), len(present), len(absent))


def is_ready(project: Project) -> bool:
    """Whether `likeliest` will be quick."""
    return _latest is not None and _latest.holds == _holdings(project)


def prepare(project: Project, progress: Progress = silent) -> None:
    _index(project, progress)


def _ranked(project: Project, mode: Mode, present: list[int], absent: list[int], progress: Progress) -> Iterator[int]:
    from llm_triage.classifier.modes.traits import RuledRecord, traits

    if (index := _index(project, progress)) is None:
        return
    text = f"{mode.name}\n{mode.definition}"
    description = traits([RuledRecord(Record(text, metadata={GRADER_REASON: text}), Assessment())])
    yes, no = ([index.places[row] for row in rows if row in index.places] for rows in (present, absent))
    for place in (-index.ranker.scores(yes, no, description)).argsort(kind="stable"):
        yield index.rows[place]


def _readable(project: Project, rows: Iterator[int], at_a_time: int) -> Iterator[StoredRecord]:
    """The records that are not withheld. A place in the ranking would tell what the rules found in one that is."""
    for chunk in chunks(rows, min(max(at_a_time, 20), 500)):
        with project.database.read() as connection:
            batch = blinding.without_withheld(project, connection, records.by_rows(connection, chunk))
        yield from batch


def _index(project: Project, progress: Progress) -> _Index | None:
    """None for a project with no records."""
    global _latest
    from llm_triage.classifier.modes.ranking import Ranker
    from llm_triage.classifier.modes.traits import CHARACTERS

    with _lock:
        if not is_ready(project):
            _latest, holds = None, _holdings(project)
            with project.database.read() as connection:
                every = records.rows_matching(connection, EVERYTHING)
            characters = min(max(_CHARACTERS_IN_ALL // max(len(every), 1), _FEWEST_CHARACTERS), CHARACTERS)
            if read := list(traits_of(project, every, progress, characters)):
                rows = [row for own, _ in read for row in own]
                places = {row: place for place, row in enumerate(rows)}
                _latest = _Index(holds, rows, places, Ranker([matrix for _, matrix in read]))
        return _latest


def _holdings(project: Project) -> object:
    with project.database.read() as connection:
        return project.database.name, state.read(connection).uid, visible_imports(connection)
