"""The result of comparing an answer with its reference."""

from typing import NamedTuple

from llm_triage.core.message import Message
from llm_triage.core.prelabel import Span


class AnswerMatch(NamedTuple):
    matches: bool
    span: Span | None = None  # The answer given; None if there is none.
    confidence: float = 0.95  # That a mismatch is a wrong answer, and not a right one in other words.
    reason: Message | None = None  # Where quoting the answer beside the reference would not say enough.


NO_ANSWER = AnswerMatch(False, confidence=0.85)
