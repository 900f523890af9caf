"""Suggests modes from reviewers' notes, graders' reasons and failing records, by their wording."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from llm_triage.analytics.modes.grouping import by_prompt, failure_text, groups
from llm_triage.classifier.judge.question import brief
from llm_triage.classifier.text import excerpt
from llm_triage.core.errors import InputError
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.core.message import Message, sentences
from llm_triage.core.metadata import grader_reason
from llm_triage.core.progress import Progress, silent
from llm_triage.core.review import ReviewKind, standing
from llm_triage.core.stored import StoredRecord
from llm_triage.core.taxonomy import FAILURES, Category, Outcome
from llm_triage.db.modes import notes
from llm_triage.db.project import records
from llm_triage.workflows.modes import managing, marking, suggestions
from llm_triage.workflows.modes.suggestions import ModeSuggestion
from llm_triage.workflows.project import Project, Role, blinding

_READ = 1000  # Of the records with a note, and of the failing ones.
_MOST_SUGGESTIONS = 10
_EXAMPLES = 5


class NotedRecord(NamedTuple):
    stored: StoredRecord
    note: str  # Its reviewers', or empty.

    @property
    def remark(self) -> str:
        return self.note or grader_reason(self.stored.record.metadata) or ""


@dataclass(frozen=True)
class SuggestionResult:
    read: int
    suggested: int
    repeats: int  # Left out, as a mode already or as dismissed.
    by_judge: bool = False
    invented: int = 0  # Examples that the judge was never shown.
    unusable: int = 0  # Its proposals with no name or no real example.

    @property
    def summary(self) -> Message:
        return sentences(
            Message("suggestion.result", records=self.read, suggested=self.suggested),
            Message("suggestion.repeats", repeats=self.repeats) if self.repeats else None,
            None if self.by_judge else Message("suggestion.topics"),
        )

    @property
    def warnings(self) -> list[Message]:
        invented = [Message("suggestion.invented", examples=self.invented)] if self.invented else []
        return invented + ([Message("suggestion.unusable", modes=self.unusable)] if self.unusable else [])


def by_wording(project: Project, chosen: Filter = EVERYTHING, progress: Progress = silent) -> SuggestionResult:
    """Groups the notes and graders' reasons, and then, by category, the failures that have neither."""
    project.require(Role.REVIEWER, "suggest_modes")
    progress(None, Message("finder.reading"))
    material = material_in(project, chosen)
    remarked = [each for each in material if each.remark]
    found = [
        _of_group([remarked[place].stored for place in members], words, brief(remarked[members[0]].remark))
        for members, words in groups([each.remark for each in remarked], len(remarked), boilerplate=1)
        if words
    ]
    rest = _groups_of_failures([each.stored for each in material if not each.remark])
    found += sorted(rest, key=lambda each: -(each.size or 0))
    return SuggestionResult(len(material), *offer_new(project, found))


def material_in(project: Project, chosen: Filter) -> list[NotedRecord]:
    """A fixed random sample of the records with a note and of the failing ones, without bad test items."""
    chosen = replace(chosen, in_rates=True)
    with project.database.read() as connection:
        failing = records.rows_matching(connection, replace(chosen, outcome=chosen.outcome or (Outcome.FAIL,)))
        drawn = (Random(0).sample(own, min(len(own), _READ)) for own in (notes.noted_rows(connection, chosen), failing))
        read = records.by_rows(connection, list(dict.fromkeys(row for own in drawn for row in own)))
        noted = [NotedRecord(each, notes_on(each)) for each in blinding.without_withheld(project, connection, read)]
    if material := [each for each in noted if each.note or each.stored.label.category in FAILURES]:
        return material
    raise InputError(Message("suggestion.nothing_to_read"))


def notes_on(stored: StoredRecord) -> str:
    """Those of the verdicts that count. A deferral's note is a question."""
    answers = (each.verdict for each in standing(stored.history) if each.kind is not ReviewKind.DEFERRAL)
    return "\n".join(dict.fromkeys(verdict.note for verdict in answers if verdict and verdict.note))


def _groups_of_failures(failures: Sequence[StoredRecord]) -> Iterator[ModeSuggestion]:
    for category in FAILURES:
        own = [samples[-1] for samples in by_prompt(each for each in failures if each.label.category is category)]
        for members, words in groups([failure_text(each) for each in own]):
            if words:
                yield _of_group([own[place] for place in members], words, "")


def _of_group(members: Sequence[StoredRecord], words: tuple[str, ...], text: str) -> ModeSuggestion:
    name = excerpt(" ".join(words[:3]), managing.LONGEST_NAME)
    return ModeSuggestion(name, text, usual_category(members), example_keys(members), words, len(members))


def example_keys(examples: Sequence[StoredRecord]) -> tuple[str, ...]:
    return tuple(each.key for each in examples[:_EXAMPLES])


def usual_category(examples: Iterable[StoredRecord]) -> Category:
    counts = Counter(each.label.category for each in examples if each.label.category in FAILURES)
    return max(counts, key=counts.__getitem__, default=Category.OTHER)


def offer_new(project: Project, found: Sequence[ModeSuggestion]) -> tuple[int, int]:
    """Opens those that are new. Returns their number, and that of the repeats."""
    known = [(each.name, set(each.examples)) for each in suggestions.dismissed(project)]
    proposed = Filter(key=tuple(key for each in found for key in each.examples))
    for mode in managing.listing(project) if found else ():
        having = [row for row, present in marking.standing_marks(project, mode, proposed).items() if present]
        with project.database.read() as connection:
            known.append((mode.name, {each.key for each in records.by_rows(connection, having, findings=False)}))
    new = [each for each in found if not any(each.repeats(*other) for other in known)]
    suggestions.offer(project, new[:_MOST_SUGGESTIONS])
    return len(new[:_MOST_SUGGESTIONS]), len(found) - len(new)
