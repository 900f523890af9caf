"""Excel workbooks: every visible sheet that has an output column, as its cells are shown."""

import re
import warnings
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import chain
from typing import Any, BinaryIO

import openpyxl
from openpyxl.utils import range_boundaries

from llm_triage.core.errors import InputError
from llm_triage.core.message import Message
from llm_triage.core.values import WrittenNumber, plain
from llm_triage.formats.containers.cell_formats import as_shown
from llm_triage.formats.containers.excel_export import FULL_TEXT_MARK, FULL_TEXT_SHEET
from llm_triage.formats.containers.grid import GridRow, named
from llm_triage.formats.export_table import is_export
from llm_triage.formats.layouts.known import looks_like_record
from llm_triage.formats.limits import MAX_SHEET_ROWS, MB
from llm_triage.formats.lookup import column_named
from llm_triage.formats.names import field_of, listing
from llm_triage.formats.rows import BadRow, Columns, Place, RawRow, note

_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_")
_FIXED_DIGITS = re.compile(r"(0+)(?:\.(0+))?")
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3}[1-9]\d{0,6}:[A-Z]{1,3}[1-9]\d{0,6})"')
_COMPARED = ("generation", "reference")


def read(
    stream: BinaryIO, stack: ExitStack, notes: list[Message], mapping: Mapping[str, str]
) -> tuple[Iterator[RawRow], Callable[[], float | None]]:
    book = _Book(stream, stack, notes)
    return _naming_damage(book.rows(mapping)), book.progress


def _naming_damage(rows: Iterator[RawRow]) -> Iterator[RawRow]:
    try:
        yield from rows
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error of its own: it raises whatever its parser meets.
        raise InputError(Message("file.damaged_workbook", kind=type(error).__name__, reason=error)) from None


@dataclass(frozen=True)
class _Formatted:
    """A date or a percentage. Its column decides which form is kept."""

    value: Any
    shown: str

    def __str__(self) -> str:
        return str(self.value)


def _resolved(row: Columns, mapping: Mapping[str, str]) -> Columns:
    """Outputs and references are compared as people read them. Elsewhere a score of 85% stays a number."""
    formatted = {name: cell for name, cell in row.items() if isinstance(cell, _Formatted)}
    if not formatted:
        return row
    mapped = [column_named(mapping.get(field, ""), row) for field in _COMPARED]
    return row | {
        name: cell.shown if name in mapped or field_of(name) in _COMPARED else cell.value
        for name, cell in formatted.items()
    }


