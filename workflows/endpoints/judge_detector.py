"""Detects a mode with the judge, which is given the mode's definition and a few marked examples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from random import Random

from msgspec.structs import replace

from llm_triage.classifier.judge import UnusableError
from llm_triage.classifier.modes import prompts
from llm_triage.core.detectors import Detector, DetectorKind, Method
from llm_triage.core.errors import InputError
from llm_triage.core.message import Message, sentences
from llm_triage.core.modes import Mode
from llm_triage.core.progress import Progress, silent
from llm_triage.db.database import Connection
from llm_triage.db.modes import detectors, modes
from llm_triage.db.modes.detectors import Subject
from llm_triage.db.project import records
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
from llm_triage.workflows.modes import marking
from llm_triage.workflows.project import Project, Role

_EXAMPLES = 3  # Of each mark, and at most half of its prompts, so that some are left to measure on.
_SAVED_AT_A_TIME = 50


@dataclass
class DetectionPlan(CountedPlan):
    mode: Mode
    method: Method
    replaces: bool  # The mode has a detector with another method.
    rows: list[int] = field(repr=False)
    trial: bool
    count: CallCount

    @property
    def has_work(self) -> bool:
        return bool(self.rows)

    @property
    def summary(self) -> Message:
        if not self.rows:
            return Message("detector.no_marks_left" if self.trial else "detector.nothing_left")
        return sentences(self.count.summary(len(self.rows)), Message("detector.replaces") if self.replaces else None)


@dataclass
class DetectionRun:
    log: CallLog = field(default_factory=CallLog)
    assessed: int = 0
    unanswered: int = 0

    @property
    def summary(self) -> Message:
        return Message("detector.judged", records=self.assessed, unanswered=self.unanswered)

    @property
    def warnings(self) -> list[Message]:
        return self.log.warnings


def plan(
    project: Project,
    mode: Mode,
    endpoint: Endpoint,
    limit: int | None = None,
    progress: Progress = silent,
    *,
    trial: bool = False,
    new_examples: bool = False,
) -> DetectionPlan:
    """Counts the calls for the records that are not assessed yet, and makes none.

    A `trial` takes only marked records. Prompts come in a random order, each with all its versions' records.
    """
    endpoint, marks = checked(endpoint), marking.standing_marks(project, mode)
    with project.database.read() as connection:
        mode, subjects = modes.by_id(connection, mode.id), detectors.subjects(connection)
        earlier, drawn = detectors.find(connection, mode), _examples(connection, subjects, marks)
        done = detectors.detected(connection, mode, trials=trial)
    if not mode.definition:
        raise InputError(Message("detector.needs_definition", name=mode.name))
    examples = earlier.method.examples if earlier and earlier.current and not new_examples else drawn
    method = Method(DetectorKind.JUDGE, endpoint.model, (), endpoint.url, endpoint.reasoning_effort, examples)
    if not (continues := _has_method(earlier, method)):
        method, done = replace(method, examples=drawn), {}
    left = (each for each in subjects if each.row not in done and (each.row in marks or not trial))
    rows = [each.row for each in sorted(left, key=lambda each: each.prompt)]
    planned = DetectionPlan(mode, method, bool(earlier) and not continues, [], trial, CallCount(endpoint))
    for number, call in enumerate(_calls(project, planned, rows)):
        if len(planned.rows) == limit:
            break
        progress(number / len(rows), Message("judge.counting"))
        # A record on which the judge could not tell would take up the limit of every later run.
        if (reply := call.cached(project)) is None or prompts.detection_in(call.prompt, reply) is not None:
            planned.rows.append(call.row)
            planned.count.add(project, call)
    return planned


def run(project: Project, planned: DetectionPlan, progress: Progress = silent) -> DetectionRun:
    """An earlier detector is replaced only once the judge has answered. A stopped run carries on where it was."""
    project.require(Role.ADMIN, "run_a_detector")
    result = DetectionRun()
    found: dict[int, bool] = {}

    def save() -> None:
        if found:
            with project.database.write() as connection:
                detectors.save(connection, _detector(project, connection, planned), found, trial=planned.trial)
            found.clear()

    def receive(asked: JudgeCall, reply: str | UnusableError) -> None:
        if (answer := prompts.detection_in(asked.prompt, reply) if isinstance(reply, str) else None) is None:
            result.unanswered += 1
            return
        found[asked.row], result.assessed = answer, result.assessed + 1
        if len(found) >= _SAVED_AT_A_TIME:
            save()

    def report() -> None:
        report_progress(progress, result.assessed + result.unanswered, len(planned.rows))

    calls = ((call, call) for call in _calls(project, planned, planned.rows))
    try:
        result.log.ask(project, planned.endpoint, calls, receive, report)
    finally:
        save()
    return result


def _detector(project: Project, connection: Connection, planned: DetectionPlan) -> int:
    if modes.by_id(connection, planned.mode.id).definition != planned.mode.definition:
        raise InputError(Message("detector.changed_meanwhile"))
    earlier = detectors.find(connection, planned.mode)
    if earlier and _has_method(earlier, planned.method):
        return earlier.id
    return detectors.install(connection, planned.mode, planned.method, project.actor.name)


def _has_method(detector: Detector | None, method: Method) -> bool:
    return detector is not None and detector.current and detector.method == method


def _examples(
    connection: Connection, subjects: Sequence[Subject], marks: dict[int, bool]
) -> tuple[tuple[str, bool], ...]:
    rows = []
    for side in (True, False):
        one_a_prompt = list({each.prompt: each.row for each in subjects if marks.get(each.row) is side}.values())
        rows += Random(0).sample(one_a_prompt, min(_EXAMPLES, len(one_a_prompt) // 2))
    return tuple((each.key, marks[each.row]) for each in records.by_rows(connection, sorted(rows)))


def _calls(project: Project, planned: DetectionPlan, rows: Sequence[int]) -> Iterator[JudgeCall]:
    """A call for each row. A record is left out of its own examples."""
    marks = dict(planned.method.examples)
    with project.database.read() as connection:
        examples = records.by_keys(connection, list(marks))
    for stored in load(project, rows):
        others = [(each.record, marks[each.key]) for each in examples if each.row != stored.row]
        prompt = prompts.to_detect(planned.mode.definition, others, stored.record)
        yield call_for(planned.endpoint, stored.row, prompt)
