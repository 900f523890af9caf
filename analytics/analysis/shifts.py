"""Where a rate moved to another level and stayed there, across many versions."""

from collections.abc import Sequence
from itertools import accumulate
from statistics import fmean
from typing import NamedTuple

from llm_triage.analytics.estimates import Estimate, Z

_SHORTEST = 3  # Versions on each side: fewer may be one bad night.
_STANDARD_ERRORS = 5  # Far more than one test would need, because every place is tried.


class Shift(NamedTuple):
    place: int  # Of the first version on the new level.
    before: float  # The mean of the rates.
    after: float


def lasting_shift(rates: Sequence[Estimate]) -> Shift | None:
    """The split into two levels that fits best, if they are clearly apart.

    >>> lasting_shift([Estimate(each, each - 0.05, each + 0.05) for each in (0.25,) * 6 + (0.75,) * 3])
    Shift(place=6, before=0.25, after=0.75)
    """
    size, values = len(rates), [each.value for each in rates]
    if size < 2 * _SHORTEST:
        return None
    sums = [0.0, *accumulate(values)]

    def explained(shift: Shift) -> float:
        return (shift.after - shift.before) ** 2 * shift.place * (size - shift.place) / size

    splits = (Shift(at, sums[at] / at, (sums[-1] - sums[at]) / (size - at)) for at in range(1, size))
    best = max(splits, key=explained)
    if not _SHORTEST <= best.place <= size - _SHORTEST:
        return None
    scatter = sum((value - (best.before if at < best.place else best.after)) ** 2 for at, value in enumerate(values))
    sampling = fmean(((each.high - each.low) / (2 * Z)) ** 2 for each in rates)
    return best if explained(best) > _STANDARD_ERRORS**2 * max(scatter / (size - 2), sampling) else None
