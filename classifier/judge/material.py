"""What the judge is shown when it checks quality: the record with its reference, and every turn of a conversation."""

from typing import Any

from llm_triage.classifier.judge import instructions
from llm_triage.classifier.judge.question import UnusableError, conversation, shown_turn
from llm_triage.classifier.judge.quotations import locate
from llm_triage.classifier.text import answer_start, without_thinking
from llm_triage.core.message import Message
from llm_triage.core.prelabel import Span
from llm_triage.core.record import Record


def has_turns(record: Record) -> bool:
    """Whether the assistant did more than write one reply."""
    return bool(record.tool_calls) or any(turn.role == "assistant" for turn in record.history)


def material(record: Record) -> dict[str, Any]:
    if not has_turns(record):
        return {**conversation(record), "reference": record.reference}
    turns = [{"turn": number, **shown_turn(turn)} for number, turn in enumerate(record.turns)]
    turns[record.reply_turn]["content"] = without_thinking(record.generation)
    tools = [tool.to_dict() for tool in record.tools]
    return {"tools": tools, "context": record.context, "turns": turns, "reference": record.reference}


def with_reference(told: str, record: Record) -> str:
    return f"{told}\n{instructions.REFERENCE}" if record.reference else told


def in_turn(quotation: str, record: Record, number: int) -> Span | None:
    """Where the quotation is in an assistant's turn. None if it is empty or comes from a tool call."""
    turns = record.turns
    if not 0 <= number < len(turns) or turns[number].role != "assistant":
        raise UnusableError(Message("label.judge.not_an_assistant_turn"))
    if not quotation.strip():
        return None
    turn = turns[number]
    span = locate(quotation, turn.content, answer_start(turn.content))
    if span is None and not any(locate(quotation, f"{call.name} {call.arguments}") for call in turn.tool_calls):
        raise UnusableError(Message("label.judge.not_in_turn"))
    return span
