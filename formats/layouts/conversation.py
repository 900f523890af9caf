"""Conversations: `messages` as chat APIs and training sets have them, and ShareGPT's `conversations`."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import Any

from msgspec.structs import replace

from llm_triage.core.chat import as_turns, content_text, is_conversation, is_message
from llm_triage.core.coerce import convert
from llm_triage.core.errors import InputError
from llm_triage.core.images import as_image
from llm_triage.core.message import Message
from llm_triage.core.record import Record, Turn, is_mid_task
from llm_triage.core.values import structure
from llm_triage.formats.layouts import converse, gemini, responses
from llm_triage.formats.layouts.layout import Item, Layout, Surroundings, unnamed
from llm_triage.formats.lookup import ABSENT, dig, first_not_null, follow, given, listed, objects_at, without
from llm_triage.formats.names import field_of, fields_filled, names_output
from llm_triage.formats.rows import Columns, note

_KEYS = ("messages", "conversations", "conversation", "Messages", "Conversations", "user_input")  # The last is Ragas's.


def conversation_fields(turns: Sequence[Turn]) -> Columns:
    """The columns of a whole conversation, given in order. A layout yields `Item(conversation_fields(turns) | more)`.

    The assistant's last turn is the output, and `Record.turns` gives all of them back. If the assistant has no turn,
    there is no `generation`, and the layout should add an `error`.
    """
    last = max((index for index, turn in enumerate(turns) if turn.role == "assistant"), default=None)
    if last is None:
        return input_fields(turns)
    later = unnamed(later_turns=tuple(turns[last + 1 :]))
    return input_fields(turns[:last]) | responses.reply_fields(turns[last]) | later


def input_fields(turns: Sequence[Turn]) -> Columns:
    """The columns of an input. The last thing the user said is the prompt, and every other turn is history."""
    asked = max((index for index, turn in enumerate(turns) if turn.role == "user"), default=None)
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


def request_fields(body: Columns) -> Columns:
    """What a request to OpenAI, Anthropic or Gemini says about the output it asks for."""
    if "contents" in body:
        body = gemini.as_chat_request(body)
    asked = first_not_null(body, "messages", "input", "prompt")
    turns = as_turns(asked) if is_conversation(asked) else (Turn("user", content_text(asked)),)
    if system := content_text(body.get("system") or body.get("instructions")):
        turns = (Turn("system", system), *turns)
    return input_fields(turns) | responses.settings(body) | given(model_version=body.get("model"))


def chat_fields(field: str, value: Any) -> Columns:
    """The fields inside a prompt or an output that is itself messages or an API's response; else nothing."""
    if field == "prompt":
        return input_fields(as_turns(value)) if is_conversation(value) else {}
    if responses.is_response(value):
        outputs = responses.outputs(value)
        if len(outputs) > 1:
            raise InputError(Message("log.several_choices"))
        return without(outputs[0], "metadata")
    messages = listed(value)
    if len(messages) == 1 and is_message(messages[0]) and dig(messages, 0, "role") == "assistant":
        return responses.message_fields(messages[0])
    return {}


def _key(row: Columns) -> str | None:
    return next((key for key in _KEYS if is_conversation(structure(row.get(key)))), None)


def _unpack(row: Columns, around: Surroundings) -> Iterator[Item]:
    key = _key(row) or ""
    messages = [converse.as_message(each) if converse.has_own_blocks(each) else each for each in structure(row[key])]
    if filled := _with_images(messages, structure(row.get("images"))):
        messages, row = filled, without(row, "images")
    turns = as_turns(messages)
    rest = without(row, key, "system", "response_format") | responses.settings(without(row, "temperature"))
    if system := content_text(row.get("system")):
        turns = (Turn("system", system), *turns)
    if names_output(rest):  # Then the messages are the input, perhaps with that output repeated at their end.
        ends_in_answer = bool(turns) and turns[-1].role == "assistant"
        if ends_in_answer and turns[-1].content in rest.values():
            turns = turns[:-1]
        elif ends_in_answer:
            note(around.notes, Message("log.output_in_own_column", column=repr(key)))
        found = input_fields(turns)
    elif _output_is_elsewhere(rest, around) and turns and turns[-1].role != "assistant":
        found = input_fields(turns)
    else:
        reply = next((each for each in reversed(messages) if dig(each, "role") == "assistant"), None)
        found = conversation_fields(turns) | given(api_refusal=bool(dig(reply, "refusal")) or None)
    own = fields_filled(rest)
    yield Item(rest | (without(found, "prompt_id") if own & {"context", "prompt_id"} else found))


def _with_images(messages: list[Any], images: Any) -> list[Any] | None:
    """TRL's layout lists the pictures in a column, and leaves an empty block for each. None for any other row."""
    if not (images and isinstance(images, list) and all(map(as_image, images))):
        return None
    filled = deepcopy(messages)
    blocks = [block for message in filled for block in objects_at(message, "content")]
    empty = [block for block in blocks if block.get("type") == "image" and not as_image(block)]
    if len(empty) != len(images):
        return None
    for block, image in zip(empty, images, strict=True):
        block["image"] = image
    return filled


def _output_is_elsewhere(row: Columns, around: Surroundings) -> bool:
    """Whether the options name the output, or the row holds tool calls or an error in its place."""
    chosen = {field for field, path in around.options.mapping.items() if path} | around.options.fixed.keys()
    if "generation" in chosen:
        return True
    values = [(field_of(column), value) for column, value in row.items()]
    values += [(field, follow(row, around.options.mapping.get(field) or "")) for field in chosen]
    return any(
        value is not ABSENT and (convert("error", value) if field == "error" else structure(value))
        for field, value in values
        if field in ("error", "tool_calls")
    )


def _is_gemini(row: Columns) -> bool:
    contents = row.get("contents")
    return is_conversation(contents) and not names_output(row) and dig(contents, 0, "parts") is not None


def _unpack_gemini(row: Columns, around: Surroundings) -> Iterator[Item]:
    """As in Gemini's tuning files: a request whose contents include the replies."""
    rest = without(row, "contents", "systemInstruction", "system_instruction", "tools")
    return _unpack(rest | without(gemini.as_chat_request(row), "model", "temperature"), around)


GEMINI_LAYOUT = Layout("chat_messages", ("contents",), _is_gemini, _unpack_gemini)
LAYOUT = Layout("chat_messages", _KEYS, lambda row: _key(row) is not None, _unpack)
