"""Comparing versions or temperatures: the verdict, the outputs behind it, its slices, and the trend."""

import dataclasses
from collections.abc import Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import pandas as pd
from msgspec.structs import replace

from llm_triage.analytics.analysis import comparison, slices, trend
from llm_triage.analytics.analysis.comparison import Comparison
from llm_triage.analytics.analysis.judge_agreement import JudgeAgreement
from llm_triage.analytics.analysis.matching import COLUMNS, By
from llm_triage.analytics.analysis.pairs import PairedOutput
from llm_triage.analytics.analysis.scores import Score, ScoreComparison, ScoredOutput
from llm_triage.core.errors import InputError, NotFoundError
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.core.message import Message
from llm_triage.core.scores import names_an_id
from llm_triage.core.stored import StoredRecord
from llm_triage.db.analysis.frames import label_frame
from llm_triage.db.project import records
from llm_triage.workflows.analysis import pairwise
from llm_triage.workflows.analysis.audit_corrections import any_audited, corrected_comparison
from llm_triage.workflows.analysis.judged_labels import JudgedFrame, with_judge
from llm_triage.workflows.analysis.mode_changes import ModeChange, mode_changes
from llm_triage.workflows.analysis.pairwise import Pairwise
from llm_triage.workflows.analysis.version_pairs import trend_order
from llm_triage.workflows.project import Project, blinding
from llm_triage.workflows.project.catalogue import catalogue, require_known

Compared = str | float
Counted = TypeVar("Counted", PairedOutput, ScoredOutput)
FIELDS_TO_SLICE_BY = ("task", "prompt_type")


class Column(NamedTuple):
    """What to slice by. A metadata column may share its name with a field."""

    name: str
    metadata: bool = True

    @property
    def in_frame(self) -> str:
        return "slice" if self.metadata else self.name


class ChangedPrompt(NamedTuple, Generic[Counted]):
    a: StoredRecord
    b: StoredRecord
    counted: tuple[Counted, Counted]  # How the comparison counted each.


