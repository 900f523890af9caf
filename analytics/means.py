"""Means of scores and their paired differences, with 95% intervals. docs/methods.md derives them."""

import math

import numpy as np
from numpy.typing import NDArray

from llm_triage.analytics.estimates import ALPHA, Estimate, unseen_share

Floats = NDArray[np.float64]

FEWEST_PROMPTS = 6  # With fewer, even a change in every prompt may be chance.
_MOST_FOR_EXACT_TEST = 16
_UNSEEN_SKEW = 1.1  # A small sample shows less skew than there is. This much more error makes up for it.


def mean_of(values: Floats, lowest: float, highest: float) -> Estimate:
    """Student's interval, from one value a prompt. `lowest` and `highest` are the ends of the scale."""
    mean, error = float(values.mean()), _standard_error(values)
    if not error:
        return _of_equal_values(mean, len(values), lowest, highest)
    margin = _critical(len(values)) * error
    return Estimate(mean, mean - margin, mean + margin)


def paired_test(differences: Floats, score_range: float, *, symmetric: bool = True) -> tuple[Estimate, float]:
    """The mean of one difference a prompt, and its two-sided p-value. The interval leaves out 0 just when p < 5%.

    Chance differences are `symmetric` around 0 if both sides have equally many samples of each prompt.
    """
    from scipy.special import stdtr

    prompts, mean, error = len(differences), float(differences.mean()), _standard_error(differences)
    if error:
        pull = 0.0
        if not symmetric:
            skew = float(np.mean(((differences - mean) / differences.std()) ** 3))
            pull, error = skew / (3 * math.sqrt(prompts)), error * _UNSEEN_SKEW
        critical, statistic = _critical(prompts), mean / error
        low = mean - error * max(critical, _skewed(critical, pull))
        high = mean - error * min(-critical, _skewed(-critical, pull))
        size = min(abs(statistic), max(math.copysign(1, mean) * _unskewed(statistic, pull), 0.0))
        chance = float(2 * stdtr(prompts - 1, -size))
    else:
        reach = abs(mean) if mean and prompts >= FEWEST_PROMPTS else score_range
        interval = _of_equal_values(mean, prompts, max(mean - reach, -score_range), min(mean + reach, score_range))
        low, high, chance = interval.low, interval.high, 0.0
    chance = max(chance, _sign_flip_p_value(differences[differences != 0]))
    if chance >= ALPHA:
        low, high = min(low, 0.0), max(high, 0.0)
    return Estimate(mean, low, high), chance


def _of_equal_values(value: float, prompts: int, lowest: float, highest: float) -> Estimate:
    """The prompts that were not seen could be at either end of the scale."""
    unseen = unseen_share(prompts)
    return Estimate(value, value - unseen * max(value - lowest, 0), value + unseen * max(highest - value, 0))


def _sign_flip_p_value(changes: Floats) -> float:
    """The exact permutation test if few prompts changed, where the t-test is too bold. Otherwise its least value."""
    if len(changes) > _MOST_FOR_EXACT_TEST:
        return math.pow(0.5, len(changes) - 1)
    totals = np.zeros(1)
    for change in changes:
        totals = np.concatenate([totals + change, totals - change])
    return float(np.mean(np.abs(totals) >= abs(changes.sum()) - 1e-9 * np.abs(changes).sum()))


def _unskewed(statistic: float, pull: float) -> float:
    """Hall's (1992) transformation of a t statistic."""
    return statistic + pull * statistic**2 + pull**2 * statistic**3 / 3 + pull / 2


def _skewed(statistic: float, pull: float) -> float:
    """The inverse of `_unskewed`."""
    return (math.cbrt(1 + 3 * pull * (statistic - pull / 2)) - 1) / pull if abs(pull) > 1e-9 else statistic


def _standard_error(values: Floats) -> float:
    """0 if the values differ only by rounding."""
    alike = np.ptp(values) <= 1e-12 * np.abs(values).max()
    return 0.0 if alike else float(values.std(ddof=1)) / math.sqrt(len(values))


def _critical(prompts: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(prompts - 1, 1 - ALPHA / 2))
