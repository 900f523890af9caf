"""Has a language model check chosen records, and adds its findings to their pre-labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from llm_triage.classifier.judge import JudgeLabeller, Signature, Topic, UnusableError, abstention, questions
from llm_triage.core.assessment import Assessment, Signed
from llm_triage.core.filters import Filter
from llm_triage.core.judges import JUDGES
from llm_triage.core.message import Message, message_of
from llm_triage.core.progress import Progress, silent
from llm_triage.core.stored import StoredRecord
from llm_triage.db.bulk import chunks
from llm_triage.db.database import Connection
from llm_triage.db.endpoints import judge
from llm_triage.db.labelling import assessments
from llm_triage.workflows.analysis import judge_samples
from llm_triage.workflows.endpoints.endpoint_settings import Endpoint
from llm_triage.workflows.endpoints.judge_calls import CallLog, JudgeCall, call_for, load, report_progress
from llm_triage.workflows.endpoints.judge_plan import JudgePlan, plan, signatures
from llm_triage.workflows.labelling.prelabelling import BATCH, relabel
from llm_triage.workflows.project import Project, Role

__all__ = ["JudgePlan", "JudgeResult", "Topic", "clear_cache", "forget", "plan", "run", "tally"]


@dataclass
class JudgeResult:
    log: CallLog = field(default_factory=CallLog)
    asked: int = 0
    with_findings: int = 0
    cleared: int = 0  # Checks that cleared a rule's finding.
    abstained: int = 0
    kept: int = 0  # Earlier verdicts, on records where the judge has now abstained.
    changed: int = 0  # Proposed categories.

    @property
    def went_wrong(self) -> bool:
        return self.log.went_wrong or 0 < self.asked == self.abstained

    @property
    def summary(self) -> Message:
        return Message(
            "judge.result",
            asked=self.asked,
            cached=self.log.cached,
            with_findings=self.with_findings,
            cleared=self.cleared,
            abstained=self.abstained,
            changed=self.changed,
        )

    @property
    def warnings(self) -> list[Message]:
        found = self.log.warnings
        if self.went_wrong and not found:
            found.append(Message("judge.no_verdict_at_all"))
        return [*found, Message("judge.kept_earlier", count=self.kept)] if self.kept else found


def run(project: Project, planned: JudgePlan, progress: Progress = silent) -> JudgeResult:
    """Each answer is saved as it arrives, so a run that is stopped or killed carries on where it was."""
    project.require(Role.ADMIN, "run_the_judge")
    if planned.draw:
        setups = [each.setup for each in signatures(planned.endpoint, planned.topics, planned.criteria).values()]
        with project.database.write() as connection:
            judge_samples.remember(connection, planned.draw.sample, setups)
    return _Run(project, planned, progress).finish()


def assessed(
    stored: StoredRecord, topic: Topic, endpoint: Endpoint, criteria: Sequence[str], answer: str | UnusableError
) -> Signed:
    """What the judge's answer, or the lack of one, says about a record."""
    version = signatures(endpoint, [topic], criteria)[topic].text
    if isinstance(answer, UnusableError):
        return Signed(topic.labeller, version, abstention(topic, message_of(answer)))
    (said,) = JudgeLabeller(topic, version, criteria, lambda _: answer).assess([stored.record], [stored.pre_label])
    return Signed(topic.labeller, version, said or Assessment())


class _Run:
    def __init__(self, project: Project, planned: JudgePlan, progress: Progress) -> None:
        self._project, self._plan, self._progress = project, planned, progress
        self._result = JudgeResult()
        self._judged: list[tuple[StoredRecord, Signed]] = []

    def finish(self) -> JudgeResult:
        try:
            self._result.log.ask(self._project, self._plan.endpoint, self._calls(), self._read, self._report)
        finally:
            self._store()
        return self._result

    def _calls(self) -> Iterator[tuple[tuple[StoredRecord, Topic], JudgeCall]]:
        planned = self._plan
        for stored in load(self._project, planned.rows):
            if len(self._judged) >= BATCH:
                self._store()
            for question in questions(stored.record, planned.topics, planned.criteria):
                yield (stored, question.topic), call_for(planned.endpoint, stored.row, question)

    def _read(self, asked: tuple[StoredRecord, Topic], answer: str | UnusableError) -> None:
        signed = assessed(*asked, self._plan.endpoint, self._plan.criteria, answer)
        self._result.asked += 1
        self._result.abstained += signed.assessment.abstained
        self._result.with_findings += bool(signed.assessment.findings)
        self._result.cleared += bool(signed.assessment.clears)
        self._judged.append((asked[0], signed))

    def _store(self) -> None:
        batch, self._judged = self._judged, []
        for chunk in chunks(batch, BATCH):
            with self._project.database.write(durable=False) as connection:
                for stored, signed in chunk:
                    assessments.save(connection, stored.row, self._or_earlier(connection, stored.row, signed))
            keys = tuple({stored.key for stored, _ in chunk})
            self._result.changed += relabel(self._project, Filter(key=keys, probes=True), reuse=True)

    def _or_earlier(self, connection: Connection, row: int, new: Signed) -> Signed:
        """An abstention never replaces a verdict. The signature then tells comparisons of both set-ups."""
        earlier = assessments.of_rows(connection, [row], [new.labeller]).get(row) if new.assessment.abstained else None
        if not earlier:
            return new
        kept = new if earlier[0].assessment.abstained else earlier[0]
        self._result.kept += kept is not new
        signature, setup = Signature.parse(earlier[0].version), Signature.parse(new.version).setup
        return kept._replace(version=signature._replace(abstainer="" if setup == signature.setup else setup).text)

    def _report(self) -> None:
        report_progress(self._progress, self._result.asked, self._plan.count.questions)


def tally(project: Project, chosen: Filter) -> list[tuple[Topic, int, int, int]]:
    """For each topic: records judged, those with a finding, and abstentions."""
    topics = {topic.labeller: topic for topic in Topic}
    with project.database.read() as connection:
        counted = assessments.counts(connection, chosen, JUDGES)
    return [(topics[each.labeller], each.records, each.with_findings, each.abstained) for each in counted]


def forget(project: Project, chosen: Filter, progress: Progress = silent) -> int:
    """Takes the judge's findings out of these records' pre-labels. Its replies stay in the cache."""
    project.require(Role.ADMIN, "remove_the_judges_findings")
    with project.database.read() as connection:
        judged = assessments.keys_assessed(connection, chosen, JUDGES)
    for number, chunk in enumerate(chunks(judged, BATCH)):
        progress(number * BATCH / len(judged), Message("judge.removing"))
        with project.database.write() as connection:
            assessments.forget(connection, [row for row, _ in chunk], JUDGES)
        relabel(project, Filter(key=tuple(key for _, key in chunk), probes=True), reuse=True)
    return len(judged)


def clear_cache(project: Project) -> int:
    """For when the model behind a name has changed."""
    project.require(Role.ADMIN, "clear_the_judges_cache")
    with project.database.write() as connection:
        return judge.clear_cache(connection)
