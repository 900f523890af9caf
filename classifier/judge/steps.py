"""Does each step of the output's reasoning follow?"""

from functools import partial
from typing import Literal

import msgspec

from llm_triage.classifier.judge import instructions
from llm_triage.classifier.judge.material import material, with_reference
from llm_triage.classifier.judge.question import Fault, Question, Topic, UnusableError, brief
from llm_triage.classifier.judge.quotations import in_output
from llm_triage.classifier.text import excerpt
from llm_triage.core.message import Message
from llm_triage.core.record import Record
from llm_triage.core.taxonomy import Category, Subtype


class StepVerdict(msgspec.Struct):
    step: str
    reason: str
    verdict: Literal["sound", "misread_premise", "arithmetic_error", "circular_reasoning", "does_not_follow"]


def question(record: Record) -> Question[StepVerdict]:
    told = with_reference(instructions.STEPS, record)
    return Question(told, material(record), StepVerdict, Topic.STEPS, partial(_weigh, record))


def _weigh(record: Record, step: StepVerdict) -> Fault | None:
    span = in_output(step.step, record.generation)
    if step.verdict == "sound":
        return None
    kind, reason = kind_and_reason(step.verdict, step.reason)
    said = Message("finding.judge.step", step_quote=excerpt(record.generation[slice(*span)]), reason=reason)
    return Fault(kind, said, span)


def kind_and_reason(verdict: str, said: str) -> tuple[Subtype | Category, str]:
    """Of a step or a turn that is not sound."""
    if not (reason := brief(said)):
        raise UnusableError(Message("label.judge.step_without_reason"))
    return Category.REASONING if verdict == "does_not_follow" else Subtype(verdict), reason
