"""A pandas DataFrame into records."""

from collections.abc import Iterator
from io import BytesIO
from typing import TYPE_CHECKING

from llm_triage.core.message import Message
from llm_triage.core.values import plain
from llm_triage.formats.containers.grid import distinct
from llm_triage.formats.layouts.known import regrouped
from llm_triage.formats.layouts.layout import Surroundings
from llm_triage.formats.mapper import Mapper, check_options
from llm_triage.formats.opening import OpenedFile
from llm_triage.formats.reading import Reading
from llm_triage.formats.rows import BadRow, FileOrStream, RawRow, ReadOptions, Row, Unit, typed_row
from llm_triage.formats.traces import gathering

if TYPE_CHECKING:
    import pandas as pd

_FIRST_ROWS = 20


class FrameReading(Reading):
    """A frame, read as a file of the same rows would be."""

    def __init__(self, df: "pd.DataFrame", options: ReadOptions, name: str) -> None:
        self._df = df
        super().__init__(BytesIO(), options, name)

    def _open_table(self, source: FileOrStream, name: str) -> OpenedFile:
        return OpenedFile("frame", _rows(self._df), lambda: 1.0)


def records_from_frame(
    df: "pd.DataFrame", options: ReadOptions | None = None, notes: list[Message] | None = None, *, by_row: bool = False
) -> Iterator[Row | BadRow]:
    """In the frame's order, one for each of its rows unless a row holds several outputs. Places count from 1.

    Unless `by_row`, spans are read as traces, as in a file. A trace has the place of its first span.
    """
    options = options or ReadOptions()
    check_options(options)
    around = Surroundings([] if notes is None else notes, options)
    rows = regrouped(_rows(df), around) if not by_row and (options.unit or holds_spans(df)) else _rows(df)
    return iter(Mapper(rows, around))


def holds_spans(df: "pd.DataFrame") -> bool:
    """Whether its rows are parts of traces.

    Any other frame keeps its rows and their order, because `classify_frame` puts a label beside each.
    """
    layouts = (gathering.layout_of(row) for _, row in _rows(df.head(_FIRST_ROWS)) if not isinstance(row, BadRow))
    return any(layout and gathering.default_unit(layout.id) is Unit.TRACE for layout in layouts)


def _rows(df: "pd.DataFrame") -> Iterator[RawRow]:
    if any(name is not None and name not in df.columns for name in df.index.names):
        df = df.reset_index(allow_duplicates=True)  # A named index is data, such as the id.
    names = distinct([plain(str(column)) for column in df.columns])
    # Unlike itertuples, a column's array keeps float32 as it is, so 0.7 does not become 0.699999988.
    columns = [df.iloc[:, index].array for index in range(len(names))]
    for number, cells in enumerate(zip(*columns, strict=True), 1):
        yield typed_row(number, names, cells)
