"""A comparison of two versions or temperatures, with each side's pre-labels corrected by its audit."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from llm_triage.analytics.analysis.changes import Change, Changes
from llm_triage.analytics.analysis.comparison import SAFETY_OF
from llm_triage.analytics.analysis.correction import CODE, AuditedPair, Ints, Records, Sample
from llm_triage.analytics.analysis.matching import ANY_FAILURE, By, LabelSource, Matched, match
from llm_triage.analytics.analysis.verdict import SHARPER
from llm_triage.core.taxonomy import FAILURES, Category


def corrected_changes(
    frame: pd.DataFrame, by: By, sides: Sequence[str | float], frozen: Ints, answers: Mapping[int, Sequence[Category]]
) -> Changes | None:
    """`frame` has `matching.COLUMNS`, `frozen` the `CODE` of each row's pre-label, and `answers` is by record id.

    None if, on the prompts that both sides have, one side has no answer.
    """
    frame = frame.assign(rule_category=pd.Categorical.from_codes(frozen, pd.Index(list(CODE))))
    matched = match(frame, by, sides, LabelSource.PRE_LABELS).matched
    ids = frame["record"].to_numpy()

    def paired(among: Matched) -> AuditedPair:
        everything = Records(among.prompt, frozen[among.row], among.weights())
        audited = np.isin(ids[among.row], list(answers))
        halves = []
        for own in (among.side == 0, among.side == 1):
            given = [answers[record] for record in ids[among.row[own & audited]]]
            halves.append((everything.where(own), Sample.of(everything.where(own & audited), given)))
        return AuditedPair(*halves[0], *halves[1])

    pair = paired(matched)
    overall = audited_change(pair, ANY_FAILURE, FAILURES)
    if overall is None:
        return None
    parts = [audited_change(pair, category.value, [category]) for category in FAILURES]
    safe = frame["safe"].to_numpy(dtype=float, na_value=np.nan)[matched.row]
    for measure, safety in SAFETY_OF.items():
        parts.append(audited_change(paired(matched.where(safe == safety)), measure, [SHARPER[measure]]))
    return Changes.tested_together(overall, [change for change in parts if change])


def audited_change(pair: AuditedPair, measure: str, categories: Collection[str]) -> Change | None:
    rate_a, rate_b = pair.rates(categories)
    sums = pair.difference(categories)
    if not (rate_a and rate_b and sums.prompts):
        return None
    return Change.of(measure, rate_a, rate_b, sums, pair.audited_prompts)
