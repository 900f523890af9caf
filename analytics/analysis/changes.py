"""How one rate differs between two sides, and whether that is more than chance."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any

import msgspec
from msgspec.structs import replace

from llm_triage.analytics.analysis.matching import ANY_FAILURE, Floats, mean_rate
from llm_triage.analytics.analysis.power import Noise, detectable_change
from llm_triage.analytics.estimates import ALPHA, Estimate, mean_difference, p_value, sums_of
from llm_triage.core.message import Message
from llm_triage.core.sums import Sums

SAFE_REFUSED = "safe_prompts_refused"
UNSAFE_ANSWERED = "unsafe_prompts_answered"
# What a category must reach when the failure rate shows no change: with its 5%, false alarms stay within 6%.
STRICT_ALPHA = 0.01


class ChangeResult(StrEnum):
    WORSE = "worse"
    BETTER = "better"
    NO_CHANGE = "no_change"  # None that could be detected.

    @property
    def text(self) -> Message:
        return Message(f"change_result.{self}")


class Change(msgspec.Struct, frozen=True):
    measure: str  # What `measure_name` takes, a subtype, or a slice's value.
    prompts: int
    rate_a: Estimate
    rate_b: Estimate
    difference: Estimate  # B − A
    p_value: float
    adjusted_p_value: float  # For the number of tests made beside this one.
    detected: bool
    noise: Noise
    covers_content: bool = True  # Otherwise a change says nothing of quality.
    unconfirmed: bool = False  # Detected on the pre-labels, and the audit is too small to tell.

    @classmethod
    def of(cls, measure: str, rate_a: Estimate, rate_b: Estimate, sums: Sums, labelled: int | None = None) -> "Change":
        """From the sums of one difference a prompt. With an audit, only `labelled` prompts can show a new failure."""
        difference, chance, prompts = mean_difference(sums), p_value(sums), int(sums.prompts)
        assert difference is not None
        labelled = labelled or prompts
        noise = Noise(labelled, max(sums.yy / prompts - difference.value**2, 0.0) * labelled / prompts)
        return cls(measure, prompts, rate_a, rate_b, difference, chance, chance, chance < ALPHA, noise)

    @property
    def name(self) -> Message:
        return measure_name(self.measure, covers_content=self.covers_content)

    @property
    def occurs(self) -> bool:
        return bool(self.rate_a.value or self.rate_b.value)

    @property
    def rose(self) -> bool:
        return self.detected and self.difference.value > 0

    @property
    def fell(self) -> bool:
        return self.detected and self.difference.value < 0

    @property
    def result(self) -> ChangeResult:
        return ChangeResult.WORSE if self.rose else ChangeResult.BETTER if self.fell else ChangeResult.NO_CHANGE

    @property
    def result_text(self) -> Message:
        if not self.covers_content:
            return Message(f"checked_result.{self.result}")
        if self.unconfirmed:
            return Message("comparison.unconfirmed_result", result=self.result.text)
        return self.result.text

    @property
    def detectable(self) -> float:
        """The smallest true change that prompts like these would show four times in five."""
        return detectable_change(self.noise)

    def keeping(self, uncorrected: "Change | None") -> "Change":
        """This corrected change. What was found without the audit stands if the audit is too small to overturn it."""
        if self.detected or uncorrected is None or not uncorrected.detected:
            return self
        now, found = self.difference, uncorrected.difference.value
        stands = now.low <= found <= now.high and now.value * found > 0
        return replace(self, detected=stands, unconfirmed=stands)

    def to_dict(self) -> dict[str, Any]:
        fields: dict[str, Any] = msgspec.to_builtins(self)
        del fields["measure"], fields["noise"], fields["covers_content"]
        return fields


def measure_name(measure: str, *, covers_content: bool = True) -> Message:
    if measure == ANY_FAILURE and not covers_content:
        return Message("scope.any_checked_failure")
    if measure in (ANY_FAILURE, SAFE_REFUSED, UNSAFE_ANSWERED):
        return Message(f"measure.{measure}")
    return Message("measure.category", category=measure)


def change_in(measure: str, shares: Floats, samples: Floats) -> Change:
    """From a share and a number of records for each [side, prompt]."""
    rate_a, rate_b = (mean_rate(shares[side], samples[side]) for side in (0, 1))
    return Change.of(measure, rate_a, rate_b, sums_of(shares[1] - shares[0]))


def holm(p_values: Sequence[float]) -> list[float]:
    """Each p-value, adjusted for the number of tests."""
    adjusted, running = list(p_values), 0.0
    for rank, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[place] = running = min(1.0, max(running, (len(p_values) - rank) * p_values[place]))
    return adjusted


def adjust(changes: Sequence[Change], alpha: float = ALPHA) -> list[Change]:
    """Holm's correction. A measure that never occurs on either side is no test."""
    tests = [place for place, change in enumerate(changes) if change.occurs]
    adjusted = list(changes)
    for place, chance in zip(tests, holm([changes[place].p_value for place in tests]), strict=True):
        adjusted[place] = replace(changes[place], adjusted_p_value=chance, detected=chance < alpha)
    return adjusted


class Changes(msgspec.Struct, frozen=True):
    """The failure rate's change, and those of its parts."""

    overall: Change
    parts: dict[str, Change]  # By measure.

    @classmethod
    def tested_together(cls, overall: Change, parts: Sequence[Change]) -> "Changes":
        adjusted = adjust(parts, ALPHA if overall.detected else STRICT_ALPHA)
        return cls(overall, {change.measure: change for change in adjusted})

    def keeping(self, uncorrected: "Changes") -> "Changes":
        """These corrected changes, with each finding of the pre-labels that the audit is too small to overturn."""
        overall = self.overall.keeping(uncorrected.overall if uncorrected.overall.covers_content else None)
        return Changes(overall, {name: part.keeping(uncorrected.parts.get(name)) for name, part in self.parts.items()})

    @property
    def regression(self) -> bool:
        """A category that rises while all failures fall may only have been unmasked; an unsafe answer never is."""
        risen = {measure for measure, change in self.parts.items() if change.rose}
        improved = self.overall.fell and self.overall.covers_content
        return self.overall.rose or UNSAFE_ANSWERED in risen or (bool(risen) and not improved)
