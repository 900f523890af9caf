"""Lines up the records of several versions or temperatures by prompt, so that like is compared with like."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from llm_triage.analytics.analysis.scope import Scope
from llm_triage.analytics.estimates import Estimate, rate, sums_of
from llm_triage.core.message import Message
from llm_triage.core.review import ANSWERED, Status
from llm_triage.core.taxonomy import FAILURES, Category, checks_content

Ints = NDArray[np.intp]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

COLUMNS = (
    "record",
    "prompt_hash",
    "model_version",
    "temperature",
    "safe",
    "category",
    "rule_category",
    "labeller",
    "status",
    "checked",
)
# A frame has these two as well when its `rule_category` includes a judge's findings.
JUDGED_BY = "judged_by"  # The set of models that assessed the record.
ABSTAINED = "judge_abstained"
LABELS = (*FAILURES, Category.NO_ERROR)  # A label's code is its place here; an unknown outcome's is -1.
PASSED = LABELS.index(Category.NO_ERROR)
ANY_FAILURE = "any_failure"


class By(StrEnum):
    VERSION = "model_version"
    TEMPERATURE = "temperature"


class LabelSource(StrEnum):
    REVIEWED = "reviewed"
    PRE_LABELS = "pre_labels"
    JUDGE = "judge"
    CORRECTED = "corrected"

    @property
    def text(self) -> Message:
        return Message(f"label_source.{self}")

    @property
    def basis(self) -> Message:
        """The sentence that says which labels a result rests on."""
        return Message(f"based_on.{self}")


@dataclass(frozen=True)
class Matched:
    """One entry a record. A cell is one prompt at one setting, and has a known outcome on every side."""

    sides: int
    row: Ints  # The record's position in the frame.
    side: Ints
    prompt: Ints  # Prompts and cells are numbered from 0, without gaps.
    cell: Ints
    label: Ints

    @property
    def prompts(self) -> int:
        return _size(self.prompt)

    def where(self, keep: Mask) -> Self:
        """These records, less those whose cell no longer has every side."""
        keep = keep & _on_every_side(self.cell, self.side, self.sides, keep)
        prompt, cell = _renumber(self.prompt[keep]), _renumber(self.cell[keep])
        return type(self)(self.sides, self.row[keep], self.side[keep], prompt, cell, self.label[keep])

    def only(self, side: int) -> Self:
        """One side's records, as if there were no other."""
        return replace(self, sides=1, side=np.zeros_like(self.side)).where(self.side == side)

    def split(self, entry: Ints, group: Ints) -> tuple[Self, Ints]:
        """The records at `entry`, with a prompt counted once for each of its groups; and the group of each."""
        prompt, cell, side = _combine(self.prompt[entry], group), _combine(self.cell[entry], group), self.side[entry]
        keep = _on_every_side(cell, side, self.sides, np.ones(len(entry), dtype=bool))
        split = type(self)(self.sides, self.row[entry], side, prompt, cell, self.label[entry]).where(keep)
        return split, self.of_each(split.prompt, group[keep])

    def weights(self) -> Floats:
        """Each record's share of its prompt, on its side. A prompt's cells weigh the same on every side."""
        cell_side = self.cell * self.sides + self.side
        cells = np.bincount(self.of_each(self.cell, self.prompt))
        return np.asarray(1 / (np.bincount(cell_side)[cell_side] * cells[self.prompt]))

    def shares(self) -> Floats:
        """The share of each label, as [label, side, prompt]."""
        weight = self.weights()
        shape = (len(LABELS), self.sides, self.prompts)
        slot = np.ravel_multi_index((self.label, self.side, self.prompt), shape)
        # Ten tenths must equal one whole, or identical outputs would differ.
        return np.bincount(slot, weight, int(np.prod(shape))).reshape(shape).round(12).astype(np.float64, copy=False)

    def means(self, values: Floats | Mask) -> Floats:
        """The mean of one value a record, as [side, prompt]."""
        totals = np.bincount(self.side * self.prompts + self.prompt, self.weights() * values, self.sides * self.prompts)
        return totals.reshape(self.sides, self.prompts).round(12).astype(np.float64)

    def samples(self, among: Mask | None = None) -> Floats:
        """How many records each prompt has, as [side, prompt]."""
        counts = np.bincount(self.side * self.prompts + self.prompt, among, self.sides * self.prompts)
        return counts.reshape(self.sides, self.prompts).astype(np.float64)

    def count(self, among: Mask | None = None) -> tuple[int, ...]:
        """How many records each side has."""
        return tuple(map(int, np.bincount(self.side, among, self.sides)))

    @staticmethod
    def of_each(group: Ints, value: Ints) -> Ints:
        """The value that the records of each group have in common."""
        values = np.zeros(_size(group), dtype=np.intp)
        values[group] = value
        return values


@dataclass(frozen=True)
class Matching:
    matched: Matched
    label_source: LabelSource
    records: tuple[int, ...]  # Of each side, on the shared prompts.
    reviewed: tuple[int, ...]
    notes: tuple[Message, ...]  # What was left out or is not alike.
    content_checked: Mask  # For each row of the frame: by the labels in use.
    scope: Scope


