"""An export as a workbook. A text that no cell can hold exactly is kept whole on a second sheet."""

import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from llm_triage.core.errors import InputError
from llm_triage.core.message import Message
from llm_triage.formats.export_table import EXCEL_CELL_LENGTH, ExportTable, cell_name, excel_length
from llm_triage.formats.limits import MAX_SHEET_ROWS
from llm_triage.formats.names import first_few
from llm_triage.formats.rows import Columns

FULL_TEXT_SHEET = "full text"
FULL_TEXT_MARK = re.compile(r" \[full text (\d{1,9})\]\Z")

_PIECE = 16_000  # Fits a cell even if every character counts twice.
# XlsxWriter takes "<r>…</r>" as markup of its own, and does not escape every run of "_xHHHH_".
_AWKWARD = re.compile(r"(?<=<)(?=r>)|(?<=_)(?=x[0-9a-fA-F]{4})")
_WIDE_COLUMNS = ("prompt", "context", "generation", "note", "correction")


def write(rows: Iterable[Columns], table: ExportTable, out: BinaryIO) -> list[Message]:
    with tempfile.TemporaryDirectory() as scratch:  # XlsxWriter leaves its own files behind when it fails.
        path = Path(scratch, "export.xlsx")
        try:
            warnings = _write_workbook(rows, table, path)
        except FileCreateError as error:
            raise error.args[0] from None  # The OSError that it wraps.
        with path.open("rb") as workbook:
            shutil.copyfileobj(workbook, out)
    return warnings


def _write_workbook(rows: Iterable[Columns], table: ExportTable, path: Path) -> list[Message]:
    too_long = []
    with xlsxwriter.Workbook(path, {"constant_memory": True, "use_zip64": True, "tmpdir": path.parent}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # Or the bytes would change with the clock.
        sheet = _records_sheet(book, table.columns)
        full_texts = _FullTexts(book)
        for number, row in enumerate(rows, 1):
            _check_row(number)
            for column, cell in enumerate(table.cells(row)):
                if isinstance(cell, str):
                    if long := len(cell) > _PIECE and excel_length(cell) > EXCEL_CELL_LENGTH:
                        too_long.append(cell_name(row, table.columns[column]))
                    awkward = (cell.startswith("<r>") or "_x" in cell) and _AWKWARD.search(cell)
                    if long or awkward or FULL_TEXT_MARK.search(cell[-30:]):
                        cell = full_texts.keep(cell)
                    sheet.write_string(number, column, cell)  # Never a formula, whatever it starts with.
                elif isinstance(cell, bool):
                    sheet.write_boolean(number, column, cell)
                elif cell is not None and float(f"{cell:.15g}") == cell:
                    sheet.write_number(number, column, cell)
                elif cell is not None:  # More digits than Excel keeps.
                    sheet.write_string(number, column, repr(cell))
    if not too_long:
        return []
    cells = first_few(too_long, 5)
    return [Message("table_file.too_long_in_excel", most=EXCEL_CELL_LENGTH, cells=cells, sheet=FULL_TEXT_SHEET)]


def _records_sheet(book: Any, columns: list[str]) -> Any:
    sheet = book.add_worksheet("records")
    bold = book.add_format({"bold": True})
    for index, name in enumerate(columns):
        sheet.set_column(index, index, 60 if name in _WIDE_COLUMNS else 24 if name == "category" else 16)
        sheet.write_string(0, index, name, bold)
    sheet.freeze_panes(1, 0)
    return sheet


def _check_row(number: int) -> None:
    if number >= MAX_SHEET_ROWS:
        raise InputError(Message("table_file.too_many_rows", most=MAX_SHEET_ROWS))


class _FullTexts:
    def __init__(self, book: Any) -> None:
        self._book = book
        self._texts = 0
        self._rows = 0

    def keep(self, text: str) -> str:
        """Returns what the record's own cell shows."""
        sheet = self._book.get_worksheet_by_name(FULL_TEXT_SHEET) or self._book.add_worksheet(FULL_TEXT_SHEET)
        self._texts += 1
        for piece in _pieces(text):
            _check_row(self._rows)
            sheet.write_number(self._rows, 0, self._texts)
            sheet.write_string(self._rows, 1, piece)
            self._rows += 1
        return f"{text[:_PIECE]} [full text {self._texts}]"


def _pieces(text: str) -> Iterator[str]:
    for part in _AWKWARD.split(text):
        for start in range(0, len(part), _PIECE):
            yield part[start : start + _PIECE]
