"""The prompts behind a difference, each with one output from either side."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from llm_triage.analytics.analysis.matching import ANY_FAILURE, LABELS, PASSED, Floats, Ints, Matched, share_of
from llm_triage.core.taxonomy import Category


class PairedOutput(NamedTuple):
    record: int
    category: Category  # As the comparison counted it.
    failed: int  # Of this side's samples of the prompt.
    samples: int


@dataclass(frozen=True)
class Pairs:
    """Lists of prompts are arrays of their numbers, the largest change first; `outputs` opens one."""

    matched: Matched
    record: Ints  # The id of each matched record.

    def flipped(self, *, worse: bool) -> Ints:
        """The newly failing prompts, or the newly passing."""
        shares = self.matched.shares()
        failing = usual_labels(shares) != PASSED
        rise = np.diff(share_of(shares, ANY_FAILURE), axis=0)[0]
        return ranked(np.where(failing[0] != failing[1], rise, 0), worse)

    def moved(self, measure: str, *, worse: bool) -> Ints:
        """The prompts that have more of a measure on B than on A, or less."""
        return ranked(np.diff(share_of(self.matched.shares(), measure), axis=0)[0], worse)

    def outputs(self, prompt: int, measure: str, *, worse: bool) -> tuple[PairedOutput, PairedOutput]:
        """Two outputs at the same setting: one that has the measure, and from the better side one that has not."""
        rows = np.flatnonzero(self.matched.prompt == prompt)
        side, cell, label = (column[rows] for column in (self.matched.side, self.matched.cell, self.matched.label))
        failed = label != PASSED
        has = failed if measure == ANY_FAILURE else label == LABELS.index(Category(measure))
        # On the better side a pass shows the change more clearly than another failure.
        fit = np.where(side == int(worse), 2 * has, 2 * ~has + ~failed)

        def best(in_cell: int) -> list[int]:
            return [int(np.where((cell == in_cell) & (side == which), fit, -1).argmax()) for which in (0, 1)]

        chosen = max((best(in_cell) for in_cell in np.unique(cell)), key=lambda both: int(fit[both].sum()))
        a, b = (
            PairedOutput(int(self.record[rows[at]]), LABELS[label[at]], int(failed[own].sum()), int(own.sum()))
            for at, own in zip(chosen, (side == 0, side == 1), strict=True)
        )
        return a, b


def usual_labels(shares: Floats) -> Ints:
    """As [side, prompt]: a pass if most samples pass, else the commonest failure."""
    return np.where(shares[PASSED] > 0.5, PASSED, shares[:PASSED].argmax(axis=0))


def ranked(rise: Floats, worse: bool) -> Ints:
    """The prompts that rose if `worse`, else those that fell, the largest change first."""
    size = rise if worse else -rise
    prompts = np.flatnonzero(size > 0)
    return prompts[np.argsort(-size[prompts], kind="stable")]
