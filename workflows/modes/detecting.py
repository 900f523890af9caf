"""Makes a mode's detector, runs it on every version, and measures it against people's marks."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from llm_triage.analytics.modes.accuracy import HitRate, MarkedDetection, hit_rate
from llm_triage.analytics.wording import rate_text
from llm_triage.classifier.modes import matching
from llm_triage.classifier.rules_labeller import RulesLabeller
from llm_triage.core.detectors import Detector, DetectorKind, Method
from llm_triage.core.errors import InputError, NotFoundError
from llm_triage.core.message import Message
from llm_triage.core.modes import Mode
from llm_triage.core.progress import Progress, silent
from llm_triage.core.stored import StoredRecord
from llm_triage.db.modes import detectors, modes
from llm_triage.db.modes.detectors import DetectionCounts, Subject
from llm_triage.db.project import records
from llm_triage.workflows.modes import marking, reading
from llm_triage.workflows.project import Project, Role, blinding

FEWEST_PROMPTS = 5  # With a mark of each kind, to learn from.
_UNMARKED = 400  # How many unmarked records the learned detector reads beside the marks.
_MOST_TIMEOUTS = 10


@dataclass(frozen=True)
class DetectorReport:
    """A detector, how much it has assessed, and how it does on marks that it did not learn from."""

    mode: Mode
    detector: Detector
    versions: list[DetectionCounts]
    on_present: HitRate
    on_absent: HitRate

    @property
    def not_assessed(self) -> int:
        return sum(each.records - each.assessed for each in self.versions)

    @property
    def description(self) -> Message:
        return Message(f"detector.by.{self.detector.method.kind}", text=self.detector.method.text)

    @property
    def coverage(self) -> Message:
        assessed, detected = sum(each.assessed for each in self.versions), sum(each.detected for each in self.versions)
        return Message("detector.coverage", detected=detected, assessed=assessed)

    @property
    def accuracy(self) -> tuple[Message, Message]:
        yes, no = self.on_present, self.on_absent
        return (
            Message("detector.true_positives", rate=rate_text(yes.estimate), records=yes.marks)
            if yes.estimate
            else Message("detector.no_true_positive_rate"),
            Message("detector.true_negatives", rate=rate_text(no.estimate), records=no.marks)
            if no.estimate
            else Message("detector.no_true_negative_rate"),
        )

    @property
    def warnings(self) -> list[Message]:
        fix = Message("detector.run_again")
        if not self.detector.current:
            return [Message("detector.outdated", fix=fix)]
        return [Message("detector.not_assessed", records=self.not_assessed, fix=fix)] if self.not_assessed else []

    def to_dict(self) -> dict[str, Any]:
        return {
            "mode": self.mode.name,
            "kind": self.detector.method.kind.value,
            "text": self.detector.method.text or None,
            "current": self.detector.current,
            "not_assessed": self.not_assessed,
            "versions": [each._asdict() for each in self.versions],
            "true_positive_rate": self.on_present.to_dict(),
            "true_negative_rate": self.on_absent.to_dict(),
        }


def detector_of(project: Project, mode: Mode) -> Detector | None:
    with project.database.read() as connection:
        return detectors.find(connection, mode)


def required_detector(project: Project, mode: Mode) -> Detector:
    if detector := detector_of(project, mode):
        return detector
    raise NotFoundError(Message("detector.none", name=mode.name, fix=Message("detector.choose_one")))


def detect(project: Project, mode: Mode, kind: DetectorKind, text: str = "", progress: Progress = silent) -> None:
    """Makes a text, pattern or learned detector. It replaces the mode's detector once it has assessed every record."""
    project.require(Role.ADMIN, "run_a_detector")
    with project.database.read() as connection:
        mode, subjects = modes.by_id(connection, mode.id), detectors.subjects(connection)
    method = _learned(project, mode, subjects, progress) if kind is DetectorKind.LEARNED else _search_for(kind, text)
    found = _assess(project, method, subjects, progress)
    with project.database.write() as connection:
        detectors.save(connection, detectors.install(connection, mode, method, project.actor.name), found)


def bring_up_to_date(project: Project, mode: Mode, progress: Progress = silent) -> None:
    """Assesses the records that are new, or all of them if the mode or the rules have changed. It calls no judge."""
    project.require(Role.ADMIN, "run_a_detector")
    detector = detector_of(project, mode)
    if detector is None or detector.method.kind is DetectorKind.JUDGE:
        return
    other_rules = detector.method.kind is DetectorKind.LEARNED and detector.method.rules != RulesLabeller.version
    if other_rules or not detector.current:
        detect(project, mode, detector.method.kind, detector.method.text, progress)
        return
    with project.database.read() as connection:
        done = detectors.detected(connection, mode)
        new = [each for each in detectors.subjects(connection) if each.row not in done]
    if found := _assess(project, detector.method, new, progress):
        with project.database.write() as connection:
            detectors.save(connection, detector.id, found)


