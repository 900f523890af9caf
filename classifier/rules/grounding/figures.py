"""When two figures are the same, and when one follows from others."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from itertools import permutations
from math import isclose

from llm_triage.classifier.rules.grounding.quantities import CALENDAR, CLOCK, HALF_DAY, YEAR, Quantity
from llm_triage.classifier.rules.grounding.sentences import Sentence
from llm_triage.classifier.rules.grounding.units import MEASURES, UNITS

Slack = tuple[float, float]  # The ratios of a hedged figure between which the true one may lie.
EXACT: Slack = (1, 1)
_MOST_READ = 20
_KNOWN_MEASURES = MEASURES.union(CALENDAR)


def comparable(one: Quantity, other: Quantity) -> bool:
    """Whether they could be about the same thing. A bare number could be about anything."""
    return one.measure == other.measure or not (one.measure in _KNOWN_MEASURES and other.measure in _KNOWN_MEASURES)


def _limits(stated: Quantity, slack: Slack) -> tuple[float, float]:
    if stated.measure in CALENDAR:
        return stated.value, stated.value
    rounding = stated.step * 0.499 if stated.step != 1 or stated.value >= 10 else 0.001
    return min(stated.value * slack[0], stated.value - rounding), max(stated.value * slack[1], stated.value + rounding)


def agrees(stated: Quantity, given: Quantity, slack: Slack = EXACT) -> bool:
    if stated.measure != given.measure:
        if {stated.measure, given.measure} == {"celsius", "fahrenheit"}:
            celsius, fahrenheit = (stated, given) if stated.measure == "celsius" else (given, stated)
            return abs(celsius.value * 1.8 + 32 - fahrenheit.value) <= max(2, fahrenheit.value / 50)
        if stated.measure == "percent" and not given.measure and isclose(given.value * 100, stated.value):
            return True
        if not comparable(stated, given):
            return False
        if CLOCK in (stated.measure, given.measure):  # "From 9 to 5".
            clock, hour = (stated, given) if stated.measure == CLOCK else (given, stated)
            return clock.value % HALF_DAY == hour.value % 12 * 60
    elif stated.measure == CLOCK:
        gap = abs(stated.value - given.value)
        return gap == 0 or gap == max(stated.step, given.step) == HALF_DAY
    elif stated.size != given.size:
        converted = given.value * given.size / stated.size
        low, high = _limits(stated, (min(slack[0], 0.97), max(slack[1], 1.03)))
        return low <= converted <= high
    low, high = _limits(stated, EXACT if given.measure in CALENDAR else slack)
    return low <= given.value <= high


def follows(stated: Quantity, operands: list[Quantity], slack: Slack) -> bool:
    """Whether one step of arithmetic on the operands gives the stated figure."""
    low, high = _limits(stated, slack)
    return any(low <= result <= high for result in _results(stated, operands))


def _can_be_added(*quantities: Quantity) -> bool:
    """Things of different kinds add up, but not with a length or a price."""
    return len({each.measure if each.measure in MEASURES else "things" for each in quantities if each.measure}) <= 1


def _results(stated: Quantity, operands: list[Quantity]) -> Iterator[float]:
    year = UNITS["year"][1]
    if stated.measure in CALENDAR:
        if stated.measure == YEAR:
            for start, gap in permutations(operands, 2):
                if start.measure == YEAR and gap.size == year:
                    yield from (start.value + gap.value, start.value - gap.value)
        return
    amounts = [operand for operand in operands if operand.measure not in CALENDAR]
    for one, other in permutations(operands, 2):
        if one.measure == other.measure and one.measure in CALENDAR:
            yield one.value - other.value
            if one.measure == CLOCK:
                yield (one.value - other.value) * 60 / stated.size
    for one, other in permutations(amounts, 2):
        if _can_be_added(one, other, stated):
            a, b = (x.value * x.size / stated.size if x.measure == stated.measure else x.value for x in (one, other))
            yield from (a + b, a - b)
        if other.measure == "percent" and one.measure != "percent":
            yield from (one.value * (other.value / 100 + whole) for whole in (0, 1))
            yield one.value * (1 - other.value / 100)
        elif other.value and stated.measure == "percent":
            yield from (100 * one.value / other.value, abs(100 * one.value / other.value - 100))
        elif other.value:
            yield from (one.value * other.value, one.value / other.value)
    for measure in {amount.measure for amount in amounts} | {None}:
        if len(values := [amount.value for amount in amounts if measure in (None, amount.measure)]) > 1:
            yield from (sum(values), sum(values) / len(values))


class FigureIndex:
    """The figures of many sentences, in order of value, so that a look-up does not read them all."""

    def __init__(self, sentences: list[Sentence]) -> None:
        self.figures = [(given, each) for each in sentences if each.is_numeric for given in each.quantities]

    @cached_property
    def _sorted(self) -> list[tuple[float, int]]:
        return sorted(
            (value, place)
            for place, (given, _) in enumerate(self.figures)
            for value in {given.value, given.value * given.size}
        )

    def holders(self, stated: Quantity, slack: Slack) -> list[Sentence]:
        """Sentences with a figure that agrees with this one."""
        near = self.figures
        if len(near) > 6 * _MOST_READ:
            places = [bisect_left(self._sorted, (value, 0)) for value in (stated.value, stated.value * stated.size)]
            near = [self.figures[at] for mid in places for _, at in self._sorted[max(mid - 3, 0) : mid + _MOST_READ]]
        return [sentence for given, sentence in near if agrees(stated, given, slack)]