class _Book:
    def __init__(self, stream: BinaryIO, stack: ExitStack, notes: list[Message]) -> None:
        self._stream = stream
        self._stack = stack
        self._notes = notes
        self._loaded: dict[bool, Any] = {}
        self._heights: dict[str, int] = {}
        self._rows_read = 0

    def progress(self) -> float | None:
        total = sum(self._heights.values())
        return self._rows_read / total if total > 1 else None

    def _load(self, results: bool) -> Any:
        """openpyxl gives either the formulas or their results."""
        if results not in self._loaded:
            with warnings.catch_warnings(action="ignore"):
                book = openpyxl.load_workbook(self._stream, read_only=True, data_only=results, keep_links=False)
            self._loaded[results] = self._stack.enter_context(closing(book))
        return self._loaded[results]

    def rows(self, mapping: Mapping[str, str]) -> Iterator[RawRow]:
        output = mapping.get("generation", "")
        sheets = self._load(False).worksheets
        opened = []
        for sheet in sheets:
            sheet_notes: list[Message] = []
            rows = named(self._cells(sheet, len(sheets) > 1), sheet_notes)
            if sheet.sheet_state == "visible" and (first := next(rows, None)):
                opened.append((sheet.title, first, rows, sheet_notes))
        chosen = [each for each in opened if isinstance(each[1][1], dict) and looks_like_record(each[1][1], output)]
        chosen = chosen or opened[:1]
        titles = [title for title, *_ in chosen]
        if left_out := [sheet.title for sheet in sheets if sheet.title not in (*titles, FULL_TEXT_SHEET)]:
            note(self._notes, Message("file.sheets_left_out", sheets=listing(left_out)))
        if len(chosen) > 1:
            note(self._notes, Message("file.several_sheets", sheets=listing(titles)))
        full_texts = self._full_texts()
        for title, first, rows, sheet_notes in chosen:
            for place, row in chain([first], rows):
                while sheet_notes:
                    note(self._notes, sheet_notes.pop())
                if not isinstance(row, BadRow):
                    row = _resolved(row, mapping)
                    if is_export(row):
                        row = {name: _whole(cell, full_texts) for name, cell in row.items()}
                    elif len(chosen) > 1:
                        row = {"sheet": title} | row
                yield place, row

    def _full_texts(self) -> dict[str, str]:
        pieces: dict[str, list[str]] = {}
        if FULL_TEXT_SHEET in self._load(False):
            for number, piece in self._load(False)[FULL_TEXT_SHEET].iter_rows(max_col=2):
                pieces.setdefault(str(number.value), []).append(str(_shown(piece)))
        return {number: "".join(parts) for number, parts in pieces.items()}

    def _cells(self, sheet: Any, with_title: bool) -> Iterator[GridRow]:
        self._heights[sheet.title] = sheet.max_row or 0
        sheet.reset_dimensions()  # Some programs state a size that would cut rows off.
        merged = self._merged_downwards(sheet)
        carried: dict[int, tuple[int, Any]] = {}
        results: Iterator[tuple[int, Any]] | None = None
        for number, cells in enumerate(sheet.iter_rows(), 1):
            if number > MAX_SHEET_ROWS:
                raise InputError(Message("file.too_many_rows"))
            self._rows_read += 1
            values = [_shown(cell) for cell in cells]
            if formulas := [index for index, cell in enumerate(cells) if cell.data_type == "f"]:
                results = results or self._results(sheet.title)
                computed = next(row for at, row in results if at == number)
                for index in formulas:
                    # With no result, it is an output that starts with "=", which pandas saved as a formula.
                    stale = computed[index].value is None or (computed[index].value == 0 and self._never_calculated())
                    if not stale or computed[index].data_type == "str":
                        values[index] = _shown(computed[index])
            for column, last_row in merged.get(number, ()):
                carried[column] = last_row, values[column] if column < len(values) else None
            carried = {column: span for column, span in carried.items() if span[0] >= number}
            for column, (_, value) in carried.items():
                values += [None] * (column + 1 - len(values))
                values[column] = value
            yield Place("place.sheet_row" if with_title else "place.row", number, sheet.title), values

    def _never_calculated(self) -> bool:
        """XlsxWriter saves 0 for every formula, and names an old Excel as the last to calculate."""
        return bool(self._load(False).calculation.calcId == 124519)

    def _results(self, title: str) -> Iterator[tuple[int, Any]]:
        sheet = self._load(True)[title]
        sheet.reset_dimensions()
        return enumerate(sheet.iter_rows(), 1)

    def _merged_downwards(self, sheet: Any) -> dict[int, list[tuple[int, int]]]:
        """By first row: the column and last row of each merged cell, which openpyxl skips when it streams."""
        ranges = set()
        with zipfile.ZipFile(self._stream) as archive, archive.open(sheet._worksheet_path) as xml:
            tail = b""
            while chunk := xml.read(MB):
                ranges.update(_MERGED.findall(tail + chunk))
                tail = chunk[-50:]
        merged: dict[int, list[tuple[int, int]]] = {}
        for left, top, _, bottom in (range_boundaries(cells.decode()) for cells in ranges):
            if left and top and bottom and bottom > top:
                merged.setdefault(top, []).append((left - 1, bottom))
        return merged


def _shown(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, str):
        return _ESCAPED_CONTROL.sub(lambda code: chr(int(code[1], 16)), value) if "_x" in value else value
    if type(value) in (int, float) and (digits := _FIXED_DIGITS.fullmatch(cell.number_format or "")):
        decimals = len(digits[2] or "")
        text = f"{value:0{len(digits[0])}.{decimals}f}"
        if float(text) == value and text != str(value):  # Formatted as 007 or 1.10.
            return WrittenNumber(text)
    value = plain(value)
    shown = None if value is None else as_shown(cell.value, cell.number_format or "")
    value = value.removesuffix("T00:00:00") if isinstance(value, str) else value
    return _Formatted(value, shown) if shown else value


def _whole(cell: Any, full_texts: dict[str, str]) -> Any:
    if not (isinstance(cell, str) and (mark := FULL_TEXT_MARK.search(cell))):
        return cell
    if mark[1] not in full_texts:
        raise InputError(Message("file.full_text_missing", number=int(mark[1]), sheet=FULL_TEXT_SHEET))
    return full_texts[mark[1]]
