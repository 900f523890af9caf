"""Saved API calls: a response on its own, or a row that holds one, perhaps beside its request."""

import re
from collections.abc import Iterator

from llm_triage.core.values import structure
from llm_triage.formats.layouts import gemini, responses
from llm_triage.formats.layouts.conversation import merged, request_fields
from llm_triage.formats.layouts.layout import Item, Layout, Surroundings
from llm_triage.formats.lookup import given, mapping_at, without
from llm_triage.formats.names import fields_filled
from llm_triage.formats.rows import Columns

_RESPONSE_KEYS = ("response", "completion", "result", "raw_response")
_NAMES_A_MODEL = re.compile("model['\"]")  # In JSON, or as pandas prints an object into a cell.
_REQUEST_KEYS = ("request", "body", "params")
_LISTS = ("choices", "output", "content", "messages")
_API_KEYS = (
    *("object", "choices", "output", "output_text", "content", "role", "type", "stop_reason", "stop_sequence"),
    *("model", "status", "incomplete_details", "instructions", "text", "messages", "input", "system"),
    *gemini.KEYS,
)


def _items(body: Columns, request: Columns, rest: Columns) -> Iterator[Item]:
    asked = request_fields(request) if request else {}
    own = fields_filled(rest) & {"id", "prompt_id", "model_version"}  # The user will look for the names they gave.
    for output in responses.outputs(body):
        found = given(id=body.get("id")) | merged(asked, output)
        yield Item(rest | without(found, "metadata", *own) | mapping_at(found, "metadata"))


def _is_list_of_objects(value: object) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _unpack_bare(row: Columns, around: Surroundings) -> Iterator[Item]:
    # In a table of responses, each list is text in a cell.
    row = row | {key: cell for key in _LISTS if key in row and _is_list_of_objects(cell := structure(row[key]))}
    request = row if "messages" in row or "input" in row else {}
    return _items(row, request, without(row, *_API_KEYS))


def _held_key(row: Columns) -> str | None:
    if "generation" in row:
        return None
    for key in _RESPONSE_KEYS:
        value = row.get(key)
        body = structure(value) if isinstance(value, str) and _NAMES_A_MODEL.search(value) else value
        if responses.is_response(body) or (responses.is_api_error(body) and _has_request(row)):
            return key
    return None


def _has_request(row: Columns) -> bool:
    return any(key in row for key in (*_REQUEST_KEYS, "messages"))


def _unpack_held(row: Columns, around: Surroundings) -> Iterator[Item]:
    key = _held_key(row) or ""
    request_key = next((name for name in _REQUEST_KEYS if isinstance(structure(row.get(name)), dict)), "")
    request = structure(row[request_key]) if request_key else row if "messages" in row else {}
    return _items(structure(row[key]), request, without(row, key, request_key, "messages"))


LAYOUTS = (
    Layout("openai_chat_completions", ("choices",), responses.is_chat_completion, _unpack_bare),
    Layout("openai_responses", ("object", "status"), responses.is_openai_response, _unpack_bare),
    Layout("anthropic_messages", ("stop_reason", "role"), responses.is_anthropic_message, _unpack_bare),
    Layout("gemini_responses", gemini.KEYS, gemini.is_response, _unpack_bare),
    Layout("api_calls", ("error",), responses.is_api_error, _unpack_bare),
    Layout("api_calls", _RESPONSE_KEYS, lambda row: _held_key(row) is not None, _unpack_held),
)
