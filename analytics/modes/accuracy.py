"""How often a detector agrees with people's marks."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from llm_triage.analytics.analysis.scorecard import share_right
from llm_triage.analytics.estimates import Estimate


class MarkedDetection(NamedTuple):
    """One record that has both a mark and a detection."""

    row: int
    prompt: int
    present: bool
    detected: bool


class HitRate(NamedTuple):
    """The detector on the records with one mark: its true-positive or its true-negative rate."""

    marks: int
    estimate: Estimate | None
    mistakes: list[int]  # Rows.

    def to_dict(self) -> dict[str, Any]:
        interval = self.estimate.to_dict() if self.estimate else dict.fromkeys(("value", "low", "high"))
        return {**interval, "marks": self.marks, "mistakes": len(self.mistakes)}


def hit_rate(marked: Sequence[MarkedDetection], *, present: bool) -> HitRate:
    """The prompt is the unit of the interval."""
    own = [each for each in marked if each.present == present]
    estimate = share_right((each.prompt, each.detected == present) for each in own)
    return HitRate(len(own), estimate, [each.row for each in own if each.detected != present])
