"""The judge as a labeller, one for each topic."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from llm_triage.classifier.judge import claims, rubric, steps, turns
from llm_triage.classifier.judge.material import has_turns
from llm_triage.classifier.judge.question import Question, Topic
from llm_triage.classifier.text import without_thinking
from llm_triage.core.assessment import Assessment
from llm_triage.core.criteria import criteria_of
from llm_triage.core.prelabel import PreLabel
from llm_triage.core.record import Record


@dataclass(frozen=True)
class JudgeLabeller:
    topic: Topic
    version: str  # A `Signature`, as text.
    criteria: Sequence[str]
    reply_to: Callable[[Question[Any]], str]
    batch_size = 1

    @property
    def name(self) -> str:
        return self.topic.labeller

    def assess(self, records: Sequence[Record], so_far: Sequence[PreLabel]) -> list[Assessment | None]:
        asked = (next(questions(record, [self.topic], self.criteria), None) for record in records)
        return [
            question.read(self.reply_to(question), label.findings) if question else None
            for question, label in zip(asked, so_far, strict=True)
        ]


def questions(record: Record, topics: Collection[Topic], criteria: Sequence[str] = ()) -> Iterator[Question[Any]]:
    """One question, and so one call, for each topic that the record gives something to judge."""
    replied = bool(without_thinking(record.generation).strip())
    if record.error or not (replied or has_turns(record)):
        return
    if Topic.CLAIMS in topics and record.context and replied:
        yield claims.question(record)
    if Topic.STEPS in topics and has_turns(record):
        yield turns.question(record)
    elif Topic.STEPS in topics and record.prompt:
        yield steps.question(record)
    if Topic.RUBRIC in topics and (criteria or criteria_of(record.metadata)):
        yield rubric.question(record, criteria)
