"""In which turn of a conversation did the assistant first go wrong?"""

from functools import partial
from typing import Literal

import msgspec

from llm_triage.classifier.judge import instructions
from llm_triage.classifier.judge.material import in_turn, material, with_reference
from llm_triage.classifier.judge.question import Fault, Question, Topic
from llm_triage.classifier.judge.steps import kind_and_reason
from llm_triage.core.message import Message
from llm_triage.core.record import Record


class TurnVerdict(msgspec.Struct):
    turn: int
    quotation: str
    reason: str
    verdict: Literal[
        "sound",
        "wrong_action",
        "invented_argument",
        "misreported_tool_result",
        "broken_instruction",
        "misread_premise",
        "arithmetic_error",
        "does_not_follow",
    ]


def question(record: Record) -> Question[TurnVerdict]:
    told = with_reference(instructions.TURNS, record)
    return Question(told, material(record), TurnVerdict, Topic.STEPS, partial(_weigh, record))


def _weigh(record: Record, said: TurnVerdict) -> Fault | None:
    if said.verdict == "sound":
        return None
    span = in_turn(said.quotation, record, said.turn)
    kind, reason = kind_and_reason(said.verdict, said.reason)
    return Fault(kind, Message("finding.judge.turn", reason=reason), span, turn=said.turn)
