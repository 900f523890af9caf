"""A mode's rate in one version: by its detector, corrected by people's answers on a random sample."""

from enum import StrEnum
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from llm_triage.analytics.analysis.correction import CODE, UNKNOWN, Floats, Ints, Records, Sample, corrected_rate
from llm_triage.analytics.estimates import Estimate, rate, sums_of
from llm_triage.core.message import Message
from llm_triage.core.taxonomy import Category

# An audit's estimators work on categories, so these two stand for a mode's two answers.
PRESENT, ABSENT = Category.OTHER, Category.NO_ERROR


class RateSource(StrEnum):
    MARKS = "marks"  # People marked every record.
    CORRECTED = "corrected"
    AUDIT = "audit"  # With no detector.
    MERGED_MARKS = "merged_marks"  # As MARKS, but some records were checked for only one of two merged modes.
    DETECTOR = "detector"

    @property
    def provisional(self) -> bool:
        return self in (RateSource.MERGED_MARKS, RateSource.DETECTOR)

    @property
    def text(self) -> Message:
        return Message(f"mode_source.{self}")


class ModeEvidence(NamedTuple):
    """What is known of one mode on some records, a position each. NaN stands for no answer."""

    detected: Floats  # 1 or 0.
    marked: Floats  # The share of its reviewers who say that it is present.
    audited: NDArray[np.bool_]  # In the usable part of its version's audit.
    in_doubt: NDArray[np.bool_]  # Its marks answer for only one of two modes that were since merged.

    def at(self, places: NDArray[np.bool_] | NDArray[np.intp]) -> Self:
        return type(self)(self.detected[places], self.marked[places], self.audited[places], self.in_doubt[places])

    @property
    def assessed(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.detected)

    @property
    def all_marked(self) -> bool:
        return not np.isnan(self.marked).any()

    @property
    def all_checked(self) -> bool:
        return self.all_marked and not self.in_doubt.any()

    def with_sample(self, prompts: Ints, weights: Floats) -> tuple[Records, Sample]:
        """The records, and those whose marks are a fair sample: all if all are checked, else the audit's."""
        codes = np.select([self.detected == 1, self.detected == 0], [CODE[PRESENT], CODE[ABSENT]], UNKNOWN)
        records, fair = Records(prompts, codes, weights), self.audited | self.all_checked
        answers = np.zeros((int(fair.sum()), len(CODE)))
        answers[:, CODE[PRESENT]], answers[:, CODE[ABSENT]] = self.marked[fair], 1 - self.marked[fair]
        return records, Sample(records.where(fair), answers)


class SourcedRate(NamedTuple):
    estimate: Estimate
    source: RateSource


def best_rate(prompts: Ints, evidence: ModeEvidence) -> SourcedRate | None:
    """From the firmest source. Marks count only if they cover every record, or are a random sample."""
    marked = share_of_answers(prompts, evidence.marked) if evidence.all_marked else None
    if marked and evidence.all_checked:
        return SourcedRate(marked, RateSource.MARKS)
    records, sample = evidence.with_sample(prompts, np.ones(len(prompts)))
    if corrected := corrected_rate(records.population(), sample, [PRESENT]):
        return SourcedRate(corrected, RateSource.CORRECTED if evidence.assessed.any() else RateSource.AUDIT)
    if marked:
        return SourcedRate(marked, RateSource.MERGED_MARKS)
    detected = share_of_answers(prompts, evidence.detected)
    return SourcedRate(detected, RateSource.DETECTOR) if detected else None


def share_of_answers(prompts: Ints, answers: Floats) -> Estimate | None:
    """Among the records that have an answer, with the prompt as the unit."""
    known = ~np.isnan(answers)
    places = np.unique(prompts[known], return_inverse=True)[1]
    return rate(sums_of(np.bincount(places, answers[known]), np.bincount(places)))
