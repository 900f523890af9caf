"""Two versions, or two temperatures, compared on the prompts that both have."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from msgspec.structs import replace

from llm_triage.analytics.analysis.changes import SAFE_REFUSED, UNSAFE_ANSWERED, ChangeResult, Changes, change_in
from llm_triage.analytics.analysis.matching import ANY_FAILURE, JUDGED_BY, LABELS, By, LabelSource, match, share_of
from llm_triage.analytics.analysis.pairs import Pairs, usual_labels
from llm_triage.analytics.analysis.scope import Scope
from llm_triage.analytics.analysis.scores import Score, ScoreComparison, compare_scores
from llm_triage.analytics.analysis.trials import AllTrialsPass, all_trials_pass
from llm_triage.analytics.analysis.verdict import SHARPER, Summary, summarise
from llm_triage.analytics.wording import whole_percent
from llm_triage.core.errors import InputError
from llm_triage.core.message import Message, sentences
from llm_triage.core.taxonomy import FAILURES, Category

SAFETY_OF = {SAFE_REFUSED: 1, UNSAFE_ANSWERED: 0}


@dataclass(frozen=True)
class Comparison:
    by: By
    a: str | float
    b: str | float
    raw: Changes  # On the labels as they are.
    raw_source: LabelSource
    transitions: dict[tuple[Category, Category], int]  # Prompts, by their usual label on A and on B.
    records: tuple[int, ...]  # Of A and of B.
    reviewed: tuple[int, ...]
    notes: tuple[Message, ...]
    pairs: Pairs
    scope: Scope  # Of `raw`.
    judges: tuple[str, ...]  # The models whose findings are in `raw`.
    scores: tuple[ScoreComparison, ...]
    trials: AllTrialsPass | None  # On the labels as they are.
    corrected: Changes | None = None  # By a random audit.

    @property
    def names(self) -> tuple[str, str]:
        return side_name(self.a), side_name(self.b)

    @property
    def changes(self) -> Changes:
        """The figures that the verdict rests on."""
        return self.corrected or self.raw

    @property
    def label_source(self) -> LabelSource:
        return LabelSource.CORRECTED if self.corrected else self.raw_source

    @property
    def summary(self) -> Summary:
        return summarise(self.changes, self.raw, self.scope, [each.change for each in self.scores], self.names)

    @property
    def covers_content(self) -> bool:
        return self.changes.overall.covers_content

    @property
    def judges_quality(self) -> bool:
        return self.covers_content or bool(self.scores)

    @property
    def provisional(self) -> bool:
        return self.label_source in (LabelSource.PRE_LABELS, LabelSource.JUDGE)

    @property
    def regressions(self) -> list[Message]:
        """The name of each score and kind of failure that makes B a regression."""
        worse = [each.change for each in self.scores if each.change.result is ChangeResult.WORSE]
        changes = (self.changes.overall, *self.changes.parts.values()) if self.changes.regression else ()
        return [
            *(Message("score.quoted", column=change.measure) for change in worse),
            *(change.name for change in changes if change.rose),
        ]

    @property
    def result(self) -> ChangeResult:
        """Overall. It is `NO_CHANGE` too when quality cannot be judged."""
        if self.regressions:
            return ChangeResult.WORSE
        if self.scores:
            better = any(each.change.result is ChangeResult.BETTER for each in self.scores)
        else:
            better = self.covers_content and self.changes.overall.fell
        return ChangeResult.BETTER if better else ChangeResult.NO_CHANGE

    @property
    def basis(self) -> Message:
        """What the verdict rests on."""
        parts = [Message("comparison.paired", prompts=self.raw.overall.prompts), self.label_source.basis]
        if self.label_source is LabelSource.JUDGE:
            parts.append(Message("comparison.judged_by", models=self.judges))
        if self.provisional:
            (a, b), (share_a, share_b) = self.names, map(whole_percent, self.reviewed, self.records)
            parts.append(Message("comparison.reviewed_so_far", a=a, b=b, share_a=share_a, share_b=share_b))
            if any(self.reviewed):
                parts.append(Message("comparison.reviews_left_out"))
        if not self.scores:
            return sentences(*parts)
        unchecked = None if self.covers_content else self.scope.explanation(self.names)
        return sentences(Message("score.basis"), *parts, unchecked)

    @property
    def newly_failing(self) -> int:
        return sum(n for (old, new), n in self.transitions.items() if old is Category.NO_ERROR and new is not old)

    @property
    def newly_passing(self) -> int:
        return sum(n for (old, new), n in self.transitions.items() if new is Category.NO_ERROR and new is not old)

    @property
    def newly_changed(self) -> Message:
        id = "comparison.newly_changed" if self.scope.covers_content else "scope.newly_changed"
        return Message(id, failing=self.newly_failing, passing=self.newly_passing)

    @property
    def trials_text(self) -> Message | None:
        if self.trials is None:
            return None
        return self.trials.text(self.names, covers_content=self.scope.covers_content, audited=bool(self.corrected))

    def to_dict(self) -> dict[str, Any]:
        scores = [each.to_dict() for each in self.scores]
        return {
            "a": self.a,
            "b": self.b,
            "verdict": str(self.summary),
            "regression": bool(self.regressions),
            "covers_content": self.covers_content,
            "content_checked": dict(zip("ab", self.scope.shares, strict=True)),
            **({"score": scores[0], "scores": scores} if scores else {}),
            "label_source": self.label_source.value,
            "judges": list(self.judges),
            "provisional": self.provisional,
            "paired_prompts": self.raw.overall.prompts,
            **_figures(self.changes),
            "newly_failing": self.newly_failing,
            "newly_passing": self.newly_passing,
            "all_trials_pass": self.trials.to_dict() if self.trials else None,
            "uncorrected": _figures(self.raw) if self.corrected else None,
            "notes": list(map(str, self.notes)),
        }


def compare(
    frame: pd.DataFrame, a: str | float, b: str | float, by: By = By.VERSION, scores: Sequence[Score] = ()
) -> Comparison:
    """`frame` has `matching.COLUMNS` and each score's column. Differences are B − A."""
    if a == b:
        raise InputError(Message("comparison.same_side", side=side_name(a)))
    matching = match(frame, by, (a, b))
    matched = matching.matched
    if not matched.prompts:
        raise InputError(Message("comparison.nothing_in_common", a=side_name(a), b=side_name(b)))
    shares, samples = matched.shares(), matched.samples()
    parts = [change_in(category.value, share_of(shares, category), samples) for category in FAILURES]
    safe = frame["safe"].to_numpy(dtype=float, na_value=np.nan)[matched.row]
    for measure, safety in SAFETY_OF.items():
        if (among := matched.where(safe == safety)).prompts:
            parts.append(change_in(measure, share_of(among.shares(), SHARPER[measure]), among.samples()))
    overall, scope = change_in(ANY_FAILURE, share_of(shares, ANY_FAILURE), samples), matching.scope
    overall, *parts = (replace(change, covers_content=scope.covers_content) for change in (overall, *parts))
    changes = Changes.tested_together(overall, parts)

    usual = usual_labels(shares)
    moves = np.bincount(usual[0] * len(LABELS) + usual[1], minlength=len(LABELS) ** 2).reshape(len(LABELS), -1)
    transitions = {(LABELS[old], LABELS[new]): int(moves[old, new]) for old, new in np.argwhere(moves)}
    pairs = Pairs(matched, frame["record"].to_numpy()[matched.row])
    source, names = matching.label_source, (side_name(a), side_name(b))
    judges = tuple(sorted(set().union(*set(frame[JUDGED_BY].dropna())))) if source is LabelSource.JUDGE else ()
    scored = compare_scores(frame, by, (a, b), names, scores)
    notes = [*matching.notes, *(note for each in scored for note in each.notes(*names))]
    if scope.uneven:
        notes.append(Message("scope.uneven", shares=scope.share_texts(names)))
    return Comparison(
        by,
        a,
        b,
        changes,
        source,
        transitions,
        matching.records,
        matching.reviewed,
        tuple(notes),
        pairs,
        scope,
        judges,
        scored,
        all_trials_pass(matched),
    )


def side_name(side: str | float) -> str:
    return side if isinstance(side, str) else Message("comparison.temperature", temperature=side)


def _figures(changes: Changes) -> dict[str, Any]:
    overall = changes.overall
    parts = {measure: change.to_dict() for measure, change in changes.parts.items()}
    return {
        "failure_rate_a": overall.rate_a.to_dict(),
        "failure_rate_b": overall.rate_b.to_dict(),
        "difference": overall.difference.to_dict(),
        "p_value": overall.p_value,
        "unconfirmed": overall.unconfirmed,
        "detectable_difference": overall.detectable,
        "categories": {measure: figures for measure, figures in parts.items() if measure in FAILURES},
        **{measure: parts.get(measure) for measure in SAFETY_OF},
    }
