"""What a language model answered, read from the body of a completion."""

import re
from typing import Any, NamedTuple

import msgspec

from llm_triage.core.chat import as_turn
from llm_triage.core.errors import InputError
from llm_triage.core.message import Message
from llm_triage.core.record import TOKEN_LIMIT_REASONS, ToolCall, plain_reason
from llm_triage.core.thinking import paragraphs, split_channels

# A server with no parser for a model's thinking leaves it in the text. A cut-off block has no end.
_THINKING_BLOCK = re.compile(r"\s*<(think|thinking|thought)>(.*?)(?:</\1>\s*|\Z)", re.DOTALL)


class Reply(NamedTuple):
    text: str  # The answer, without the thinking.
    finish_reason: str | None = None
    tool_calls: tuple[ToolCall, ...] = ()
    refused: bool = False
    thinking: str | None = None
    left_out: frozenset[str] = frozenset()  # The call's optional keys that the server did not accept.
    with_thinking: str | None = None  # The whole text, if it began with a thinking block.

    @property
    def cut_off(self) -> bool:
        return plain_reason(self.finish_reason or "") in TOKEN_LIMIT_REASONS

    @property
    def empty(self) -> bool:
        return not (self.text.strip() or self.tool_calls)

    @property
    def spent_on_thinking(self) -> bool:
        """The token limit came before any answer. Many providers do not show the thinking that used it."""
        return self.empty and self.cut_off

    @property
    def fault(self) -> Message | None:
        """Why this is no finished answer, and the fix. None if it is one."""
        if self.spent_on_thinking:
            return Message("endpoint.spent_on_thinking")
        if self.cut_off:
            return Message("endpoint.cut_off")
        if plain_reason(self.finish_reason or "") in ("error", "abort"):
            return Message("endpoint.broke_off")
        return Message("endpoint.empty") if self.empty else None


class _Choice(msgspec.Struct):
    message: dict[str, Any] | None = None
    text: str | None = None
    finish_reason: str | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]


def read_reply(body: str) -> Reply | None:
    """None if the body is no completion."""
    try:
        choice = msgspec.json.decode(body, type=_Completion).choices[0]
        turn = None if choice.message is None else as_turn({**choice.message, "role": "assistant"})
    except (ValueError, IndexError, msgspec.DecodeError, InputError):
        return None
    if turn is None:
        return None if choice.text is None else Reply(choice.text, choice.finish_reason)
    thinking, text = split_channels(turn.content)
    if block := _THINKING_BLOCK.match(text):
        thinking, text = block[2].strip(), text[block.end() :]
    refused = bool(choice.message and choice.message.get("refusal"))
    reply = Reply(text, choice.finish_reason, turn.tool_calls, refused, paragraphs(turn.thinking, thinking))
    return reply._replace(with_thinking=turn.content) if block else reply
