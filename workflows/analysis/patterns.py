"""Similar failures in groups, so that a team reads a few patterns and not every record."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from llm_triage.analytics.modes.grouping import by_prompt, failure_text, groups
from llm_triage.core.actions import Kind
from llm_triage.core.filters import Filter
from llm_triage.core.message import Message
from llm_triage.core.stored import StoredRecord
from llm_triage.core.taxonomy import FAILURES, Category, Outcome
from llm_triage.db.analysis.frames import label_frame
from llm_triage.db.project import records
from llm_triage.workflows.project import Project, blinding

READ_OF_A_KIND = 400


class Pattern(NamedTuple):
    kind: Kind
    words: tuple[str, ...]  # Empty for the failures of this kind that fit no closer group.
    failures: int
    estimated: bool  # From a sample of its kind.
    whole_kind: bool
    example: StoredRecord  # The most typical.
    keys: list[str]

    @property
    def description(self) -> Message:
        if self.words:
            message_id = "patterns.about_sharing" if self.estimated else "patterns.sharing"
            return Message(message_id, count=self.failures, words=self.words)
        if self.whole_kind:
            return Message("count.failure", count=self.failures)
        return Message("patterns.about_ungrouped" if self.estimated else "patterns.ungrouped", count=self.failures)


def patterns(project: Project, version: str, chosen: Filter) -> list[Pattern]:
    """The largest first. No pattern mixes kinds of failure, so each has one remedy."""
    failed = replace(chosen, model_version=(version,), outcome=chosen.outcome or (Outcome.FAIL,))
    found: list[Pattern] = []
    with project.database.read() as connection:
        frame = label_frame(connection, failed, ("record", "category", "subtype")).fillna({"subtype": ""})
        for (category, subtype), own in frame.groupby(["category", "subtype"]):
            kind, rows = Kind(Category(str(category)), str(subtype) or None), sorted(own["record"].tolist())
            if kind.category not in FAILURES:
                continue
            drawn = records.by_rows(connection, sorted(Random(0).sample(rows, min(len(rows), READ_OF_A_KIND))))
            sample = blinding.without_withheld(project, connection, drawn)
            found += _patterns_of(kind, sample, len(rows))
    return sorted(found, key=lambda pattern: -pattern.failures)


def representative(found: Sequence[Pattern], most: int) -> list[Pattern]:
    """The largest pattern of each category, then the largest of the rest, in the order given."""
    first = {pattern.kind.category: place for place, pattern in reversed(list(enumerate(found)))}
    places = sorted(range(len(found)), key=lambda place: place not in first.values())[:most]
    return [found[place] for place in sorted(places)]


def _patterns_of(kind: Kind, sample: Sequence[StoredRecord], total: int) -> Iterator[Pattern]:
    prompts = by_prompt(sample)
    for members, words in groups([failure_text(own[0]) for own in prompts]):
        keys = [each.key for member in members for each in prompts[member]]
        whole = len(keys) == len(sample)
        failures, estimated = round(len(keys) * total / len(sample)), len(sample) < total and not whole
        yield Pattern(kind, words, failures, estimated, whole, prompts[members[0]][0], keys)
