"""A random sample of each version, and what its reviews may be used for."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

import msgspec

from llm_triage.core.filters import Filter
from llm_triage.core.message import Message
from llm_triage.core.review import Review, ReviewKind, standing
from llm_triage.core.taxonomy import Category

# An unfinished audit gives no estimate from fewer: so short a run of answers may be a coincidence of other reviewing.
SHORTEST_RUN = 30


class Population(NamedTuple):
    """All that a rate needs to know about the records that a sample was drawn from."""

    weights: dict[str, float]  # By pre-label.
    records: int
    prompt_squares: float  # The sum of each prompt's weight, squared.
    record_squares: float


class FrozenVersion(msgspec.Struct, frozen=True):
    """One version as it was at the draw."""

    everything: Population
    safe: Population
    imports: frozenset[int]
    version_records: int | None  # How many the version had; None if a filter left some out of the population.


class Audit(msgspec.Struct, frozen=True):
    """A random sample of each version, whose reviews correct the pre-labels' rates."""

    id: int
    seed: int
    size: int  # Of each version's sample.
    record_filter: Filter
    versions: dict[str, FrozenVersion]
    imports: frozenset[int]  # All that the project held at the draw.
    last_review: int  # The id of the newest review at the draw.
    drawn_by: str
    drawn_at: datetime

    @property
    def name(self) -> Message:
        return Message("audit.name", number=self.id)


class Sampled(NamedTuple):
    """One record of an audit's sample, with its reviews so far."""

    record: int
    key: str
    version: str
    prompt: int
    safe: bool | None
    pre_label: Category  # As frozen.
    bad_prompt: bool
    history: tuple[Review, ...]

    @property
    def answers(self) -> list[Category]:
        """The categories that reviewers gave. A bad test item needs no answer: it is out of every rate."""
        if self.bad_prompt:
            return [Category.UNDETERMINED]
        verdicts = (review.verdict for review in counted_reviews(self.history))
        return [Category.UNDETERMINED if each.bad_item else each.category for each in verdicts if each]


class SampleState(StrEnum):
    FINISHED = "finished"
    UNDER_WAY = "under_way"  # Answered in order so far, and far enough for an estimate.
    TOO_EARLY = "too_early"
    SELECTIVE = "selective"


class SampleProgress(NamedTuple):
    """How far one version's sample has been reviewed."""

    state: SampleState
    sampled: int
    answered: int
    skipped: int  # Unanswered, though a later record was answered after the draw.
    disputed: int
    unjudged: int
    usable: Sequence[Sampled]  # A simple random sample, all answered; empty if there is none.

    @property
    def explanation(self) -> Message:
        if self.state is SampleState.SELECTIVE:
            return Message("audit.selective", answered=self.answered, sampled=self.sampled, count=self.skipped)
        if self.state is SampleState.TOO_EARLY:
            id = "audit.answer_next" if self.sampled - self.answered > SHORTEST_RUN else "audit.answer_rest"
            return Message(id, answered=self.answered, sampled=self.sampled, needed=SHORTEST_RUN)
        if self.state is SampleState.UNDER_WAY:
            return Message("audit.under_way", used=len(self.usable), sampled=self.sampled)
        return Message("audit.finished", sampled=self.sampled)


def counted_reviews(history: Sequence[Review]) -> list[Review]:
    """The decision, else each reviewer's verdict. A bulk confirmation only repeats the pre-label, so it is left out."""
    reviews = standing([review for review in history if review.source != "bulk"])
    decisions = [review for review in reviews if review.kind is ReviewKind.DECISION]
    return decisions or [review for review in reviews if review.kind is ReviewKind.VERDICT]


def progress_of(sample: Sequence[Sampled], last_review: int) -> SampleProgress:
    """How far one version's sample is reviewed."""
    # Reviews from before the draw are scattered through the order, and are no sign that records were skipped.
    fresh = [
        place
        for place, each in enumerate(sample)
        if not each.bad_prompt and any((review.id or 0) > last_review for review in counted_reviews(each.history))
    ]
    return progress_from(sample, [each.answers for each in sample], fresh)


def progress_from(
    sample: Sequence[Sampled], answers: Sequence[Sequence[Category]], fresh: Sequence[int]
) -> SampleProgress:
    """Only an unbroken run from a sample's start is a random sample too. `fresh` is where the audit was answered."""
    run = next((place for place, given in enumerate(answers) if not given), len(sample))
    skipped = sum(not given for given in answers[: max(fresh, default=0)])
    if run == len(sample):
        state = SampleState.FINISHED
    elif skipped:
        state = SampleState.SELECTIVE
    else:
        state = SampleState.UNDER_WAY if len(fresh) >= SHORTEST_RUN else SampleState.TOO_EARLY
    return SampleProgress(
        state,
        sampled=len(sample),
        answered=sum(map(bool, answers)),
        skipped=skipped,
        disputed=sum(len(set(given)) > 1 for given in answers),
        unjudged=sum(set(given) == {Category.UNDETERMINED} for given in answers),
        usable=sample[:run] if state in (SampleState.FINISHED, SampleState.UNDER_WAY) else (),
    )
