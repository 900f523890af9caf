"""CSV, TSV and other text tables: any usual separator, with or without Excel's hint line."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Any, BinaryIO

from llm_triage.core.message import Message
from llm_triage.formats.containers.grid import HEAD_ROWS, GridRow, header_index, is_blank, known_names, named
from llm_triage.formats.containers.uneven_rows import UnevenRows
from llm_triage.formats.encoding import Encoding
from llm_triage.formats.export_table import is_export, unguarded
from llm_triage.formats.limits import MAX_RECORD_BYTES, MB, too_large
from llm_triage.formats.rows import BadRow, Place, RawRow, note

_SEPARATORS = ",\t;|"
_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_UNDECODED = re.compile("[\udc80-\udcff]")


def read(stream: BinaryIO, encoding: Encoding, notes: list[Message], skip_uneven: bool) -> tuple[str, Iterator[RawRow]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))
    start = stream.tell()
    sample = io.StringIO(stream.read(MB).decode(errors="replace"), newline="").readlines()
    hint = _HINT.fullmatch(sample[0]) if sample else None
    skipped = 1 if hint else 0
    separator = hint[1] if hint and hint[1] not in '"\r' else max(_SEPARATORS, key=lambda each: _fit(sample, each))
    head = _head(sample[skipped:], separator)
    header = head[header_index(head)] if head else []
    # Only a header typed as "a, b, c" shows that the spaces are not part of the text.
    is_padded = len(header) > 1 and all(name.startswith(" ") for name in header[1:])
    dialect: dict[str, Any] = {"delimiter": separator, "skipinitialspace": is_padded}

    def rows(notes: list[Message], **changes: Any) -> Iterator[GridRow]:
        stream.seek(start)
        lines = _Lines(islice(_lines(stream), skipped, None), skipped)
        return _cells(lines, len(header), dialect | changes, encoding, notes)

    if separator == "\t" and any(isinstance(cells, BadRow) for _, cells in rows([])):
        # Many programs write tabs with no quoting at all, so an output may start with a quote of its own.
        widths = {
            len(cells) for _, cells in rows([], quoting=csv.QUOTE_NONE) if cells and not isinstance(cells, BadRow)
        }
        if len(widths) == 1:
            dialect["quoting"] = csv.QUOTE_NONE
    return "tsv" if separator == "\t" else "csv", _restored(named(rows(notes), notes, UnevenRows(notes, skip_uneven)))


def _head(sample: list[str], separator: str) -> list[list[str]]:
    try:
        return list(islice((row for row in csv.reader(sample, delimiter=separator) if not is_blank(row)), HEAD_ROWS))
    except csv.Error:
        return []


def _fit(sample: list[str], separator: str) -> tuple[int, float, int]:
    """The right separator gives a header with known names, and rows as wide as it."""
    if not (rows := _head(sample, separator)):
        return 0, 0, 0
    header, *body = rows[header_index(rows) :]
    even = sum(len(cells) == len(header) for cells in body) / len(body) if body else 1
    return known_names(header), even if len(header) > 1 else 0, len(header)


def _lines(stream: BinaryIO) -> Iterator[str]:
    text = io.TextIOWrapper(stream, encoding="utf-8", errors="surrogateescape", newline="")
    try:
        while line := text.readline(MAX_RECORD_BYTES + 1):
            if line != "\x1a":  # The end-of-file mark of old Windows programs.
                yield line
    finally:
        if not stream.closed:
            text.detach()  # Or it would close the caller's stream.


class _Lines:
    """Feeds the csv module, and can give back the lines that a broken row took."""

    def __init__(self, lines: Iterator[str], skipped: int) -> None:
        self._lines = lines
        self._again: deque[str] = deque()
        self.taken: list[str] = []  # By the row that is being read.
        self.first = skipped + 1  # That row's line number.
        self.given_back_to = 0

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line = self._again.popleft() if self._again else next(self._lines)
        self.taken.append(line)
        return line

    def start_row(self) -> None:
        self.first += len(self.taken)
        self.taken.clear()

    def give_back(self) -> None:
        """All but the row's first line. No line is given back twice, which could take quadratic time."""
        kept = max(1, self.given_back_to - self.first + 1)
        self.given_back_to = max(self.given_back_to, self.first + len(self.taken) - 1)
        self._again.extendleft(reversed(self.taken[kept:]))
        del self.taken[kept:]

    @property
    def span(self) -> Place:
        last = self.first + len(self.taken) - 1
        return Place("place.lines", self.first, last) if last > self.first else Place("place.line", self.first)


def _cells(
    lines: _Lines, width: int, dialect: dict[str, Any], encoding: Encoding, notes: list[Message]
) -> Iterator[GridRow]:
    reader = csv.reader(lines, strict=True, **dialect)
    taken = lines.taken
    previous_width = 0
    broken_at = 0  # Until whole rows follow a broken quote, a line may be the rest of its cell.
    while True:
        lines.start_row()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            lines.give_back()
            broken_at = lines.first
            yield lines.span, BadRow(lines.span.message, _cause(error))
            continue
        place = Place("place.line", lines.first) if len(cells) == width else lines.span
        text = "".join(taken)
        if not text.isascii() and _UNDECODED.search(text):
            yield place, BadRow(place.message, encoding.misfit)
        elif len(taken[-1]) > MAX_RECORD_BYTES:
            yield place, BadRow(place.message, too_large())
        elif is_blank(cells):
            yield place, cells
        elif broken_at and len(cells) < width and previous_width:
            yield place, BadRow(place.message, Message("row.after_broken_quote", line=broken_at))
        elif len(cells) < previous_width and not text.endswith(("\n", "\r")):
            yield place, BadRow(place.message, Message("row.too_few_cells", cells=len(cells), width=previous_width))
        else:
            if lines.first <= lines.given_back_to:
                note(notes, Message("doubt.rows_after_quote", line=broken_at))
            else:
                broken_at = 0
            if len(taken) > 1 and width > 2 and all(line.count(dialect["delimiter"]) == width - 1 for line in taken):
                note(notes, Message("doubt.rows_in_a_cell", place=lines.span.message))
            previous_width = len(cells)
            yield place, cells


def _cause(error: csv.Error) -> str:
    """The csv module tells its errors apart only by their words."""
    if "unexpected end" in str(error):
        return Message("row.open_quote")
    if "expected after" in str(error):
        return Message("row.text_after_quote")
    return too_large() if "field limit" in str(error) else str(error)


def _restored(rows: Iterator[RawRow]) -> Iterator[RawRow]:
    """Our own CSV guards its cells against being run as formulas."""
    for place, row in rows:
        if not isinstance(row, BadRow) and is_export(row):
            row = {name: cell and unguarded(cell) for name, cell in row.items()}
        yield place, row
