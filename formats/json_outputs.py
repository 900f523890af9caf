"""Outputs that are JSON. Each may be the model's own answer, a list of samples, or a wrapper around the text."""

from collections.abc import Iterator, Mapping
from typing import Any

from msgspec.structs import replace

from llm_triage.core.message import Message
from llm_triage.core.record import Record
from llm_triage.core.values import structure
from llm_triage.formats.advice import choices
from llm_triage.formats.gold_answers import is_prose
from llm_triage.formats.names import field_of
from llm_triage.formats.rows import BadRow, ReadOptions, Row, note

_TEXT_KEYS = (
    *("text", "content", "generated_text", "raw", "message", "messages", "parts", "choices", "candidates"),
    *("generations", "samples", "outputs", "responses", "completions", "result", "results", "kwargs", "body", "data"),
)
_DEEPEST = 8
_ROWS_STUDIED = 1000  # Of those that are JSON: parsing every one would slow a large import down.

Keys = list[str]


def checked(
    rows: Iterator[Row | BadRow], mapping: Mapping[str, str], options: ReadOptions, notes: list[Message]
) -> Iterator[Row | BadRow]:
    """Splits lists into samples if that was asked for. Otherwise warns once of each kind of doubt."""
    warned = set()
    studied = 0
    for row in rows:
        if isinstance(row, BadRow) or not row.record.generation.startswith(("{", "[")):
            yield row
            continue
        record = row.record
        if options.samples and (texts := _samples(structure(record.generation))):
            for number, text in enumerate(texts):
                metadata = record.metadata | {"sample_index": number}
                yield replace(row, record=replace(record, generation=text, metadata=metadata))
            continue
        if studied < _ROWS_STUDIED and "generation" in mapping and not _asks_for_json(record):
            studied += 1
            if (doubt := _doubt(row, mapping)) and doubt.id not in warned:
                warned.add(doubt.id)
                note(notes, doubt)
        yield row


def _asks_for_json(record: Record) -> bool:
    return record.expects_json or "json" in (record.prompt or "").casefold()


def _doubt(row: Row, mapping: Mapping[str, str]) -> Message | None:
    value, column = structure(row.record.generation), mapping["generation"]
    if isinstance(value, str):
        return None
    about: dict[str, Any] = {"place": row.place, "column": repr(column)}
    if _samples(value) and (len(value) > 1 or isinstance(value[0], str)):
        return Message("doubt.samples", **about)
    if isinstance(value, dict) and value.get("error") and not row.record.error:
        return Message("doubt.wrapped_error", **about, choices=choices({"error": f"{column}.error"}))
    if (found := _text_in(value, _DEEPEST) or _only_sentence(value)) is None:
        return None
    keys, inner = found
    advice = choices({"generation": ".".join([column, *keys])} | _nested_fields(row.record, mapping))
    if isinstance(inner, list):
        return Message("doubt.wrapped_samples", **about, choices=advice)
    return Message("doubt.wrapped_text", **about, choices=advice)


def _samples(value: Any, depth: int = _DEEPEST) -> list[str] | None:
    """The texts of a list that holds nothing else. A null among them is an empty output."""
    if not isinstance(value, list) or not any(value):
        return None
    texts = []
    for item in value:
        found = _text_in("" if item is None else item, depth - 1)
        if not (found and isinstance(found[1], str)) or _is_input(item):
            return None
        texts.append(found[1])
    return texts


def _is_input(item: Any) -> bool:
    return isinstance(item, dict) and item.get("role", "assistant") not in ("assistant", "model")


def _text_in(value: Any, depth: int) -> tuple[Keys, str | list[Any]] | None:
    """The path through the usual names to a text or to a list of samples, and what is there."""
    if isinstance(value, str):
        return [], value
    keys: list[Any] = []
    if depth > 0 and isinstance(value, list) and value:
        if (len(value) > 1 or isinstance(value[0], str)) and _samples(value, depth):
            return [], value
        if len(value) == 1:
            keys = [0]
        elif any(map(_is_input, value)):  # A conversation.
            keys = [-1]
    elif depth > 0 and isinstance(value, dict):
        keys = [key for key in _TEXT_KEYS if key in value]
        keys += [key for key in value if field_of(key) == "generation" and key not in keys]
    for key in keys:
        if found := _text_in(value[key], depth - 1):
            return [str(key), *found[0]], found[1]
    return None


def _only_sentence(value: Any) -> tuple[Keys, str] | None:
    """Under a name that is not known, a reply shows by being the object's only text in sentences."""
    sentences = [(keys, text) for keys, text in _leaves(value, 3) if is_prose(text)]
    return sentences[0] if len(sentences) == 1 else None


def _leaves(value: Any, depth: int) -> Iterator[tuple[Keys, Any]]:
    if not isinstance(value, dict):
        yield [], value
    elif depth:
        for key, inner in value.items():
            yield from (([key, *keys], leaf) for keys, leaf in _leaves(inner, depth - 1))


def _nested_fields(record: Record, mapping: Mapping[str, str]) -> dict[str, str]:
    """A file that wraps its outputs often wraps the prompt, the reference and the verdict too."""
    objects = {name: value for name, value in record.metadata.items() if isinstance(value, dict)}
    missing = [field for field in ("prompt", "reference", "passed") if field not in mapping]
    found = {}
    if "prompt" in mapping and isinstance(prompt := structure(record.prompt), dict):
        objects[mapping["prompt"]] = prompt
        missing.append("prompt")
        if (text := _text_in(prompt, 1)) and isinstance(text[1], str):
            found["prompt"] = ".".join([mapping["prompt"], *text[0]])
    for keys, value in _leaves(objects, 3):
        field = field_of(keys[-1])
        if field in missing and (isinstance(value, bool) if field == "passed" else isinstance(value, str | list)):
            found.setdefault(field, ".".join(keys))
    return found
