"""An export row as the cells of a table, and back again without loss."""

import re
from collections.abc import Container, Iterable, Mapping
from itertools import islice
from typing import Any

from llm_triage.core.message import Message
from llm_triage.core.record import FIELDS
from llm_triage.core.values import as_text, structure

LABEL_COLUMNS = (
    *("category", "subtype", "modes", "outcome", "pre_label", "refusal", "reviewed", "disputed", "bad_item"),
    *("cause", "note", "correction", "failed_turn", "pre_label_notes", "dataset", "key", "reviews", "original_flags"),
    "mode_marks",
)
_LEADING = ("id", "model_version", "prompt", "context", "generation")
_BOOKKEEPING = ("reviews", "original_flags", "mode_marks", "metadata")
BOOLEAN_COLUMNS = frozenset(
    {"passed", "api_refusal", "prompt_safe", "conflict_flag", "unverifiable_flag", "reviewed", "disputed", "bad_item"}
)
NUMBER_COLUMNS = frozenset({"temperature"})
WHOLE_NUMBER_COLUMNS = frozenset({"failed_turn"})
_OWN = tuple(dict.fromkeys((*_LEADING, *LABEL_COLUMNS, *FIELDS, "turns")))
_OF_TURNS, _OF_MODES = ("turns", "failed_turn"), ("modes", "mode_marks")  # The first release had none of these.
_PREFIX = "metadata."
_MAX_METADATA_COLUMNS = 1000
EXCEL_CELL_LENGTH = 32_767

# A spreadsheet runs a cell that starts like this. Apostrophes count too, so that guarding can be undone.
_FORMULA = re.compile(r"'*+(?:[\t\r\n]|[\s\x00]*+[=+\-@＝＋－＠])")


def is_export(columns: Container[str]) -> bool:
    return "pre_label" in columns and "key" in columns and "generation" in columns


def has_turns(columns: Container[str]) -> bool:
    """In a table that 0.1.0 exported, a column named `turns` is the user's own."""
    return "turns" in columns and "failed_turn" in columns


def has_modes(columns: Container[str]) -> bool:
    """In a table that 0.1.0 exported, a column named `modes` is the user's own."""
    return "modes" in columns and "mode_marks" in columns


def guarded(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def excel_length(text: str) -> int:
    """Excel counts an emoji as two."""
    return len(text.encode("utf-16-le")) // 2


def cell_name(row: Mapping[str, Any], column: str) -> Message:
    return Message("table_file.cell", column=column, record=row.get("id") or row.get("key"))


class ExportTable:
    """Metadata gets a column a key, as text. The last column holds, as JSON, what text alone would not restore."""

    def __init__(self, metadata_keys: Iterable[str]) -> None:
        self._shown = [name for name in _OWN if name not in _BOOKKEEPING]
        keys = islice(filter(_fits_a_heading, metadata_keys), _MAX_METADATA_COLUMNS)
        self._metadata = {key: _heading(key) for key in keys}
        self.columns = [*self._shown, *self._metadata.values(), *_BOOKKEEPING]

    def cells(self, row: Mapping[str, Any]) -> list[str | bool | float | None]:
        metadata = row.get("metadata") or {}
        rest = {
            key: value
            for key, value in sorted(metadata.items())
            if not (key in self._metadata and isinstance(value, str) and value)
        }
        return [
            *(_cell(name, row.get(name)) for name in self._shown),
            *(as_text(metadata.get(key)) or None for key in self._metadata),
            *(as_text(value or None) for value in (*map(row.get, _BOOKKEEPING[:-1]), rest)),
        ]


def _cell(name: str, value: Any) -> Any:
    if name in BOOLEAN_COLUMNS or name in NUMBER_COLUMNS or name in WHOLE_NUMBER_COLUMNS:
        return value
    if name == "turns" and (not value or _is_question_and_answer(value)):
        return None  # The other cells say it all, and a long text would be in the table twice.
    return None if name != "expected_schema" and value in ([], ()) else as_text(value)


def _is_question_and_answer(turns: list[dict[str, Any]]) -> bool:
    only_text = not any(value for turn in turns for key, value in turn.items() if key not in ("role", "content"))
    return only_text and [turn["role"] for turn in turns] in (["assistant"], ["user", "assistant"])


def _fits_a_heading(key: str) -> bool:
    return 0 < len(key) < 200 and key == key.strip() and key.isprintable() and not re.search("_x[0-9a-fA-F]{4}", key)


def _heading(key: str) -> str:
    clashes = key.lower() in _OWN or key.startswith((_PREFIX, "<", "Unnamed: ", "__index")) or _FORMULA.match(key)
    return _PREFIX + key if clashes else key


def metadata_of(row: Mapping[str, Any]) -> dict[str, Any]:
    """The inverse of `ExportTable.cells`. A cell that someone has edited since wins."""
    exact = structure(row.get("metadata"))
    metadata = dict(exact) if isinstance(exact, dict) else {"metadata": exact} if exact else {}
    own = set(_OWN).difference(() if has_turns(row) else _OF_TURNS, () if has_modes(row) else _OF_MODES)
    for column, cell in row.items():
        key = column.removeprefix(_PREFIX)
        if column not in own and cell is not None and as_text(cell) != as_text(metadata.get(key)):
            metadata[key] = cell
    return metadata
