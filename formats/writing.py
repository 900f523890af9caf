"""Export rows into files. The same rows always give the same bytes."""

import codecs
import csv
from collections.abc import Callable, Iterable, Sequence
from typing import BinaryIO, NamedTuple

import msgspec

from llm_triage.core.batches import sized_batches
from llm_triage.core.errors import InputError
from llm_triage.core.message import Message
from llm_triage.formats.export_table import EXCEL_CELL_LENGTH, ExportTable, cell_name, excel_length, guarded
from llm_triage.formats.names import first_few
from llm_triage.formats.rows import Columns


class Format(NamedTuple):
    name: str
    extension: str
    mime_type: str


FORMATS = (
    Format("jsonl", ".jsonl", "application/jsonl"),
    Format("csv", ".csv", "text/csv"),
    Format("xlsx", ".xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    Format("parquet", ".parquet", "application/vnd.apache.parquet"),
)

# Valid inside a JSON string, but str.splitlines and some editors break a line at them.
_LINE_SEPARATORS = {character.encode(): b"\\u%04x" % ord(character) for character in "\x85\u2028\u2029"}


def write(rows: Iterable[Columns], format: str, out: BinaryIO, metadata_columns: Sequence[str] = ()) -> list[str]:
    """Leaves `out` open. Returns warnings for the user."""
    if format not in _WRITERS:
        raise InputError(Message("table_file.unknown_format", format=repr(format), formats=list(_WRITERS)))
    return [*_WRITERS[format](rows, ExportTable(metadata_columns), out)]


def _jsonl(rows: Iterable[Columns], table: ExportTable, out: BinaryIO) -> list[Message]:
    for batch in sized_batches(map(msgspec.json.Encoder().encode, rows), 50, len):
        lines = b"\n".join([*batch, b""])
        for separator, escape in _LINE_SEPARATORS.items():
            if separator[-1] in lines:  # One byte is found many times faster than three.
                lines = lines.replace(separator, escape)
        out.write(lines)
    return []


def _csv(rows: Iterable[Columns], table: ExportTable, out: BinaryIO) -> list[Message]:
    out.write(codecs.BOM_UTF8)  # Without it Excel assumes the system's own encoding.
    # Everything is quoted, or a spreadsheet that also splits at semicolons would find formulas inside cells.
    writer = csv.writer(codecs.getwriter("utf-8")(out), quoting=csv.QUOTE_ALL)
    writer.writerow(table.columns)
    too_long = []
    for row in rows:
        cells = table.cells(row)
        for index, cell in enumerate(cells):
            if isinstance(cell, str):
                cells[index] = cell = guarded(cell)
                if len(cell) * 2 > EXCEL_CELL_LENGTH and excel_length(cell) > EXCEL_CELL_LENGTH:
                    too_long.append(cell_name(row, table.columns[index]))
            elif isinstance(cell, bool):
                cells[index] = "true" if cell else "false"
        writer.writerow(cells)
    if not too_long:
        return []
    return [Message("table_file.too_long_in_csv", most=EXCEL_CELL_LENGTH, cells=first_few(too_long, 5))]


def _xlsx(rows: Iterable[Columns], table: ExportTable, out: BinaryIO) -> list[Message]:
    from llm_triage.formats.containers import excel_export

    return excel_export.write(rows, table, out)


def _parquet(rows: Iterable[Columns], table: ExportTable, out: BinaryIO) -> list[Message]:
    from llm_triage.formats.containers import parquet

    parquet.write(rows, table, out)
    return []


_WRITERS: dict[str, Callable[[Iterable[Columns], ExportTable, BinaryIO], list[Message]]] = {
    "jsonl": _jsonl,
    "csv": _csv,
    "xlsx": _xlsx,
    "parquet": _parquet,
}
