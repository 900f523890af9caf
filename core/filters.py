"""Which records a page, a command, a queue or an export is about."""

from datetime import date
from enum import StrEnum

import msgspec

_BY_REVIEW = ("status", "reviewed_by", "reviewed_since", "reviewed_until")  # People choose what to review by label.
_BY_MODE = ("mode", "detected")
_BY_LABEL = ("category", "subtype", *_BY_MODE, "outcome", "pre_label", "shown", "refusal", "rule", "flag", *_BY_REVIEW)


class GraderFlag(StrEnum):
    """The two ways in which a team's grader and the rules can differ."""

    ONLY_GRADER_FAILS = "only_grader_fails"
    ONLY_RULES_FAIL = "only_rules_fail"


class RecordOrder(StrEnum):
    IMPORTED = "imported"
    NEWEST_REVIEW = "newest_review"
    OLDEST_REVIEW = "oldest_review"
    REVIEWER = "reviewer"


class Filter(msgspec.Struct, frozen=True, omit_defaults=True, kw_only=True):
    """Every field given must hold; within a field, any one value will do. Hashable, and stored as JSON."""

    dataset: tuple[str, ...] = ()
    model_version: tuple[str, ...] = ()
    task: tuple[str, ...] = ()
    temperature: tuple[float, ...] = ()
    prompt_type: tuple[str, ...] = ()
    prompt_safe: bool | None = None
    category: tuple[str, ...] = ()  # The current label.
    subtype: tuple[str, ...] = ()
    mode: tuple[str, ...] = ()  # People marked it present.
    detected: tuple[str, ...] = ()  # A mode's name: its detector found it.
    outcome: tuple[str, ...] = ()
    pre_label: tuple[str, ...] = ()  # The category proposed.
    shown: tuple[str, ...] = ()  # The category proposed when people looked at it and gave it one.
    refusal: tuple[str, ...] = ()
    rule: tuple[str, ...] = ()  # The rule yielded a finding.
    status: tuple[str, ...] = ()  # A `Status`; "reviewed" takes in disputed and decided records too.
    flag: tuple[str, ...] = ()  # "conflict", "unverifiable", "bad_item", "question" or a `GraderFlag`.
    # These three are about one and the same review. The days are in UTC, and both are included.
    reviewed_by: tuple[str, ...] = ()
    reviewed_since: date | None = None
    reviewed_until: date | None = None
    metadata: tuple[tuple[str, str], ...] = ()  # (column, value); in a list column, any item will do.
    search: str = ""
    prompt_id: tuple[str, ...] = ()
    key: tuple[str, ...] = ()
    trained_on: bool | None = None  # The prompt went into a training export.
    in_rates: bool = False  # Leave out bad test items, as every rate does.
    probes: bool = False  # Take in the outputs that `probe` stored.

    @property
    def selects_by_label(self) -> bool:
        """Rates among records chosen by their labels say nothing about a model."""
        return any(getattr(self, name) for name in _BY_LABEL)

    def whatever_the_label(self) -> "Filter":
        return msgspec.structs.replace(self, **{name: getattr(EVERYTHING, name) for name in _BY_LABEL})


EVERYTHING = Filter()
NO_SUBTYPE = "(none)"  # As a value of `subtype`.
