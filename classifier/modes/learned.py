"""A detector learned from a mode's marks. It reads the reply and the rules' findings, and no metadata."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from llm_triage.classifier.modes.traits import WIDTH, Matrix, TraitGroup
from llm_triage.core.detectors import FoldWeights

FOLDS = 5
_COLUMNS = WIDTH * (TraitGroup.FINDINGS + 1)
_MOST_TRAITS = 300
_LEAST_EVIDENCE = 1
_ROUNDS = 2
_REPLY_WEIGHT = 0.1  # Beside a finding.
_UNMARKED_WEIGHT = 0.2  # Beside a mark of "absent": an unmarked record may have the mode.


class Lesson(NamedTuple):
    prompt: int  # Its hash.
    version: str
    present: bool | None  # None for an unmarked record.


def fit(lessons: Sequence[Lesson], batches: Sequence[Matrix]) -> tuple[FoldWeights, ...]:
    """One model for each fifth of the prompts, fitted to the other four fifths.

    So no record is detected by a model that saw its prompt's marks, and the version that was searched gains nothing.
    """
    matrix, folds = sparse.vstack(batches, format="csr"), np.array([each.prompt % FOLDS for each in lessons])
    kept = (np.flatnonzero(folds != fold) for fold in range(FOLDS))
    return tuple(_fitted([lessons[place] for place in places.tolist()], matrix[places, :_COLUMNS]) for places in kept)


def detect(models: Sequence[FoldWeights], prompts: Sequence[int], matrix: Matrix) -> list[bool]:
    scores = [_scores(model, matrix) for model in models]
    return [bool(scores[prompt % FOLDS][place] > 0) for place, prompt in enumerate(prompts)]


def _balanced(lessons: Sequence[Lesson]) -> NDArray[np.float64]:
    """Weights under which "present" and "absent" are even within each version, so a version's style tells nothing."""
    present = np.array([bool(each.present) for each in lessons], bool)
    versions = np.array([each.version for each in lessons])
    weights = np.array([_UNMARKED_WEIGHT if each.present is None else 1.0 for each in lessons])
    for version in set(versions):
        hits, others = (versions == version) & present, (versions == version) & ~present
        weights[others] *= hits.sum() / (weights[others].sum() or 1)
        weights[hits] = others.any()
    return weights


def _fitted(lessons: Sequence[Lesson], matrix: Matrix) -> FoldWeights:
    """Some unmarked records have the mode. Those that a model detects are left out of the next round."""
    marked, model = np.array([each.present is not None for each in lessons], bool), _regress(lessons, matrix)
    for _ in range(_ROUNDS):
        kept = np.flatnonzero(marked | (_scores(model, matrix) <= 0))
        lessons, matrix, marked = [lessons[place] for place in kept.tolist()], matrix[kept], marked[kept]
        model = _regress(lessons, matrix)
    return model


def _regress(lessons: Sequence[Lesson], matrix: Matrix) -> FoldWeights:
    present, weights = np.array([bool(each.present) for each in lessons], bool), _balanced(lessons)
    inside, outside = (matrix.T @ (weights * side) for side in (present, ~present))
    # How far apart the two counts are, in standard deviations. A trait that chance explains may be a version's style.
    evidence = np.abs(inside - outside) / np.sqrt(inside + outside + 2)
    telling = np.flatnonzero(evidence > _LEAST_EVIDENCE)
    kept = telling[np.argsort(-evidence[telling], kind="stable")[:_MOST_TRAITS]]
    if not kept.size:
        return FoldWeights(-1.0)
    scale = np.where(kept < WIDTH, _REPLY_WEIGHT, 1)
    # This solver leaves the intercept free, so a trait that all the examples share gets no weight.
    model = LogisticRegression(max_iter=1000).fit(matrix[:, kept].multiply(scale).tocsr(), present, weights)
    learned = (model.coef_[0] * scale).round(5)
    return FoldWeights(float(model.intercept_[0]), tuple(kept.tolist()), tuple(learned.tolist()))


def _scores(model: FoldWeights, matrix: Matrix) -> NDArray[np.float64]:
    scores: NDArray[np.float64] = model.bias + matrix[:, list(model.columns)] @ np.array(model.weights)
    return scores
