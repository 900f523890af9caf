"""How far a pre-label can be trusted: by the team's own reviews if there are enough, else in a word."""

from collections.abc import Sequence
from typing import NamedTuple

from llm_triage.core.deciders import decided_by, is_unchecked_pass
from llm_triage.core.message import Message
from llm_triage.core.stored import StoredRecord
from llm_triage.db.analysis import scoring
from llm_triage.db.database import Connection
from llm_triage.workflows.labelling.lineup import score_rule_in_use
from llm_triage.workflows.project import Project

ENOUGH_REVIEWS = 20
STRONG = 0.85  # The confidence from which evidence is called strong.
_LATEST_REVIEWED = 2000  # Bounds the work for each deal of cards.


class Assurance(NamedTuple):
    text: Message
    unchecked: bool  # The pre-label is a pass only because nothing was found.
    grade: Message | None  # What the team's grader, or its score, says.


def strength(confidence: float) -> Message:
    """A confidence is a fixed weight that ranks findings, and no probability. So people are shown a word."""
    word = "strong" if confidence >= STRONG else "moderate" if confidence >= 0.65 else "weak"
    return Message(f"assurance.{word}")


def of_record(project: Project, stored: StoredRecord) -> Assurance:
    with project.database.read() as connection:
        return of_records(connection, [stored])[stored.row]


def of_records(connection: Connection, stored: Sequence[StoredRecord]) -> dict[int, Assurance]:
    """By row."""
    track_records, rule = scoring.track_records(connection, _LATEST_REVIEWED), score_rule_in_use(connection)
    found = {}
    for each in stored:
        label, record = each.pre_label, each.record
        unchecked = is_unchecked_pass(label.category, label.refusal, label.checked, decided_by(label))
        basis = scoring.basis_of(label.category, [finding.rule for finding in label.findings], ",".join(label.checked))
        agreed, reviewed = track_records.get(basis, (0, 0))
        if reviewed >= ENOUGH_REVIEWS:
            text = Message("assurance.rule" if basis.rule else "assurance.alike", agreed=agreed, reviewed=reviewed)
        else:
            text = Message("assurance.none") if unchecked else strength(label.confidence)
        grade = None
        if record.passed is not None:
            grade = Message("card.grader_passed" if record.passed else "card.grader_failed")
        elif rule and (score := rule.score(record)) is not None:
            grade_id = "card.score_passes" if rule.passes(score) else "card.score_fails"
            grade = Message(grade_id, column=rule.column, score=score, threshold=rule.threshold)
        found[each.row] = Assurance(text, unchecked, grade)
    return found
