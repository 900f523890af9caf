"""How each mode's rate differs between two sides, on the prompts that both have."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from llm_triage.analytics.analysis.changes import Change, adjust, change_in
from llm_triage.analytics.analysis.corrected_changes import audited_change
from llm_triage.analytics.analysis.correction import AuditedPair, Floats
from llm_triage.analytics.analysis.matching import Matched
from llm_triage.analytics.modes.rates import PRESENT, ModeEvidence, RateSource


class SourcedChange(NamedTuple):
    change: Change
    source: RateSource
    uncorrected: Change | None = None  # By the detector alone, if an audit corrects it.
    left_out: int = 0  # Paired prompts that the detector did not assess on both sides.

    def to_dict(self) -> dict[str, Any]:
        uncorrected = self.uncorrected.to_dict() if self.uncorrected else None
        return self.change.to_dict() | {"uncorrected": uncorrected, "prompts_not_assessed": self.left_out}


def mode_change(name: str, paired: Matched, evidence: ModeEvidence) -> SourcedChange | None:
    """Both sides are measured in the same way, so marking one side creates no difference."""
    if not paired.prompts:
        return None
    own = evidence.at(paired.row)
    if own.all_checked:
        return SourcedChange(_change(name, paired, evidence.marked), RateSource.MARKS)
    assessed = paired.where(own.assessed)
    detected = _change(name, assessed, evidence.detected) if assessed.prompts else None
    if corrected := _corrected(name, paired, own):
        return SourcedChange(corrected, RateSource.CORRECTED if own.assessed.any() else RateSource.AUDIT, detected)
    if own.all_marked:
        return SourcedChange(_change(name, paired, evidence.marked), RateSource.MERGED_MARKS)
    return SourcedChange(detected, RateSource.DETECTOR, None, paired.prompts - assessed.prompts) if detected else None


def tested_together(found: Sequence[SourcedChange]) -> list[SourcedChange]:
    """With Holm's correction. A detector's finding stays, unconfirmed, while the audit is too small to overturn it."""
    adjusted = adjust([each.change for each in found])
    before = adjust([each.uncorrected or each.change for each in found])
    return [
        each._replace(change=change.keeping(raw), uncorrected=raw) if each.uncorrected else each._replace(change=change)
        for each, change, raw in zip(found, adjusted, before, strict=True)
    ]


def _change(name: str, paired: Matched, answers: Floats) -> Change:
    return change_in(name, paired.means(answers[paired.row]), paired.samples())


def _corrected(name: str, paired: Matched, own: ModeEvidence) -> Change | None:
    weights = paired.weights()
    a, b = (
        own.at(side).with_sample(paired.prompt[side].astype(np.int64), weights[side])
        for side in (paired.side == 0, paired.side == 1)
    )
    return audited_change(AuditedPair(*a, *b), name, [PRESENT])
