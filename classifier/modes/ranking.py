"""Ranks records by how likely they are to have a mode, from a few marked examples."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from llm_triage.classifier.modes.traits import WIDTH, Matrix, TraitGroup

# The length of each group's part of a row. All but the grader's were tuned; docs/accuracy.md says how.
_WEIGHTS = {
    TraitGroup.REPLY: 1.0,
    TraitGroup.FINDINGS: 0.7,
    TraitGroup.PROMPT: 0.3,
    TraitGroup.SHAPE: 0.1,
    TraitGroup.GRADER: 0.5,
}
_C = 0.2
# Most records lack any one mode, so unmarked ones stand in for "no". Together they weigh as much as 50 answers.
_STAND_INS, _STAND_IN_WEIGHT = 300, 50
_MOST_EXAMPLES = 500  # Of each answer.


class Ranker:
    """Every record's traits, weighted by TF-IDF once, so that a new answer costs one small regression."""

    def __init__(self, batches: Sequence[Matrix]) -> None:
        records = sum(batch.shape[0] for batch in batches)
        having = np.zeros(WIDTH * len(TraitGroup))
        for batch in batches:
            np.add.at(having, batch.indices, 1.0)
        self._rarity = np.log((1 + records) / (1 + having)) + 1
        self._rarity[having < 2] = 0  # A trait of one record says nothing about another.
        self._matrix = sparse.vstack([self._weighted(batch) for batch in batches], format="csr")

    def scores(self, present: Sequence[int], absent: Sequence[int], description: Matrix) -> NDArray[np.float32]:
        """One for each record, higher for likelier ones. With nothing `present`, the description is the example."""
        matrix = self._matrix
        drawn = np.random.default_rng(0).permutation(matrix.shape[0])[:_STAND_INS]
        stand_ins = np.setdiff1d(drawn, [*present, *absent])
        absent = list(absent[-_MOST_EXAMPLES:])
        examples = matrix[list(present[-_MOST_EXAMPLES:])] if present else self._weighted(description)
        rows = sparse.vstack([examples, matrix[absent], matrix[stand_ins]], format="csr")
        used, weights = np.unique(rows.indices), np.zeros(matrix.shape[1], np.float32)
        if used.size and (absent or stand_ins.size):
            sizes = [examples.shape[0], len(absent), stand_ins.size]
            counts_as = np.repeat([1, 1, _STAND_IN_WEIGHT / max(stand_ins.size, 1)], sizes)
            model = LogisticRegression(C=_C, solver="liblinear", random_state=0)
            weights[used] = model.fit(rows[:, used], np.repeat([1, 0, 0], sizes), counts_as).coef_[0]
        scores: NDArray[np.float32] = matrix @ weights
        return scores

    def _weighted(self, batch: Matrix) -> Matrix:
        values, groups = self._rarity[batch.indices], batch.indices // WIDTH
        parts = np.repeat(np.arange(batch.shape[0]), np.diff(batch.indptr)) * len(TraitGroup) + groups
        lengths = np.sqrt(np.bincount(parts, values**2)).clip(min=1)
        values *= np.array([_WEIGHTS[group] for group in TraitGroup])[groups] / lengths[parts]
        weighted = sparse.csr_matrix((values.astype(np.float32), batch.indices, batch.indptr), batch.shape, copy=True)
        weighted.eliminate_zeros()
        return weighted
