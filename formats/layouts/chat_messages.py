"""Conversations: `messages` as chat APIs and training sets have them, and ShareGPT's `conversations`."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from llm_triage.core.chat import as_turns, is_conversation
from llm_triage.core.coerce import convert
from llm_triage.core.images import as_image
from llm_triage.core.message import Message
from llm_triage.core.values import structure
from llm_triage.formats.layouts import converse, gemini, responses
from llm_triage.formats.layouts.conversation import conversation_fields, input_fields, with_system
from llm_triage.formats.layouts.layout import Item, Layout, Surroundings
from llm_triage.formats.lookup import ABSENT, dig, follow, given, objects_at, without
from llm_triage.formats.names import field_of, fields_filled, names_output
from llm_triage.formats.rows import Columns, note

_KEYS = ("messages", "conversations", "conversation", "Messages", "Conversations", "user_input")  # The last is Ragas's.


def _key(row: Columns) -> str | None:
    return next((key for key in _KEYS if is_conversation(structure(row.get(key)))), None)


def _unpack(row: Columns, around: Surroundings) -> Iterator[Item]:
    key = _key(row) or ""
    messages = [converse.as_message(each) if converse.has_own_blocks(each) else each for each in structure(row[key])]
    if filled := _with_images(messages, structure(row.get("images"))):
        messages, row = filled, without(row, "images")
    turns = with_system(row.get("system"), as_turns(messages))
    rest = without(row, key, "system", "response_format") | responses.settings(without(row, "temperature"))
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
    yield Item(rest | (without(found, "prompt_id") if fields_filled(rest) & {"context", "prompt_id"} else found))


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