def remove(project: Project, mode: Mode) -> None:
    project.require(Role.ADMIN, "run_a_detector")
    with project.database.write() as connection:
        detectors.delete(connection, mode)


def report(project: Project, mode: Mode) -> DetectorReport:
    """A learned detector never assesses a prompt that it learned from. The judge's examples are left out here."""
    detector, marks = required_detector(project, mode), marking.standing_marks(project, mode)
    with project.database.read() as connection:
        found, versions = detectors.detected(connection, mode, trials=True), detectors.counts(connection, mode)
        prompts = {each.row: each.prompt for each in detectors.subjects(connection)}
        examples = records.by_keys(connection, [key for key, _ in detector.method.examples])
        withheld = blinding.withheld_rows(project, connection, marks)
    seen = {prompts.get(each.row) for each in examples}
    compared = [
        MarkedDetection(row, prompts[row], present, found[row])
        for row, present in marks.items()
        if row in found and row not in withheld and prompts[row] not in seen
    ]
    return DetectorReport(mode, detector, versions, hit_rate(compared, present=True), hit_rate(compared, present=False))


def mistakes(project: Project, rate: HitRate, most: int | None = None) -> list[StoredRecord]:
    with project.database.read() as connection:
        return blinding.without_withheld(project, connection, records.by_rows(connection, rate.mistakes[:most]))


def detected_records(project: Project, mode: Mode, most: int) -> list[StoredRecord]:
    """A fixed random sample of those in which the mode was detected."""
    with project.database.read() as connection:
        rows = sorted(row for row, found in detectors.detected(connection, mode).items() if found)
        drawn = records.by_rows(connection, Random(0).sample(rows, min(most, len(rows))))
        return blinding.without_withheld(project, connection, drawn)


def _search_for(kind: DetectorKind, text: str) -> Method:
    if not text.strip():
        raise InputError(Message("detector.no_text"))
    if kind is DetectorKind.PATTERN:
        matching.require_valid(text)
    return Method(kind, text)


def _learned(project: Project, mode: Mode, subjects: Sequence[Subject], progress: Progress) -> Method:
    from llm_triage.classifier.modes import learned

    marks = marking.standing_marks(project, mode)
    yes, no = (len({each.prompt for each in subjects if marks.get(each.row) is side}) for side in (True, False))
    if min(yes, no) < FEWEST_PROMPTS:
        raise InputError(Message("detector.too_few_marks", needed=FEWEST_PROMPTS, present=yes, absent=no))
    searched = {each.version for each in subjects if marks.get(each.row)}
    unmarked = [each for each in subjects if each.version in searched and each.row not in marks]
    drawn = Random(0).sample(unmarked, min(_UNMARKED, len(unmarked)))
    lessons = {
        each.row: learned.Lesson(each.prompt, each.version, marks.get(each.row))
        for each in (*(each for each in subjects if each.row in marks), *drawn)
    }
    read = list(reading.traits_of(project, list(lessons), progress))
    models = learned.fit([lessons[row] for rows, _ in read for row in rows], [matrix for _, matrix in read])
    return Method(DetectorKind.LEARNED, models=models, rules=RulesLabeller.version)


def _assess(project: Project, method: Method, subjects: Sequence[Subject], progress: Progress) -> dict[int, bool]:
    """By row. A record on which a pattern ran out of time has no entry."""
    prompts, timeouts = {each.row: each.prompt for each in subjects}, 0
    found: dict[int, bool] = {}
    if method.kind is DetectorKind.LEARNED:
        from llm_triage.classifier.modes import learned

        for rows, matrix in reading.traits_of(project, list(prompts), progress):
            found.update(zip(rows, learned.detect(method.models, [prompts[row] for row in rows], matrix), strict=True))
        return found
    search = matching.has_pattern if method.kind is DetectorKind.PATTERN else matching.has_text
    for batch in reading.batches(project, list(prompts), progress):
        for each in batch:
            if (answer := search(method.text, each.record)) is not None:
                found[each.row] = answer
            elif (timeouts := timeouts + 1) == _MOST_TIMEOUTS:
                raise InputError(Message("detector.pattern_too_slow", records=timeouts))
    return found
