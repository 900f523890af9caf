"""A failure mode's detector: the one method that says, for every version alike, which records have the mode."""

from datetime import datetime
from enum import StrEnum

import msgspec


class DetectorKind(StrEnum):
    TEXT = "text"
    PATTERN = "pattern"
    LEARNED = "learned"
    JUDGE = "judge"


class FoldWeights(msgspec.Struct, frozen=True):
    """One logistic regression over the columns of classifier/modes/traits.py."""

    bias: float
    columns: tuple[int, ...] = ()
    weights: tuple[float, ...] = ()


class Method(msgspec.Struct, frozen=True, omit_defaults=True):
    """Everything that decides a detection, so that records imported later are assessed the same way."""

    kind: DetectorKind
    text: str = ""  # What is searched for, or the name of the judge's model.
    models: tuple[FoldWeights, ...] = ()
    # The next three are the judge's.
    url: str = ""
    reasoning_effort: str | None = None
    examples: tuple[tuple[str, bool], ...] = ()  # The key and the mark of each record that the judge is shown.
    rules: str = ""  # The version of the rules whose findings `models` learned from.


class Detector(msgspec.Struct, frozen=True):
    id: int  # A replaced detector's is never used again.
    mode: int
    method: Method
    created_by: str
    created_at: datetime
    current: bool  # False once the mode's definition has changed, or another mode was merged into it.
