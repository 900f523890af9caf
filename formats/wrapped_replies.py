"""Opens an output that can only be a wrapper around a reply, because it holds a message from the assistant."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from llm_triage.core.chat import as_turn, is_message
from llm_triage.core.errors import InputError
from llm_triage.core.values import structure
from llm_triage.formats.layouts import chat_messages, responses
from llm_triage.formats.layouts.conversation import output_fields
from llm_triage.formats.layouts.known import recognise
from llm_triage.formats.lookup import column_named, given, listed, mapping_at, without
from llm_triage.formats.names import field_of
from llm_triage.formats.rows import BadRow, Columns, RawRow, ReadOptions

_INNER_KEYS = (
    *("messages", "message", "output", "outputs", "response", "result", "data", "body", "completion", "reply"),
    *("generations", "generated_text", "kwargs", "conversation"),
)
_DEEPEST = 6
_FORMAT_FIELDS = ("expected_schema", "expected_format")


def opened(rows: Iterator[RawRow], options: ReadOptions) -> Iterator[RawRow]:
    """Such a row is rewritten as a saved API call, which a layout then reads. Other rows stay as they are."""
    if options.fixed.keys() & {"generation", *_FORMAT_FIELDS} or any(map(options.mapping.get, _FORMAT_FIELDS)):
        yield from rows
        return
    mapped = options.mapping.get("generation")
    for place, row in rows:
        if not isinstance(row, BadRow) and (column := _output_column(tuple(row), mapped)):
            value = row[column]
            if type(value) is not str or value.startswith(("{", "[")):
                row = _as_call(row, column, keep_name=bool(mapped)) or row
        yield place, row


@lru_cache(maxsize=1024)
def _output_column(columns: tuple[str, ...], mapped: str | None) -> str | None:
    if mapped is not None:
        return column_named(mapped, columns)
    named = [column for column in columns if field_of(column) == "generation"]
    return named[0] if len(named) == 1 else None


def _as_call(row: Columns, column: str, keep_name: bool) -> Columns | None:
    own = {field_of(name): value for name, value in row.items() if value is not None}
    try:
        if own.keys() & _FORMAT_FIELDS or not (found := _find(structure(row[column]), _DEEPEST)):
            return None
        if recognise(row) not in (None, chat_messages.LAYOUT) or output_fields(row[column]):
            return None
        body, earlier, details = found
        asked = [turn.content for turn in map(as_turn, earlier) if turn and turn.role == "user"]
    except InputError:
        return None
    prompt = own.get("prompt")
    if asked and isinstance(prompt, str) and not any(prompt in text or text in prompt for text in asked):
        return None  # The model may have been asked to write a conversation.
    request = structure(row.get("request", {}))
    sent = structure(row.get("messages")) or mapping_at(request).get("messages")
    if earlier and not asked and isinstance(sent, list):
        earlier = sent + earlier  # The wrapper has only the steps that followed the request.
    if keep_name:  # The mapping names this column, so it must stay.
        return (
            row | {column: body} | given(messages=earlier, response_details=details)
            if len(responses.outputs(body)) == 1
            else None
        )
    if "model_version" not in own:
        body = given(model=_detail(details, "model_version")) | body
    if earlier:
        details = details if isinstance(request, dict) else details | {"request": request}
        row = row | {"request": mapping_at(request) | {"messages": earlier}}
    return without(row, column) | {"response": body} | given(response_details=details)


def _find(value: Any, depth: int, details: Columns | None = None) -> tuple[Columns, list[Any], Columns] | None:
    """The reply as an API's response, the messages before it, and the wrapper's other values."""
    details = details or {}
    if not depth or not isinstance(value, dict | list) or not value:
        return None
    if isinstance(value, dict) and responses.is_response(value):
        return value, [], details
    items = listed(value)
    end = max((index for index, item in enumerate(items) if _is_reply(item)), default=len(items) - 1)
    earlier, last = items[:end], items[end]
    # Replies with nothing between them may be several samples.
    if _is_reply(last) and not (earlier and all(map(_is_reply, earlier))):
        details = details | without(last, "role", "type", "content", "tool_calls", "from", "value", "parts")
        details |= given(later_messages=items[end + 1 :])
        choice = {"message": last, "finish_reason": _detail(details, "finish_reason")}
        return {"choices": [choice]}, earlier, details
    if isinstance(value, list):
        return None if earlier else _find(last, depth - 1, details)
    for key in _INNER_KEYS:
        if key in value and (found := _find(value[key], depth - 1, details | without(value, key))):
            return found
    return None


def _is_reply(value: Any) -> bool:
    return is_message(value) and (turn := as_turn(value)) is not None and turn.role == "assistant"


def _detail(details: Columns, field: str) -> str | None:
    """LangChain keeps the model and the finish reason in `response_metadata`. A `version` is the wrapper's own."""
    known = without(details, "version") | mapping_at(details, "response_metadata")
    return next((value for name, value in known.items() if field_of(name) == field and isinstance(value, str)), None)
