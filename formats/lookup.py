"""Looking into rows of other tools, which may leave out any value or give it another type."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from llm_triage.core.values import as_text, parse_json, structure
from llm_triage.formats.rows import Columns

ABSENT: Any = object()


def dig(value: Any, *path: str | int) -> Any:
    """The value at the path, or None."""
    for step in path:
        if isinstance(step, int):
            value = value[step] if isinstance(value, list) and -len(value) <= step < len(value) else None
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value


def mapping_at(value: Any, *path: str | int) -> Columns:
    found = dig(value, *path)
    return found if isinstance(found, dict) else {}


def objects_at(value: Any, *path: str | int) -> list[Columns]:
    found = dig(value, *path)
    return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []


def object_in(value: Any) -> Columns:
    """The object that a value is, or holds as text."""
    found = structure(value)
    return found if isinstance(found, dict) else {}


def listed(value: Any) -> list[Any]:
    """A list as it is, nothing for null, and any other value as a list of one."""
    return value if isinstance(value, list) else [] if value is None else [value]


def first_not_null(row: Columns, *keys: str) -> Any:
    return next((row[key] for key in keys if row.get(key) is not None), None)


def first_filled(row: Columns, *keys: str) -> Any:
    return next((row[key] for key in keys if row.get(key) not in (None, "")), None)


def first_text(row: Columns, *keys: str) -> str:
    return as_text(first_filled(row, *keys)) or ""


def unquoted(value: Any) -> Any:
    """Text may be JSON inside a string, once or twice over."""
    for _ in range(2):
        if isinstance(value, str) and value.startswith('"'):
            with suppress(ValueError):
                value = parse_json(value)
    return value


def given(**values: Any) -> Columns:
    """The values that are not null, an empty list or an empty object."""
    return {name: value for name, value in values.items() if value is not None and value not in ((), [], {})}


def without(row: Columns, *keys: str) -> Columns:
    return {key: value for key, value in row.items() if key not in keys}


def column_named(name: str, columns: Iterable[str]) -> str | None:
    """Exactly that column, or else the only one that differs from it in case or spacing."""
    if name in columns:
        return name
    alike = [column for column in columns if name and _folded(column) == _folded(name)]
    return alike[0] if len(alike) == 1 else None


def _folded(name: str) -> str:
    return "".join(name.casefold().replace("_", " ").split())


def follow(value: Any, path: str) -> Any:
    """What a dotted path such as `choices.0.text` or `choices[0].text` reaches, through JSON in cells too."""
    value = structure(value)
    if isinstance(value, dict) and (column := column_named(path, value)) is not None:
        return value[column]
    steps = path.replace("[", ".").replace("]", "").strip(".").split(".")
    for length in range(1, len(steps) + 1):  # A name may itself have dots in it.
        step, rest = ".".join(steps[:length]), ".".join(steps[length:])
        if isinstance(value, dict) and (column := column_named(step, value)) is not None:
            inner = value[column]
        elif isinstance(value, list) and step.removeprefix("-").isdecimal() and -len(value) <= int(step) < len(value):
            inner = value[int(step)]
        else:
            continue
        if (found := follow(inner, rest) if rest else inner) is not ABSENT:
            return found
    return ABSENT
