"""Rows of cells, from a text file or a worksheet, into named columns."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from llm_triage.core.errors import InputError
from llm_triage.core.message import Message
from llm_triage.core.values import as_text
from llm_triage.formats.containers.uneven_rows import UnevenRows
from llm_triage.formats.export_table import is_export
from llm_triage.formats.limits import MAX_COLUMNS
from llm_triage.formats.names import field_of, names_output
from llm_triage.formats.rows import BadRow, Place, RawRow, bad, note

GridRow = tuple[Place, Sequence[Any] | BadRow]  # An empty cell is "" or None.

HEAD_ROWS = 40
_INDEX_NAME = re.compile(r"|Unnamed: \d+(\.\d+)?|__index_level_\d+__")
_TOTAL = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|average|mean|合計|総計|小計|平均|計):?", re.IGNORECASE)
_FIGURE = re.compile(r"[-+\d.,% ]+|=.*")
_UNIT = re.compile(r"[\[(（].{0,12}[\])）]|[-–—:= ]+")
_HIDES_HEADER = ("encoding.misfit", "encoding.misfit_as_named", "row.open_quote")
_OTHER_HEADINGS = ("messages", "conversations", "key", "reviewer", "category")


def is_blank(cells: Sequence[Any]) -> bool:
    return all(cell is None or (isinstance(cell, str) and not cell.strip()) for cell in cells)


def known_names(cells: Sequence[Any]) -> int:
    names = {cell for cell in cells if isinstance(cell, str) and len(cell) < 60}
    return sum(field_of(name) is not None or name.strip().lower() in _OTHER_HEADINGS for name in names)


def header_index(rows: Sequence[Sequence[Any]]) -> int:
    """Which row names the columns. Those above are a title, or settings such as "Model, v2"."""
    widths = [sum(not is_blank([cell]) for cell in cells) for cells in rows]
    known = [known_names(cells) for cells in rows]
    usual = max(Counter(widths).items(), key=lambda entry: (entry[1], entry[0]))[0]
    first_wide = next(index for index, width in enumerate(widths) if width >= usual or known[index] > 1)
    for index, cells in enumerate(rows[: first_wide + 1]):
        could_be = names_output(map(str, cells)) and len(cells) >= usual and widths[index] * 2 >= usual
        if could_be and (index == first_wide or known[index] == max(known)):
            return index
    best = known.index(max(known))
    # A later row wins only with several known names: one may be a coincidence in the data.
    if known[best] > 1 and known[first_wide] < 2 and widths[best] >= widths[first_wide]:
        return best
    return first_wide


def named(rows: Iterator[GridRow], notes: list[Message], uneven: UnevenRows | None = None) -> Iterator[RawRow]:
    """`uneven` is for text tables. In a worksheet every cell has its column."""
    rows = (row for row in rows if isinstance(row[1], BadRow) or not is_blank(row[1]) or row[1] == [""])
    head = list(islice(rows, HEAD_ROWS))
    readable = [
        (index, cells) for index, (_, cells) in enumerate(head) if not (isinstance(cells, BadRow) or is_blank(cells))
    ]
    if not readable:
        _check_header(head)
        yield from ((place, cells) for place, cells in head if isinstance(cells, BadRow))
        return
    start, header = readable[header_index([cells for _, cells in readable])]
    if len(header) > MAX_COLUMNS:
        raise InputError(Message("file.too_many_columns", most=MAX_COLUMNS))
    if not known_names(header):
        _check_header(head[:start])
    if start:
        note(notes, Message("file.title_left_out", place=head[start][0].message))
    names = _names(header)
    first_cells = [cells[0] for index, cells in readable if index > start]
    has_index = is_index(as_text(header[0]) or "", first_cells) and len(header) > 1
    outputs = [index for index, name in enumerate(names) if field_of(name) == "generation" and not is_export(names)]
    if uneven:
        uneven.measure(header, [cells for index, cells in readable if index > start])
    for place, cells in chain(head[start + 1 :], rows):
        if isinstance(cells, BadRow):
            yield place, cells
        elif len(cells) > len(names) and not is_blank(cells[len(names) :]):
            yield bad(place, Message("row.too_many_cells", cells=len(cells), width=len(names)))
        elif cells == header and len(header) > 1:
            note(notes, Message("file.repeated_header"))
        elif outputs and is_blank(cells[outputs[0] : outputs[0] + 1]) and (what := _not_a_record(names, cells)):
            note(notes, Message(what, place=place.message))
        elif len(names) > 1 and cells == [""]:  # In a single column, "" is an empty output and not an empty row.
            continue
        elif uneven and (skipped := uneven.check(place, cells)):
            yield place, skipped
        else:
            row = {name: None if cell == "" else cell for name, cell in zip(names, cells, strict=False)}
            if has_index:
                del row[names[0]]
            yield place, row
    if uneven:
        uneven.warn()


def _check_header(above_header: Sequence[GridRow]) -> None:
    """The real column names may be in a row that cannot be read."""
    for _, row in above_header:
        if isinstance(row, BadRow) and isinstance(row.cause, Message) and row.cause.id in _HIDES_HEADER:
            raise row.as_error()


def _not_a_record(names: Sequence[str], cells: Sequence[Any]) -> str | None:
    """The id of the note for a row with no output, if it is one of those that people add around a table."""
    filled = [(name, str(cell).strip()) for name, cell in zip(names, cells, strict=False) if not is_blank([cell])]
    if not filled:
        return None
    name, text = filled[0]
    if _TOTAL.fullmatch(text) and all(_FIGURE.fullmatch(figure) for _, figure in filled[1:]):
        return "row.left_out_total"
    if field_of(name) in ("prompt", "context", "history", "error", "tool_calls") or name in _OTHER_HEADINGS:
        return None
    if all(_UNIT.fullmatch(unit) for _, unit in filled):
        return "row.left_out_units"
    if len(filled) == 1 and name == names[0] and (text.count(" ") > 1 or text.startswith(("#", "※", "*", "```"))):
        return "row.left_out_remark" if "prompt" in map(field_of, names) else None
    return None


def is_index(name: str, cells: Sequence[Any]) -> bool:
    """The row numbers that pandas and R write in a column without a name."""
    return bool(_INDEX_NAME.fullmatch(name.strip())) and all(str(cell).isdigit() for cell in cells)


def _names(header: Sequence[Any]) -> list[str]:
    return distinct([(as_text(cell) or "").strip().lstrip("\ufeff") for cell in header])


def distinct(names: Sequence[str]) -> list[str]:
    """The names, with the column's number added to each that is empty or repeated."""
    result: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        name = name or f"column {number}"
        while name in result:
            name = f"{name} ({number})"
        result[name] = None
    return list(result)
