"""Chooses the records for a run of the judge, and counts its calls."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from llm_triage.classifier.judge import Signature, Topic, questions
from llm_triage.core.criteria import criteria_of
from llm_triage.core.errors import InputError
from llm_triage.core.filters import Filter
from llm_triage.core.message import Message, sentences
from llm_triage.core.progress import Progress, silent
from llm_triage.db.bulk import chunks
from llm_triage.db.labelling import assessments
from llm_triage.db.project import records
from llm_triage.workflows.analysis import judge_samples
from llm_triage.workflows.analysis.judge_samples import PromptDraw
from llm_triage.workflows.endpoints.endpoint_settings import Endpoint, checked
from llm_triage.workflows.endpoints.judge_calls import CallCount, CountedPlan, call_for, load
from llm_triage.workflows.project import Project


@dataclass
class JudgePlan(CountedPlan):
    topics: tuple[Topic, ...]
    criteria: tuple[str, ...]
    count: CallCount
    draw: PromptDraw | None
    rows: list[int] = field(default_factory=list, repr=False)
    passed_over: int = 0  # Chosen records that give these topics nothing to judge.
    with_own_criteria: int = 0  # Of those.
    judged_before: int = 0  # Left out to make room under a limit.

    @property
    def has_work(self) -> bool:
        return bool(self.rows)

    @property
    def needs_rubric(self) -> bool:
        """Only claims were to be checked, and no record has a context."""
        return bool(self.passed_over) and not (self.rows or self.judged_before) and self.topics == (Topic.CLAIMS,)

    @property
    def summary(self) -> Message:
        return sentences(
            self.draw.summary if self.draw else None,
            self.count.summary(len(self.rows)),
            Message("judge.judged_before", records=self.judged_before) if self.judged_before else None,
            Message("judge.passed_over", records=self.passed_over) if self.passed_over else None,
            Message("judge.try_rubric") if self.needs_rubric else None,
        )


def signatures(endpoint: Endpoint, topics: Sequence[Topic], criteria: Sequence[str]) -> dict[Topic, Signature]:
    return {topic: Signature.of(topic, endpoint.model, endpoint.reasoning_effort, criteria) for topic in topics}


def plan(
    project: Project,
    chosen: Filter,
    endpoint: Endpoint,
    topics: Sequence[Topic] = (Topic.CLAIMS,),
    criteria: Sequence[str] = (),
    limit: int | None = None,
    progress: Progress = silent,
    *,
    sample: int | None = None,
) -> JudgePlan:
    """Counts the calls, and makes none.

    `limit` takes the next records that lack a verdict of this set-up. `sample` takes that many random shared prompts.
    """
    endpoint, topics, criteria = checked(endpoint), tuple(dict.fromkeys(topics)), tuple(criteria)
    if not topics:
        raise InputError(Message("judge.no_topic"))
    draw = judge_samples.draw(project, chosen, sample) if sample else None
    with project.database.read() as connection:
        candidates = draw.rows if draw else records.rows_matching(connection, chosen)
    said = dict(_said_before(project, candidates, signatures(endpoint, topics, criteria)))
    # Records that got no verdict go last, so that they hold up no others.
    candidates = sorted(candidates, key=lambda row: not all(said.get(row, {}).values()))
    planned = JudgePlan(topics, criteria, CallCount(endpoint), draw)
    asked_topics: set[Topic] = set()
    for seen, stored in enumerate(load(project, candidates)):
        if len(planned.rows) == limit:
            break
        progress(seen / len(candidates), Message("judge.counting"))
        own = list(questions(stored.record, topics, criteria))
        asked_topics.update(each.topic for each in own)
        if not own:
            planned.passed_over += 1
            planned.with_own_criteria += bool(criteria_of(stored.record.metadata))
        elif limit and all(said.get(stored.row, {}).get(each.topic) for each in own):
            planned.judged_before += 1
        else:
            planned.rows.append(stored.row)
            for question in own:
                planned.count.add(project, call_for(endpoint, stored.row, question))
    if Topic.RUBRIC in topics and not criteria and Topic.RUBRIC not in asked_topics:
        raise InputError(Message("judge.no_rubric"))
    return planned


def _said_before(
    project: Project, rows: Sequence[int], now: Mapping[Topic, Signature]
) -> Iterator[tuple[int, dict[Topic, bool]]]:
    """For each record that this set-up was asked about: by topic, whether it gave a verdict."""
    topics = {topic.labeller: topic for topic in now}
    with project.database.read() as connection:
        for chunk in chunks(rows):
            for row, signed in assessments.of_rows(connection, chunk, topics).items():
                verdicts = {}
                for labeller, version, said in signed:
                    then, topic = Signature.parse(version), topics[labeller]
                    if then.last_asked == now[topic].setup:
                        verdicts[topic] = not (said.abstained or then.abstainer)
                yield row, verdicts
