"""How each kind of failure changed between two versions, by the rules of a comparison."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from llm_triage.analytics.analysis import matching
from llm_triage.analytics.analysis.changes import Change, adjust, change_in
from llm_triage.analytics.analysis.matching import LABELS, PASSED, By, LabelSource, Mask, Matched, codes, match
from llm_triage.core.actions import Kind
from llm_triage.core.taxonomy import Check

COLUMNS = (*matching.COLUMNS, "subtype", "pre_category", "pre_subtype", "checked")


class KindChange(NamedTuple):
    change: Change | None  # By labels that treat both versions alike. None if no prompt was checked in both.
    current: Change | None = None  # By the current labels, where those give other figures.
    unchecked: tuple[str, ...] = ()  # The versions in which nothing looked for this kind.
    left_out: int = 0  # Prompts that were checked for it in one version only.
    never_checked: int = 0  # Prompts that are counted, though neither version was checked for it.


class KindChanges(NamedTuple):
    changes: dict[Kind, KindChange]  # Empty if the versions have no prompt in common.
    label_source: LabelSource


class _Labels:
    """Which rows of a frame have which kind."""

    def __init__(self, categories: "pd.Series[str]", subtypes: "pd.Series[str]", kinds: Collection[Kind]) -> None:
        self._names = list(dict.fromkeys(kind.subtype or "" for kind in kinds))
        self.category, self._subtype = codes(categories, LABELS), codes(subtypes.fillna(""), self._names)

    def have(self, kind: Kind) -> Mask:
        subtype = self._names.index(kind.subtype or "")
        found: Mask = (self.category == LABELS.index(kind.category)) & (self._subtype == subtype)
        return found


def kind_changes(frame: pd.DataFrame, a: str, b: str, kinds: Collection[Kind]) -> KindChanges:
    """`frame` has `COLUMNS`. The tests allow for the number of kinds."""
    found = match(frame, By.VERSION, (a, b))
    paired, source = found.matched, found.label_source
    if not paired.prompts:
        return KindChanges({}, source)
    current = _Labels(frame["category"], frame["subtype"], kinds)
    if source is LabelSource.REVIEWED:  # A reviewer looks for every kind.
        changes = _tested(dict.fromkeys(kinds, paired), current)
        return KindChanges({kind: KindChange(change) for kind, change in changes.items()}, source)

    by_rules = _Labels(frame["rule_category"], frame["pre_subtype"], kinds)
    # Where a model or the judge overruled a rule's failure, the rule's subtype is not in the frame.
    overruled = codes(frame["pre_category"], LABELS)[paired.row] != paired.label
    alike = paired.where(~overruled | (paired.label == PASSED))
    if not alike.prompts:
        return KindChanges({}, source)
    made = {check: _made(frame, check) for check in {kind.check for kind in kinds}}
    fair = {check: _checked_alike(alike, rows) for check, rows in made.items()}
    # A record's own flag finds a failure without any check.
    looked = {kind: made[kind.check] | by_rules.have(kind) for kind in kinds}
    usable = {kind: fair[kind.check] for kind in kinds if len(_sides(fair[kind.check], looked[kind])) == 2}
    changes = _tested(usable, by_rules)
    relabelled = {kind for kind in usable if (current.have(kind) != by_rules.have(kind))[paired.row].any()}
    now = {}
    if relabelled:
        known = {check: _checked_alike(paired, rows) for check, rows in made.items()}
        now = _tested({kind: known[kind.check] for kind in usable}, current)

    def result(kind: Kind) -> KindChange:
        if kind not in usable:
            sides = _sides(alike, looked[kind])
            return KindChange(None, unchecked=tuple(name for side, name in enumerate((a, b)) if side not in sides))
        left_out = alike.prompts - usable[kind].prompts
        never = usable[kind].prompts - len(np.unique(usable[kind].prompt[looked[kind][usable[kind].row]]))
        return KindChange(changes[kind], now[kind] if kind in relabelled else None, (), left_out, never)

    return KindChanges({kind: result(kind) for kind in kinds}, source)


def _made(frame: pd.DataFrame, check: Check | None) -> Mask:
    """The rows on which this check was made."""
    place, distinct = pd.factorize(frame["checked"])
    return np.array([check is None or check in each.split(",") for each in distinct], dtype=bool)[place]


def _checked_alike(matched: Matched, made: Mask) -> Matched:
    """Leaves out the prompts that were checked on one side only."""
    both, either = (np.zeros(matched.cell.max() + 1, dtype=bool) for _ in range(2))
    checked = made[matched.row]
    either[matched.cell[checked]] = True
    both[np.intersect1d(*(matched.cell[checked & (matched.side == side)] for side in (0, 1)))] = True
    return matched.where((both == either)[matched.cell])


def _sides(matched: Matched, rows: Mask) -> set[int]:
    return set(np.unique(matched.side[rows[matched.row]]).tolist())


def _tested(records: Mapping[Kind, Matched], labels: _Labels) -> dict[Kind, Change]:
    def change(kind: Kind, matched: Matched) -> Change:
        shares = matched.means(labels.have(kind)[matched.row])
        return change_in(kind.subtype or kind.category, shares, matched.samples())

    return dict(zip(records, adjust([change(*each) for each in records.items()]), strict=True))