@dataclasses.dataclass(frozen=True)
class ProjectComparison(Comparison):
    """A comparison, with what the project knows about the judge behind it, any win rates, and the modes."""

    judge_agreement: JudgeAgreement | None = None
    judge_sample: tuple[int, int] | None = None  # Prompts, drawn and shared.
    pairwise: Pairwise | None = None
    modes: tuple[ModeChange, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        agreement, sample = self.judge_agreement, self.judge_sample
        return super().to_dict() | {
            "pairwise": self.pairwise and self.pairwise.to_dict(),
            "modes": {each.mode.name: each.to_dict() for each in self.modes},
            "judge_agreement": agreement.to_dict() if agreement and agreement.reviews else None,
            "judge_sample": sample and dict(zip(("prompts", "shared_prompts"), sample, strict=True)),
        }


def compare(
    project: Project,
    a: Compared,
    b: Compared,
    by: By = By.VERSION,
    chosen: Filter = EVERYTHING,
    scores: Sequence[Score] = (),
) -> ProjectComparison:
    """B against A. Unless both are fully reviewed, an audit corrects the figures where there is one."""
    a, b = _known(project, a, by, chosen), _known(project, b, by, chosen)
    frame = _frame(project, chosen, by, (a, b), scores=scores)
    for side in (a, b):
        if not (frame[by.value] == side).any():
            raise _filtered_out(side)
    result = _with_any_judge(project, frame, a, b, by, scores)
    if by is By.VERSION:
        result = dataclasses.replace(result, pairwise=pairwise.result(project, str(a), str(b), chosen))
    with project.database.read() as connection:
        modes = mode_changes(connection, frame, by, (a, b), replace(chosen, **{by.value: (a, b)}))
    result = dataclasses.replace(result, modes=modes)
    if not result.provisional:
        return result
    if corrected := corrected_comparison(project, a, b, chosen):
        if result.judge_sample:  # The audit speaks for all the prompts.
            result = ProjectComparison(**vars(comparison.compare(frame, a, b, by, scores)), pairwise=result.pairwise)
        return dataclasses.replace(result, corrected=corrected.keeping(result.raw), modes=modes)
    if by is By.VERSION and any_audited(project, result.names):
        return dataclasses.replace(result, notes=(*result.notes, Message("comparison.audit_unused")))
    return result


def _with_any_judge(
    project: Project, frame: pd.DataFrame, a: Compared, b: Compared, by: By, scores: Sequence[Score]
) -> ProjectComparison:
    judged = _judged(project, frame, by, (a, b))
    result = comparison.compare(judged.frame, a, b, by, () if judged.sample else scores)
    if judged.sample:  # It must hide nothing that all the prompts show without a judge.
        whole = comparison.compare(frame, a, b, by, scores)
        if whole.raw.regression and not result.raw.regression:
            result, judged = whole, JudgedFrame(frame, (Message("judge.compared.sample_too_small"),))
        else:
            score_notes = [note for each in whole.scores for note in each.notes(*whole.names)]
            result = dataclasses.replace(result, scores=whole.scores, notes=(*result.notes, *score_notes))
    result = dataclasses.replace(result, notes=(*judged.notes, *result.notes))
    return ProjectComparison(**vars(result), judge_agreement=judged.agreement, judge_sample=judged.sample)


def examples(
    project: Project, result: Comparison, prompts: Sequence[int], measure: str, worse: bool
) -> list[ChangedPrompt[PairedOutput]]:
    """Both outputs for each of `prompts`, which come from `result.pairs`."""
    return _opened(project, [result.pairs.outputs(prompt, measure, worse=worse) for prompt in prompts])


def score_examples(
    project: Project, result: ScoreComparison, prompts: Sequence[int]
) -> list[ChangedPrompt[ScoredOutput]]:
    """Both outputs for each of `prompts`, which come from `result.moved`."""
    return _opened(project, [result.outputs(prompt) for prompt in prompts])


def offered_scores(project: Project) -> list[str]:
    """The columns worth suggesting as a score, the likeliest first."""
    return [column for column in catalogue(project).score_columns if not names_an_id(column)]


def _opened(project: Project, pairs: Sequence[tuple[Counted, Counted]]) -> list[ChangedPrompt[Counted]]:
    with project.database.read() as connection:
        stored = records.by_rows(connection, [out.record for pair in pairs for out in pair])
        found = {each.row: each for each in blinding.without_withheld(project, connection, stored)}
    return [
        ChangedPrompt(found[a.record], found[b.record], (a, b))
        for a, b in pairs
        if {a.record, b.record} <= found.keys()
    ]


def slice_columns(project: Project) -> list[Column]:
    held = catalogue(project)
    fields = zip(FIELDS_TO_SLICE_BY, (held.tasks, held.prompt_types), strict=True)
    return [*(Column(name, metadata=False) for name, values in fields if values), *map(Column, held.metadata)]


def sliced(
    project: Project, a: Compared, b: Compared, column: Column, by: By = By.VERSION, chosen: Filter = EVERYTHING
) -> slices.Slices:
    a, b = _known(project, a, by, chosen), _known(project, b, by, chosen)
    frame = _judged(project, _frame(project, chosen, by, (a, b), column), by, (a, b)).frame
    return slices.slices(frame, a, b, by, column.in_frame)


def score_sliced(
    project: Project,
    a: Compared,
    b: Compared,
    column: Column,
    score: Score,
    by: By = By.VERSION,
    chosen: Filter = EVERYTHING,
) -> slices.ScoreSlices:
    a, b = _known(project, a, by, chosen), _known(project, b, by, chosen)
    return slices.score_slices(_frame(project, chosen, by, (a, b), column, [score]), a, b, score, by, column.in_frame)


def version_trend(project: Project, chosen: Filter = EVERYTHING) -> trend.Trend:
    """The oldest version first."""
    frame = _frame(project, chosen, By.VERSION, chosen.model_version)
    versions = trend_order(project, frame["model_version"].unique())
    judged = _judged(project, frame, By.VERSION, versions)
    found = trend.trend(judged.frame, versions)
    return dataclasses.replace(found, notes=(*judged.notes, *found.notes))


def score_trend(project: Project, score: Score, chosen: Filter = EVERYTHING) -> trend.ScoreTrend:
    frame = _frame(project, chosen, By.VERSION, chosen.model_version, scores=[score])
    return trend.score_trend(frame, trend_order(project, frame["model_version"].unique()), score)


def _judged(project: Project, frame: pd.DataFrame, by: By, sides: Sequence[Compared]) -> JudgedFrame:
    with project.database.read() as connection:
        return with_judge(connection, frame, by, sides)


def _known(project: Project, side: Compared, by: By, chosen: Filter) -> Compared:
    """A version's name or a temperature, which the project has and the filter lets through."""
    held = catalogue(project)
    if by is By.VERSION:
        if side not in held.versions and side in {f"{t:{style}}" for t in held.temperatures for style in ("", "g")}:
            raise NotFoundError(
                Message("comparison.not_a_version", side=side, fix=Message("comparison.by_temperature"))
            )
        require_known("version", [str(side)], held.versions)
        side = str(side)
    else:
        try:
            side = float(side) + 0.0  # Turns -0.0 into 0.0.
        except ValueError:
            fix = Message("comparison.by_version")
            raise InputError(Message("comparison.not_a_temperature", side=side, fix=fix)) from None
        require_known("temperature", [str(side)], [str(each) for each in held.temperatures])
    if side not in (getattr(chosen, by.value) or [side]):
        raise _filtered_out(side)
    return side


def _require_column(project: Project, column: str) -> None:
    held = catalogue(project)
    if column not in held.metadata:
        offered = held.score_columns[:30]
        fix = Message("catalogue.choices", names=offered) if offered else Message("score.no_numeric_columns")
        raise NotFoundError(Message("score.no_such_column", column=column, fix=fix))


def _filtered_out(side: Compared) -> InputError:
    return InputError(Message("comparison.filtered_out", side=comparison.side_name(side)))


def _frame(
    project: Project,
    chosen: Filter,
    by: By,
    sides: Sequence[Compared],
    column: Column | None = None,
    scores: Sequence[Score] = (),
) -> pd.DataFrame:
    if chosen.selects_by_label:
        raise InputError(Message("comparison.filtered_by_label"))
    for score in scores:
        _require_column(project, score.column)
    texts = {score.in_frame: score.column for score in scores}
    field = [column.name] if column and not column.metadata else []
    metadata = column.name if column and column.metadata else None
    with project.database.read() as connection:
        return label_frame(connection, replace(chosen, **{by.value: tuple(sides)}), [*COLUMNS, *field], metadata, texts)