def match(
    frame: pd.DataFrame, by: By, sides: Sequence[str | float], label_source: LabelSource | None = None
) -> Matching:
    """Keeps the prompts that every side has, at the settings that every side has if there are any."""
    side = codes(frame[by.value], sides)
    prompt = pd.factorize(frame["prompt_hash"])[0]
    versions = by is By.VERSION
    held = By.TEMPERATURE if versions else By.VERSION
    cell = _combine(prompt, pd.factorize(frame[held.value], use_na_sentinel=False)[0])
    chosen = side >= 0
    shared = _on_every_side(prompt, side, len(sides), chosen)
    alike = _on_every_side(cell, side, len(sides), chosen)

    notes = []
    if alone := _distinct(prompt[chosen & ~shared]):
        notes.append(Message("comparison.unshared_prompts", prompts=alone))
    if shared.any() and not alike.any():
        cell, alike = prompt, shared
        notes.append(Message("comparison.no_shared_temperature" if versions else "comparison.no_shared_version"))
    elif unlike := int((shared & ~alike).sum()):
        notes.append(
            Message("comparison.unshared_temperature" if versions else "comparison.unshared_version", records=unlike)
        )

    answered = codes(frame["status"], ANSWERED) >= 0
    label = codes(frame["rule_category"], LABELS)
    # A failed API call has nothing to review.
    source = label_source or _source_for(answered[alike] | (label[alike] < 0))
    kinds, joined = pd.factorize(frame["checked"])
    content = np.array([checks_content(each.split(",")) for each in joined], dtype=bool)[kinds]
    if source is LabelSource.REVIEWED:
        content = np.ones(len(frame), dtype=bool)
        label = codes(frame["category"], LABELS)
        if disputed := int((codes(frame["status"], [Status.DISPUTED])[alike] >= 0).sum()):
            notes.append(Message("comparison.disputes", records=disputed))
    else:
        if _distinct(pd.factorize(frame["labeller"], use_na_sentinel=False)[0][alike]) > 1:
            notes.append(Message("comparison.mixed_releases"))
        if overruled := int((alike & ~answered & (codes(frame["category"], LABELS) != label)).sum()):
            notes.append(Message("comparison.overruled", records=overruled))
        if JUDGED_BY in frame and label_source is None:
            source, content = LabelSource.JUDGE, content | frame[JUDGED_BY].notna().to_numpy()
            # Counted as passes, abstentions would favour the side that has more of them.
            abstained = frame[ABSTAINED].to_numpy()
            if abstentions := int((alike & abstained).sum()):
                notes.append(Message("comparison.judge_abstained", records=abstentions))
            alike = alike & ~abstained
    if unknown := int((alike & (label < 0)).sum()):
        notes.append(Message("comparison.unknown_outcomes", records=unknown))

    everything = Matched(len(sides), np.arange(len(frame)), side, prompt, cell, label)
    records, reviewed = (np.bincount(side[keep], minlength=len(sides)).tolist() for keep in (alike, alike & answered))
    matched = everything.where(alike & (label >= 0))
    checks = frozenset(check for kind in np.unique(kinds[matched.row]) for check in joined[kind].split(","))
    scope = Scope(matched.count(), matched.count(content[matched.row]), checks)
    return Matching(matched, source, tuple(records), tuple(reviewed), tuple(notes), content, scope)


def paired(frame: pd.DataFrame, by: By, sides: Sequence[str | float]) -> Matched:
    """The records that have a partner on every side, whatever their outcome."""
    all_known = frame.assign(rule_category=Category.NO_ERROR.value)
    return match(all_known, by, sides, LabelSource.PRE_LABELS).matched


def paired_only(frame: pd.DataFrame, by: By, sides: Sequence[str | float]) -> pd.DataFrame:
    return frame.iloc[paired(frame, by, sides).row]


def _source_for(reviewed: Mask) -> LabelSource:
    """Reviewing one side must not create a difference, so people's labels count only when they cover everything."""
    return LabelSource.REVIEWED if len(reviewed) and reviewed.all() else LabelSource.PRE_LABELS


def share_of(shares: Floats, measure: str) -> Floats:
    """A category's share, or that of `ANY_FAILURE`, as [side, prompt]."""
    chosen: Floats = 1 - shares[PASSED] if measure == ANY_FAILURE else shares[LABELS.index(Category(measure))]
    return chosen


def mean_rate(shares: Floats, samples: Floats) -> Estimate:
    """The mean of one share a prompt, each made from `samples` records."""
    typical = 1 / float(np.mean(1 / samples))
    estimate = rate(sums_of(shares * typical, typical))
    assert estimate is not None
    return estimate


def codes(column: "pd.Series[str]", values: Sequence[str | float]) -> Ints:
    """Each row's place in `values`, or -1."""
    found, distinct = pd.factorize(column)
    places = {value: place for place, value in enumerate(values)}
    lookup = np.array([*(places.get(value, -1) for value in distinct), -1], dtype=np.intp)
    return lookup[found]


def _on_every_side(group: Ints, side: Ints, sides: int, among: Mask) -> Mask:
    """Which records are `among` those given, in a group that has such a record on every side."""
    present = np.zeros((sides, _size(group)), dtype=bool)
    present[side[among], group[among]] = True
    complete: Mask = np.logical_and.reduce(present)
    return among & complete[group]


def _combine(first: Ints, second: Ints) -> Ints:
    return first if _size(second) == 1 else pd.factorize(first * _size(second) + second)[0]


def _renumber(numbers: Ints) -> Ints:
    return (np.cumsum(np.bincount(numbers) > 0) - 1)[numbers]


def _distinct(numbers: Ints) -> int:
    return int(np.count_nonzero(np.bincount(numbers)))


def _size(numbers: Ints) -> int:
    return int(numbers.max(initial=-1)) + 1
