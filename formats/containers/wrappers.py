"""Finds the records in a JSON object: it may be one, wrap a list of them, or be a table as pandas writes it."""

from collections.abc import Iterator
from typing import Any

from llm_triage.core.chat import is_conversation, is_message
from llm_triage.core.message import Message
from llm_triage.formats.layouts import inspect_ai
from llm_triage.formats.layouts.known import looks_like_record, recognise, results_in
from llm_triage.formats.lookup import follow, objects_at
from llm_triage.formats.names import field_of, listing, names_output
from llm_triage.formats.rows import Columns, Place, RawRow, bad, note, object_row

_SHARED_FIELDS = ("model_version", "base_model", "temperature", "task", "expected_schema", "expected_format")
_SETTINGS_KEYS = ("metadata", "meta", "config")


def unwrap(place: Place, document: Any, notes: list[Message], output: str) -> Iterator[RawRow]:
    if not isinstance(document, dict):
        yield bad(place, Message("row.not_an_object"))
    elif inspect_ai.is_log(document):
        for number, sample in enumerate(objects_at(document, "samples"), 1):
            yield Place("place.sample", number), inspect_ai.with_header(sample, document)
    elif results := results_in(document):
        yield from _numbered(results, "place.result", {})
    elif recognise(document) or (output and isinstance(follow(document, output), str)):
        yield place, document
    elif (rows := _table(document, output)) is not None:
        yield from _numbered(rows, "place.item", {})
    elif lists := _record_lists(document, output):
        if len(lists) > 1:
            note(notes, Message("file.several_lists", paths=listing(path for path, _, _ in lists)))
        for path, items, shared in lists:
            yield from _numbered(
                items, "place.list_item", {**shared, "section": path} if len(lists) > 1 else shared, path
            )
    else:
        yield place, document


def list_rows(items: Iterator[tuple[Place, Any]]) -> Iterator[RawRow]:
    """The items of a list are rows, unless it is one conversation. An item that is a conversation is a row too."""
    for number, (place, item) in enumerate(items):
        if number == 0 and is_message(item) and item.keys() == {"role", "content"}:
            yield place, {"messages": [item, *(message for _, message in items)]}
        elif is_conversation(item):
            yield place, {"messages": item}
        else:
            yield object_row(place, item)


def _numbered(items: list[Any], place_id: str, shared: Columns, path: str = "") -> Iterator[RawRow]:
    for number, item in enumerate(items, 1):
        if shared and isinstance(item, dict):
            own = set(map(field_of, item)) - {None}
            item = {key: value for key, value in shared.items() if field_of(key) not in own} | item
        yield object_row(Place(place_id, number, path), item)


def _table(document: Columns, output: str) -> list[Any] | None:
    """The rows of a table saved as header and cells, by row label, or column by column."""
    header, data = document.get("columns"), document.get("data")
    if isinstance(header, list) and isinstance(data, list) and _all_lists_of(len(header), data):
        return [dict(zip(map(str, header), cells, strict=True)) for cells in data]
    values = list(document.values())
    if not (output in document if output else names_output(document)):
        if not values or not all(isinstance(value, dict) and looks_like_record(value, output) for value in values):
            return None
        return [row if label.isdigit() else {"id": label, **row} for label, row in document.items()]
    first = values[0]
    if any(is_conversation(value.get("messages")) for value in values if isinstance(value, dict)):
        return None  # A request and its response, each with messages.
    if isinstance(first, dict) and first and (len(values) > 1 or all(map(str.isdigit, first))):
        aligned = all(isinstance(value, dict) and value.keys() == first.keys() for value in values)
        return [{column: cells[label] for column, cells in document.items()} for label in first] if aligned else None
    if isinstance(first, list) and len(values) > 1 and _all_lists_of(len(first), values):
        wraps = any(_holds_records(value, output) for value in values)
        return None if wraps else [dict(zip(document, cells, strict=True)) for cells in zip(*values, strict=True)]
    return None


def _all_lists_of(length: int, values: list[Any]) -> bool:
    return all(isinstance(value, list) and len(value) == length for value in values)


def _holds_records(items: list[Any], output: str) -> bool:
    return any(isinstance(item, dict) and looks_like_record(item, output) for item in items[:100])


def _record_lists(document: Columns, output: str) -> list[tuple[str, list[Any], Columns]]:
    found = list(_lists(document, "", {}, 3))
    if names_output(document):  # It is a record itself, unless what is called the output is the list of them.
        alone = not any(field_of(key) in ("prompt", "id") for key in document)
        return [entry for entry in found if alone and names_output([entry[0]]) and _holds_records(entry[1], output)]
    sure = [entry for entry in found if _holds_records(entry[1], output)]
    if not sure and output in document:
        return []
    # With no known column, the longest list is offered for mapping.
    return sure or sorted(found, key=lambda entry: -len(entry[1]))[:1]


def _lists(wrapper: Columns, path: str, shared: Columns, depth: int) -> Iterator[tuple[str, list[Any], Columns]]:
    """Each list of objects, with what its wrappers say of all its records, such as the model."""
    for settings in (*(wrapper.get(key) for key in _SETTINGS_KEYS), wrapper):
        if isinstance(settings, dict):
            shared = shared | {key: value for key, value in settings.items() if _is_shared(key, value)}
    for key, value in wrapper.items():
        if isinstance(value, list) and any(isinstance(item, dict) for item in value[:100]):
            yield path + key, value, shared
        elif isinstance(value, dict) and depth:
            yield from _lists(value, f"{path}{key}.", shared, depth - 1)


def _is_shared(key: str, value: Any) -> bool:
    if key.lower() in ("version", "schema"):  # These describe the file.
        return False
    field = field_of(key)
    return field in _SHARED_FIELDS and (field == "expected_schema" or not isinstance(value, dict | list))
