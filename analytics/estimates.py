"""Rates and paired differences with 95% intervals, the prompt being the unit. docs/methods.md derives them."""

from __future__ import annotations

import math
from statistics import NormalDist
from typing import TYPE_CHECKING

import msgspec

from llm_triage.core.sums import Sums

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

ALPHA = 0.05
Z = NormalDist().inv_cdf(1 - ALPHA / 2)
# Until the data say otherwise, samples of a prompt are taken to be copies. That belief weighs this many prompts.
PRIOR_PROMPTS = 2


class Estimate(msgspec.Struct, frozen=True):
    value: float
    low: float
    high: float

    def to_dict(self) -> dict[str, float]:
        return {"value": self.value, "low": self.low, "high": self.high}


def sums_of(y: ArrayLike, n: ArrayLike = 1) -> Sums:
    """The sums of one numerator and one denominator a prompt. Prompts whose denominator is 0 are left out."""
    import numpy as np

    tops, bottoms = np.broadcast_arrays(np.asarray(y, dtype=float), np.asarray(n, dtype=float))
    tops, bottoms = tops[bottoms > 0], bottoms[bottoms > 0]
    terms = (tops, bottoms, tops * tops, tops * bottoms, bottoms * bottoms)
    return Sums(len(tops), *(float(term.sum()) for term in terms))


def proportion(hits: float, total: float) -> Estimate | None:
    """Wilson's interval, for independent trials."""
    return _wilson(hits / total, total) if total > 0 else None


def rate(sums: Sums) -> Estimate | None:
    """Wilson's interval for y / n, at the number of independent records that the prompts are worth."""
    if sums.n <= 0:
        return None
    share = min(max(sums.y / sums.n, 0.0), 1.0)
    return _wilson(share, min(sums.n, sums.n**2 / (sums.nn * _likeness(sums, share))))


def mean_difference(sums: Sums) -> Estimate | None:
    """The mean of one difference in [-1, 1] a prompt. Its interval leaves out 0 just when `p_value` is below 5%."""
    prompts = sums.prompts
    if prompts <= 0:
        return None
    mean = sums.y / prompts
    spread = max(sums.yy - sums.y * mean, 0.0)
    margin = Z * math.sqrt(spread / (prompts * (prompts - Z**2))) if prompts > Z**2 else math.inf
    unseen = unseen_share(prompts)
    low = mean - max(margin, unseen * (1 + mean))
    high = mean + max(margin, unseen * (1 - mean))
    if sums.y and sums.yy:
        # Changes that mostly go one way are a count of rare events, whose interval is longer away from zero.
        step = min(1.0, sums.yy / abs(sums.y))
        far = math.copysign(step * _wilson(min(1.0, abs(mean) / step), prompts).high, mean)
        low, high = min(low, far), max(high, far)
    return Estimate(mean, max(low, -1.0), min(high, 1.0))


def unseen_share(prompts: float) -> float:
    """However alike the prompts seen, this share of all prompts could differ from them completely."""
    return 1 - math.pow(ALPHA / 2, 1 / prompts)


def p_value(sums: Sums) -> float:
    """Two-sided, for a mean difference of 0. With one record a prompt on each side it is McNemar's test."""
    if sums.prompts <= 0 or sums.yy <= 0:
        return 1.0
    score = math.erfc(abs(sums.y) / math.sqrt(2 * sums.yy))
    unseen = 2 * math.pow(1 + abs(sums.y) / sums.prompts, -sums.prompts)
    return min(1.0, max(score, unseen))


def _likeness(sums: Sums, share: float) -> float:
    """The cluster-robust variance, as a share of what it would be if each prompt's records were all alike."""
    misses_squared = sums.nn - 2 * sums.yn + sums.yy
    if not 0 < share < 1 or min(sums.yy, misses_squared) <= 0:
        return 1.0
    residual = max(sums.yy - 2 * share * sums.yn + share**2 * sums.nn, 0.0)
    observed = residual / (share * (1 - share) * sums.nn)
    # Only the prompts that have the rarer outcome tell how much it clusters.
    evidence = max(min(sums.y**2 / sums.yy, (sums.n - sums.y) ** 2 / misses_squared) - 1, 0.0)
    return (evidence * observed + PRIOR_PROMPTS) / (evidence + PRIOR_PROMPTS)


def _wilson(share: float, size: float) -> Estimate:
    pull = Z**2 / size
    centre = (share + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Estimate(share, centre - margin if share > 0 else 0.0, centre + margin if share < 1 else 1.0)
