"""Asks the judge which of two versions is better on each shared prompt, in both orders."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from llm_triage.classifier.judge import Signature, UnusableError, pair
from llm_triage.core.filters import Filter
from llm_triage.core.message import Message
from llm_triage.core.pair_answer import PairAnswer, Winner
from llm_triage.core.progress import Progress, silent
from llm_triage.db.bulk import chunks
from llm_triage.db.endpoints import pair_answers
from llm_triage.workflows.analysis import pairwise
from llm_triage.workflows.analysis.pairwise import OutputPair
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
from llm_triage.workflows.project import Project, Role

_BATCH = 200


@dataclass(frozen=True)
class PairPlan(CountedPlan):
    pairs: Sequence[OutputPair]
    rubric: Sequence[str]
    count: CallCount

    @property
    def summary(self) -> Message:
        return self.count.summary(2 * len(self.pairs))


@dataclass(frozen=True)
class PairRun:
    answered: int
    prompts: int
    log: CallLog

    @property
    def summary(self) -> Message:
        return Message("pairwise.judged", answered=self.answered, prompts=self.prompts)

    @property
    def warnings(self) -> list[Message]:
        return self.log.warnings


def plan(
    project: Project,
    versions: tuple[str, str],
    chosen: Filter,
    endpoint: Endpoint,
    rubric: Sequence[str] = (),
    sample: int | None = None,
    progress: Progress = silent,
) -> PairPlan:
    """Counts the calls for all shared prompts or a random `sample` of them, and makes none."""
    planned = PairPlan(pairwise.pairs(project, *versions, chosen)[:sample], rubric, CallCount(checked(endpoint)))
    for done, (_, calls) in enumerate(_both_orders(project, planned)):
        progress(done / len(planned.pairs), Message("judge.counting"))
        for asked in calls:
            planned.count.add(project, asked)
    return planned


def run(project: Project, planned: PairPlan, progress: Progress = silent) -> PairRun:
    """A prompt counts once both orders are answered. A run that is stopped keeps what it has."""
    project.require(Role.ADMIN, "run_the_judge")
    endpoint, log = planned.endpoint, CallLog()
    said: defaultdict[OutputPair, list[Winner]] = defaultdict(list)

    def calls() -> Iterator[tuple[tuple[OutputPair, bool], JudgeCall]]:
        for outputs, both in _both_orders(project, planned):
            if not both:
                said[outputs] = [Winner.TIE] * 2
            yield from (((outputs, bool(swapped)), asked) for swapped, asked in enumerate(both))

    def receive(tag: tuple[OutputPair, bool], answer: str | UnusableError) -> None:
        if isinstance(answer, str):
            winner = pair.winner(answer)
            said[tag[0]].append(winner.swapped if tag[1] else winner)

    def report() -> None:
        report_progress(progress, len(said), len(planned.pairs))

    try:
        log.ask(project, endpoint, calls(), receive, report)
    finally:
        judge = Signature.of_pairs(endpoint.model, endpoint.reasoning_effort, planned.rubric).text
        answers = [
            PairAnswer(outputs.a, outputs.b, winners[0] if winners[0] is winners[1] else Winner.SPLIT, judge=judge)
            for outputs, winners in said.items()
            # Identical outputs alone must not make a judge that never answered the latest set-up.
            if len(winners) == 2 and (log.answers or not planned.count.questions)
        ]
        for chunk in chunks(answers, _BATCH):
            with project.database.write() as connection:
                pair_answers.add(connection, chunk)
    return PairRun(len(answers), len(planned.pairs), log)


def _both_orders(project: Project, planned: PairPlan) -> Iterator[tuple[OutputPair, list[JudgeCall]]]:
    """Each pair with its two calls, one for each order. Identical outputs need none."""
    for chunk in chunks(planned.pairs, _BATCH):
        found = {each.row: each.record for each in load(project, [row for each in chunk for row in (each.a, each.b)])}
        for outputs in chunk:
            if outputs.a in found and outputs.b in found:
                a, b = found[outputs.a], found[outputs.b]
                prompts = filter(None, (pair.prompt(a, b, planned.rubric), pair.prompt(b, a, planned.rubric)))
                yield outputs, [call_for(planned.endpoint, outputs.a, each) for each in prompts]
