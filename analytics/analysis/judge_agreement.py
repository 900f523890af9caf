"""How often labels that a judge helped to give agree with reviews, on pass or fail."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from llm_triage.analytics.analysis.scorecard import ScoredRecord, share_right
from llm_triage.analytics.estimates import Estimate, mean_difference, sums_of
from llm_triage.analytics.wording import rate_text
from llm_triage.core.message import Message, sentences
from llm_triage.core.taxonomy import Category


class JudgeAgreement(NamedTuple):
    reviews: int
    agreement: Estimate | None
    true_positive_rate: Estimate | None  # Of the records that reviewers failed.
    true_negative_rate: Estimate | None

    @property
    def rates(self) -> tuple[Estimate | None, ...]:
        return self[1:]

    @property
    def summary(self) -> Message:
        if not self.agreement:
            return Message("judge.agreement.not_measured")
        found, passed = self.true_positive_rate, self.true_negative_rate
        return sentences(
            Message("judge.agreement.measured", share=rate_text(self.agreement), reviews=self.reviews),
            Message("judge.agreement.on_failures", share=rate_text(found)) if found else None,
            Message("judge.agreement.on_passes", share=rate_text(passed)) if passed else None,
        )

    def to_dict(self) -> dict[str, Any]:
        rates = zip(self._fields[1:], self.rates, strict=True)
        return {"reviews": self.reviews, **{name: rate and rate.to_dict() for name, rate in rates}}


def agreement_with(scored: Sequence[ScoredRecord]) -> JudgeAgreement:
    failures = [each for each in scored if each.reviewed is not Category.NO_ERROR]
    passes = [each for each in scored if each.reviewed is Category.NO_ERROR]
    rates = (share_right((each.prompt, _agrees(each)) for each in part) for part in (scored, failures, passes))
    return JudgeAgreement(len(scored), *rates)


def agreement_change(before: Sequence[ScoredRecord], after: Sequence[ScoredRecord]) -> tuple[Estimate, int, int] | None:
    """For the same records in the same order: the mean change a prompt, and how many became right and wrong."""
    by_prompt = defaultdict(list)
    for old, new in zip(before, after, strict=True):
        by_prompt[old.prompt].append(_agrees(new) - _agrees(old))
    steps = [step for own in by_prompt.values() for step in own]
    change = mean_difference(sums_of([sum(own) / len(own) for own in by_prompt.values()]))
    return (change, steps.count(1), steps.count(-1)) if change else None


def _agrees(scored: ScoredRecord) -> bool:
    return (scored.shown is Category.NO_ERROR) == (scored.reviewed is Category.NO_ERROR)
