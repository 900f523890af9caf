"""Pairs stored records with a file's rows that say the same thing, but were read into other fields."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

import msgspec

from llm_triage.core.record import Record, digest

# What a pair has in common, the surest first. With nothing in common, only the order is left.
_ANCHORS = (
    ("model_version", "id", "prompt", "generation"),
    ("id", "prompt", "generation"),
    ("id", "generation"),
    ("prompt", "generation"),
    ("id", "prompt"),
    ("id",),
    ("prompt",),
    ("generation",),
    ("metadata",),
    (),
)
_SETTINGS = ("temperature", "task", "prompt_type", "base_model")
_CANDIDATES = 20  # Tried for each row and anchor.


def pair_readings(
    stored: Mapping[int, Record], rows: Mapping[str, Record], given: Collection[str], *, strict: bool
) -> dict[str, int]:
    """For each row's key, the stored record that is another reading of it. `given` are the fields that the user set.

    With `strict`, a differing setting or metadata value is taken as the sign of another run.
    """
    left, pairs = dict(stored), dict[str, int]()
    for anchor in _ANCHORS:
        if len(pairs) == len(rows):
            break
        alike: defaultdict[str, dict[int, Record]] = defaultdict(dict)
        for row, old in left.items():
            alike[digest(_values(old, anchor))][row] = old
        for key, new in rows.items():
            if key in pairs:
                continue
            candidates = alike.get(digest(_values(new, anchor)), {})
            for row, old in islice(candidates.items(), _CANDIDATES):
                if (
                    _same_version(old, new, given)
                    and not (strict and _another_run(old, new, given))
                    and _same_row(old, new)
                ):
                    pairs[key] = row
                    del left[row], candidates[row]
                    break
    return pairs


def _values(record: Record, names: tuple[str, ...]) -> tuple[Any, ...]:
    return tuple(getattr(record, name) for name in names)


def _same_version(old: Record, new: Record, given: Collection[str]) -> bool:
    """A newer reader may find a version, or a longer name for it."""
    if old.model_version == new.model_version:
        return True
    return (
        "model_version" not in given
        and new.model_version is not None
        and (old.model_version or "") in new.model_version
    )


def _another_run(old: Record, new: Record, given: Collection[str]) -> bool:
    if any(getattr(old, name, None) != getattr(new, name, None) for name in given):
        return True
    both = [(getattr(old, name), getattr(new, name)) for name in _SETTINGS]
    both += [(value, new.metadata.get(name)) for name, value in old.metadata.items()]
    return any(type(a) is type(b) and isinstance(a, str | int | float) and a != b for a, b in both)


def _same_row(old: Record, new: Record) -> bool:
    """The id, the prompt and the output are each the same, or came from a field that now holds something else."""
    changed = [name for name in Record.__struct_fields__ if getattr(old, name) != getattr(new, name)]
    old_texts, new_texts = (list(_texts(msgspec.to_builtins(_values(each, tuple(changed))))) for each in (old, new))

    def moved(name: str) -> bool:
        return _among(getattr(new, name), old_texts) or _among(getattr(old, name), new_texts)

    if any(
        name in changed and getattr(old, name) and getattr(new, name) and not moved(name) for name in ("id", "prompt")
    ):
        return False
    same_source = any(getattr(old, name) and name not in changed for name in ("id", "prompt", "metadata"))
    said = old.generation.replace("[tool-call]", "").strip()  # Release 0.1.0 left this for a Vercel call.
    output_missed = same_source and not (said or old.tool_calls or old.error)
    error_missed = not (old.error or new.generation) and moved("error")
    same_output = "generation" not in changed and (old.generation or old.tool_calls or old.error or same_source)
    return bool(same_output) or output_missed or error_missed or moved("generation")


def _among(text: str | None, texts: Collection[str]) -> bool:
    """Whether the text is part of one of them. Of a text that joins several, the first line will do."""
    first_line = (text or "").strip().partition("\n")[0]
    return bool(first_line) and any((text or "").strip() in each or first_line == each for each in texts)


def _texts(value: Any) -> Iterator[str]:
    """Every value inside, as text. JSON in a text is opened too."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for each in value:
            yield from _texts(each)
    elif isinstance(value, str):
        yield value
        if value.startswith(("{", "[", '"')):
            with suppress(msgspec.DecodeError, RecursionError):
                yield from _texts(msgspec.json.decode(value))
    elif value is not None:
        yield str(value)
