"""An input and one reply to it, cut from a conversation for training."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from llm_triage.core.chat import as_tool_calls
from llm_triage.core.errors import InputError
from llm_triage.core.record import Record
from llm_triage.core.thinking import paragraphs, split_channels
from llm_triage.core.turns import Tool, ToolCall, Turn, steps
from llm_triage.core.values import decode_strict_json, plain
from llm_triage.formats.lookup import listed


class Exchange(NamedTuple):
    input: tuple[Turn, ...]
    reply: Turn
    tools: tuple[Tool, ...]

    @classmethod
    def of(cls, record: Record, failed_turn: int | None = None) -> Self:
        """Up to the failed turn, or else the record's own reply. What follows is dropped."""
        turns = record.turns
        last = None if failed_turn is None else assistant_turn_behind(turns, failed_turn)
        if last is None or last == record.reply_turn:
            whole = (*record.conversation, turns[record.reply_turn])
        else:
            whole = (*record.conversation[:last], turns[last])
        *asked, reply = _as_messages(whole)
        return cls(tuple(asked), reply, record.tools)

    def corrected(self, correction: str) -> Turn:
        """Where tools are in use, a correction of `{"name": …, "arguments": {…}}`, or a list of those, is a call."""
        if self.tools or any(turn.tool_calls for turn in (*self.input, self.reply)):
            calls = listed(_json(correction))
            if calls and all(map(_is_call, calls)):
                return Turn("assistant", "", as_tool_calls(calls))
        return Turn("assistant", correction)


def assistant_turn_behind(turns: Sequence[Turn], index: int) -> int | None:
    """That turn if it is the assistant's, the turn of the call if it is a result, and otherwise None."""
    if 0 <= index < len(turns) and turns[index].role == "assistant":
        return index
    return next((step.turn for step in steps(turns) if step.result_turn == index), None)


def arguments_of(call: ToolCall) -> dict[str, Any] | None:
    """None if they are not a JSON object. A custom tool's text is its one argument, `input`."""
    value = {"input": call.arguments} if call.free_text else _json(call.arguments.strip() or "{}")
    return value if isinstance(value, dict) else None


def has_broken_call(turn: Turn) -> bool:
    return any(arguments_of(call) is None for call in turn.tool_calls)


def _as_messages(turns: Sequence[Turn]) -> list[Turn]:
    """Some logs give each parallel call a turn, where trainers want one message. Thinking is dropped."""
    messages: list[Turn] = []
    for turn in turns:
        if turn.role != "assistant":
            messages.append(turn)
            continue
        text, calls, images = split_channels(turn.content)[1], turn.tool_calls, turn.images
        if messages and messages[-1].role == "assistant" and (calls or messages[-1].tool_calls):
            earlier = messages.pop()
            text, calls = paragraphs(earlier.content, text) or "", earlier.tool_calls + calls
            images = earlier.images + images
        messages.append(Turn("assistant", text, calls, images=images))
    return messages


def _is_call(value: Any) -> bool:
    if not (isinstance(value, dict) and value.keys() == {"name", "arguments"} and isinstance(value["name"], str)):
        return False
    return not has_broken_call(Turn("assistant", "", as_tool_calls(value)))


def _json(text: str) -> Any:
    try:
        return plain(decode_strict_json(text))
    except (ValueError, RecursionError, InputError):
        return None
