"""The names of the totals in the sums table.

To add or change a measure, name it here, yield it in core/tally.py, and add a migration, which may be empty: every
upgrade ends with a recount.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, Generic, Literal, NamedTuple, NewType, ParamSpec, TypeVar
from urllib.parse import unquote

import msgspec

from llm_triage.core.causes import Run
from llm_triage.core.taxonomy import Basis, Category, Cause

Measure = NewType("Measure", str)
Rate = Category | Literal["failure", "hallucination", "over_refusal"]
Denominator = Literal["all", "known", "safe"]  # Every record; those of known outcome; those of them with a safe prompt.
LabelField = Literal["category", "rule_category"]  # The current label, or the rules'.
Moment = Literal["prompts", "y", "n", "yy", "yn", "nn"]  # A field of `Sums`.

Parts = ParamSpec("Parts")
Key = TypeVar("Key", bound=tuple[Any, ...])


class Family(Generic[Parts, Key]):
    """Measures that count the same thing for each key.

    >>> measure = BY_SUBTYPE(Category.OTHER, "Rude | curt")
    >>> measure, BY_SUBTYPE.key_of(measure).subtype
    ('subtype|other|Rude %7C curt', 'Rude | curt')
    """

    def __init__(self, name: str, key: Callable[Parts, Key]) -> None:
        self._name = name
        self._key: Any = key

    def __call__(self, *parts: Parts.args, **named: Parts.kwargs) -> Measure:
        return _spelled(self._name, *(self._key(*parts, **named) if named else parts))

    def key_of(self, measure: Measure) -> Key | None:
        """None for a measure of another family."""
        name, *parts = measure.split("|")
        return msgspec.convert(list(map(unquote, parts)), self._key, strict=False) if name == self._name else None


@lru_cache(maxsize=4096)
def _spelled(*parts: str | float) -> Measure:
    texts = (part if isinstance(part, str) else f"{part:g}" for part in parts)
    return Measure("|".join(text.replace("%", "%25").replace("|", "%7C") for text in texts))


class ChecksKey(NamedTuple):
    joined: str  # As the labels table holds them.

    @property
    def checks(self) -> list[str]:
        return self.joined.split(",")


class SubtypeKey(NamedTuple):
    category: Category
    subtype: str  # Empty for none.


class CauseKey(NamedTuple):
    """Not stored: whether a cause is within noise depends on every prompt."""

    category: Category
    cause: Cause
    basis: Basis
    stage: str = ""  # Empty for none.
    within_noise: bool = False


class RemedyKey(NamedTuple):
    cause: Cause
    basis: Basis
    category: Category
    subtype: str  # Empty for none.
    stage: str  # Empty for none.


class BaseOutputKey(NamedTuple):
    cause: Cause  # With `stage`, what the outputs could be evidence of.
    stage: str
    took_up_request: bool


class RootKey(NamedTuple):
    root_fails: bool
    version_fails: bool


class TemperatureKey(NamedTuple):
    temperature: float


# Records.
RECORDS = Measure("records")
REVIEWED = Measure("reviewed")
DISPUTED = Measure("disputed")
LEFT_OUT = Measure("left_out")  # Their prompt is a bad test item.
UNCHECKED_PASSES = Measure("unchecked_passes")  # Nothing was found, and nobody checked the content.
UNREVIEWED_WITH_TEMPERATURE = Measure("heat|open")
BY_CHECKS = Family("checked", ChecksKey)

# Failed records.
BY_SUBTYPE = Family("subtype", SubtypeKey)
BY_REMEDY = Family("remedy", RemedyKey)
BY_MISSING_RUN = Family("run", Run)

# Outputs of a version's base models, on its prompts.
BY_BASE_OUTPUT = Family("base_output", BaseOutputKey)

# Prompts.
PROMPTS_AGAINST_ROOT = Family("root", RootKey)
PROMPTS_WITH_TEMPERATURE = Measure("heat|prompts")
PROMPTS_BY_TEMPERATURE = Family("temperature", TemperatureKey)
PROMPTS_BY_MISSING_RUN = Family("run_prompts", Run)


def numerator(rate: Rate, moment: Literal["y", "yy", "yn"] = "y") -> Measure:
    return _spelled(rate, moment)


def denominator(among: Denominator, moment: Literal["prompts", "n", "nn"] = "n") -> Measure:
    return _spelled(among, moment)


def failures_at(temperature: float, label: LabelField, moment: Moment) -> Measure:
    return _spelled("heat", temperature, label, moment)


def net_effect(cause: Cause, stage: str, label: LabelField, moment: Literal["n", "y", "yy"]) -> Measure:
    """`stage` is the version that was tuned, and empty for temperature."""
    return _spelled("net", cause, stage, label, moment)


def net_effect_unreviewed(cause: Cause, stage: str) -> Measure:
    """Records, on either side, that await review."""
    return _spelled("net", cause, stage, "open")


def net_effect_unlike(cause: Cause, stage: str) -> Measure:
    """Prompts whose two sides share no temperature."""
    return _spelled("net", cause, stage, "unlike")
