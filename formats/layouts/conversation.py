"""Turns, requests and replies as the columns of a record. Layouts and traces share these."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from llm_triage.core.chat import as_turns, content_text, is_conversation, is_message
from llm_triage.core.errors import InputError
from llm_triage.core.message import Message
from llm_triage.core.record import Record, Turn, is_mid_task
from llm_triage.formats.layouts import gemini, responses
from llm_triage.formats.layouts.layout import split_unnamed, unnamed
from llm_triage.formats.lookup import dig, first_not_null, given, listed, without
from llm_triage.formats.rows import Columns


def last_turn(turns: Sequence[Turn], role: str) -> int | None:
    """The index of the last turn that has the role."""
    return max((index for index, turn in enumerate(turns) if turn.role == role), default=None)


def conversation_fields(turns: Sequence[Turn]) -> Columns:
    """The columns of a whole conversation, given in order. A layout yields `Item(conversation_fields(turns) | more)`.

    The assistant's last turn is the output, and `Record.turns` gives all of them back. If the assistant has no turn,
    there is no `generation`, and the layout should add an `error`.
    """
    last = last_turn(turns, "assistant")
    if last is None:
        return input_fields(turns)
    later = unnamed(later_turns=tuple(turns[last + 1 :]))
    return input_fields(turns[:last]) | responses.reply_fields(turns[last]) | later


def input_fields(turns: Sequence[Turn], prompt_at: int | None = None) -> Columns:
    """The columns of an input. The prompt is by default the user's last turn, and every other turn is history."""
    asked = last_turn(turns, "user") if prompt_at is None else prompt_at
    if asked is None:
        return given(history=tuple(turns))
    before, prompt, after = tuple(turns[:asked]), turns[asked], turns[asked + 1 :]
    history = (*before, *after)
    # Versions that took different steps were still asked the same thing, and must pair.
    prompt_id = (
        Record("", prompt=prompt.content, history=before, images=prompt.images).input_digest() if after else None
    )
    fields = given(history=history, prompt=prompt.content, prompt_id=prompt_id)
    return fields | unnamed(images=prompt.images) | prompt_place(history, asked)


def prompt_place(history: Sequence[Turn], position: int) -> Columns:
    """Nothing for a plain chat, whose prompt can only come last."""
    is_plain = position == len(history) and not (history and is_mid_task(history[-1]))
    return {} if is_plain else unnamed(prompt_at=position)


def with_steps(record: Record, steps: Sequence[Turn]) -> Record:
    """The record with more turns before its reply. It still pairs with those that were given the same input."""
    prompt_id = record.prompt_id or record.input_digest()
    return replace(record, history=(*record.history, *steps), prompt_at=record.prompt_position(), prompt_id=prompt_id)


def with_system(content: Any, turns: tuple[Turn, ...]) -> tuple[Turn, ...]:
    """The turns after a system message that an API keeps apart from them."""
    return (Turn("system", text), *turns) if (text := content_text(content)) else turns


def request_fields(body: Columns) -> Columns:
    """What a request to OpenAI, Anthropic or Gemini says about the output it asks for."""
    if "contents" in body:
        body = gemini.as_chat_request(body)
    asked = first_not_null(body, "messages", "input", "prompt")
    turns = as_turns(asked) if is_conversation(asked) else (Turn("user", content_text(asked)),)
    turns = with_system(body.get("system") or body.get("instructions"), turns)
    return input_fields(turns) | responses.settings(body) | given(model_version=body.get("model"))


def prompt_fields(value: Any) -> Columns:
    """The columns of a prompt that is a list of messages; else nothing."""
    return input_fields(as_turns(value)) if is_conversation(value) else {}


def output_fields(value: Any) -> Columns:
    """The columns of an output that is an API's response or one message from the assistant; else nothing."""
    if responses.is_response(value):
        outputs = responses.outputs(value)
        if len(outputs) > 1:
            raise InputError(Message("log.several_choices"))
        return without(outputs[0], "metadata")
    messages = listed(value)
    if len(messages) == 1 and is_message(messages[0]) and dig(messages, 0, "role") == "assistant":
        return responses.message_fields(messages[0])
    return {}


def merged(request: Columns, output: Columns) -> Columns:
    """The columns of a request and its output. The response knows the exact model, and the request the whole input."""
    history = request.get("history", ())
    if output.get("history") and not any(turn.role == "system" for turn in history):
        instructions = as_turns(output["history"])  # A response repeats them.
        history = instructions + history
        if (position := split_unnamed(request)[1].get("prompt_at")) is not None:
            request = request | unnamed(prompt_at=position + len(instructions))
    return request | output | given(history=history)
