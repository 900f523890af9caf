"""Tries a new rubric beside the saved one on reviewed records. The judge sees no review, and no label changes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from llm_triage.analytics.analysis.judge_agreement import JudgeAgreement, agreement_change, agreement_with
from llm_triage.analytics.analysis.scorecard import ScoredRecord
from llm_triage.analytics.estimates import Estimate
from llm_triage.analytics.table import Table
from llm_triage.analytics.wording import difference_text, estimate_text
from llm_triage.classifier.judge import Topic, UnusableError, questions
from llm_triage.core.errors import InputError
from llm_triage.core.filters import Filter
from llm_triage.core.message import Message, sentences
from llm_triage.core.progress import Progress, silent
from llm_triage.core.stored import StoredRecord
from llm_triage.core.taxonomy import Category
from llm_triage.db.analysis import scoring
from llm_triage.db.analysis.scoring import Reviewed
from llm_triage.workflows.analysis.judge_samples import place
from llm_triage.workflows.endpoints import judge_settings
from llm_triage.workflows.endpoints.endpoint_settings import Endpoint, checked
from llm_triage.workflows.endpoints.judge_calls import (
    CallCount,
    CallLog,
    CountedPlan,
    JudgeCall,
    call_for,
    load,
    report_progress,
)
from llm_triage.workflows.endpoints.judging import assessed
from llm_triage.workflows.labelling.lineup import ToLabel, lineup_of
from llm_triage.workflows.project import Project, Role

DEFAULT_REVIEWS = 100
_BEFORE, _AFTER = range(2)


@dataclass(frozen=True)
class RubricTrialPlan(CountedPlan):
    rubrics: tuple[tuple[str, ...], tuple[str, ...]]  # Before and after.
    reviews: Sequence[Reviewed]
    count: CallCount

    @property
    def summary(self) -> Message:
        return self.count.summary(len(self.reviews))


@dataclass(frozen=True)
class RubricTrial:
    before: JudgeAgreement
    after: JudgeAgreement
    change: Estimate
    fixed: int
    broken: int
    left_out: int  # Records on which either rubric got no verdict.
    log: CallLog

    @property
    def summary(self) -> Message:
        way = "better" if self.change.low > 0 else "worse" if self.change.high < 0 else "unclear"
        return sentences(
            Message(f"judge.trial.result.{way}", change=difference_text(self.change)),
            Message("judge.trial.moved", reviews=self.after.reviews, fixed=self.fixed, broken=self.broken),
            Message("judge.trial.left_out", records=self.left_out) if self.left_out else None,
        )

    @property
    def warnings(self) -> list[Message]:
        return self.log.warnings

    def table(self) -> Table:
        headings = [
            Message("judge.trial.rubric"),
            Message("judge.agreement.overall"),
            Message("judge.agreement.failures"),
            Message("judge.agreement.passes"),
        ]
        rows = ((Message("judge.trial.before"), self.before), (Message("judge.trial.after"), self.after))
        return Table(headings, [[name, *map(estimate_text, each.rates)] for name, each in rows])


def plan(
    project: Project,
    chosen: Filter,
    endpoint: Endpoint,
    rubric: Sequence[str],
    limit: int | None = None,
    progress: Progress = silent,
) -> RubricTrialPlan:
    """Counts the calls for a random `limit` of the reviewed records, the same ones each time."""
    if not rubric:
        raise InputError(Message("judge.no_rubric"))
    with project.database.read() as connection:
        reviews = sorted(scoring.reviewed(connection, chosen), key=lambda each: place(each.prompt))
    if not reviews:
        raise InputError(Message("judge.trial.no_reviews"))
    rubrics = judge_settings.rubric(project), tuple(rubric)
    planned = RubricTrialPlan(rubrics, reviews[: limit or DEFAULT_REVIEWS], CallCount(checked(endpoint)))
    for _, asked in _calls(project, planned):
        progress(None, Message("judge.counting"))
        planned.count.add(project, asked)
    return planned


def run(project: Project, planned: RubricTrialPlan, progress: Progress = silent) -> RubricTrial:
    """Each record is labelled by the rules and one rubric. With no saved rubric, "before" is the rules alone."""
    project.require(Role.ADMIN, "run_the_judge")
    endpoint, log = planned.endpoint, CallLog()
    answers: dict[tuple[int, int], str | UnusableError] = {}

    def report() -> None:
        report_progress(progress, len(answers), planned.count.questions)

    log.ask(project, endpoint, _calls(project, planned), answers.__setitem__, report)
    lineup = lineup_of(project)

    def category(stored: StoredRecord, side: int) -> Category:
        ((_, labelling),) = lineup.label([ToLabel(stored.record, reviewed=True)])
        if (answer := answers.get((stored.row, side))) is not None:
            signed = assessed(stored, Topic.RUBRIC, endpoint, planned.rubrics[side], answer)
            if signed.assessment.abstained:
                return Category.UNDETERMINED
            labelling.add(signed)
        return labelling.label.category

    reviews = {each.row: each for each in planned.reviews}
    before, after = [], []
    for stored in load(project, list(reviews)):
        old, new = category(stored, _BEFORE), category(stored, _AFTER)
        if Category.UNDETERMINED not in (old, new):
            review = reviews[stored.row]
            before.append(ScoredRecord(review.prompt, old, review.category))
            after.append(ScoredRecord(review.prompt, new, review.category))
    if (change := agreement_change(before, after)) is None:
        raise InputError(sentences(Message("judge.no_verdict_at_all"), *log.warnings))
    estimate, fixed, broken = change
    left_out = len(reviews) - len(after)
    return RubricTrial(agreement_with(before), agreement_with(after), estimate, fixed, broken, left_out, log)


def _calls(project: Project, planned: RubricTrialPlan) -> Iterator[tuple[tuple[int, int], JudgeCall]]:
    for stored in load(project, [each.row for each in planned.reviews]):
        for side, rubric in enumerate(planned.rubrics):
            for question in questions(stored.record, [Topic.RUBRIC], rubric):
                yield (stored.row, side), call_for(planned.endpoint, stored.row, question)
