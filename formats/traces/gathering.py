"""Brings the spans of each trace together, wherever they are in the file, as one row for the layouts."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

from llm_triage.core.errors import InputError
from llm_triage.core.message import Message, message_of
from llm_triage.formats.layouts import langfuse as langfuse_layouts
from llm_triage.formats.layouts.layout import Item, Layout, Regrouping, Surroundings
from llm_triage.formats.lookup import dig, objects_at
from llm_triage.formats.rows import BadRow, Columns, Place, RawRow, Unit, bad, note, object_row
from llm_triage.formats.traces import langfuse, langsmith, mlflow, opentelemetry, phoenix, records
from llm_triage.formats.traces.spans import Piece, TraceFormat, ancestors

FORMATS = (
    mlflow.FORMAT,
    phoenix.FORMAT,
    langsmith.FORMAT,
    langfuse.OBSERVATIONS,
    langfuse.TRACES,
    opentelemetry.FORMAT,
)
_GATHERED = "\0trace"  # No heading starts with this.
_PAGE_LISTS = ("data", "runs", "traces")
_CURSORS = (("meta", "cursor"), ("cursors", "next"), ("next_cursor",), ("next_page_token",))


class _Gathered(NamedTuple):
    format_id: str
    pieces: list[Piece]


class _Stored(NamedTuple):
    """A piece that waits on disk, so that a large file needs little memory."""

    format: TraceFormat
    place: Place
    trace_id: str
    id: str
    offset: int


def _format_of(row: Columns) -> TraceFormat | None:
    return next((each for each in FORMATS if each.matches(row)), None)


def _page_list(row: Columns) -> str | None:
    """The key of the spans or traces in one page of an API's answer."""
    return next((key for key in _PAGE_LISTS if any(map(_format_of, objects_at(row, key)[:1]))), None)


def layout_of(row: Columns) -> Layout | None:
    """The layout that reads this row of a file once it is gathered."""
    key = _page_list(row)
    found = _format_of(objects_at(row, key)[0] if key else row)
    return LAYOUTS[FORMATS.index(found)] if found else None


def default_unit(layout_id: str) -> Unit | None:
    if layout_id in (langfuse.OBSERVATIONS.id, langfuse.TRACES.id):
        return Unit.CALL
    return Unit.TRACE if any(each.id == layout_id for each in FORMATS) else None


def _unpaged(rows: Iterable[RawRow], notes: list[Message]) -> Iterator[RawRow]:
    pages: set[int] = set()
    total, goes_on = 0, False
    for place, row in rows:
        if isinstance(row, BadRow) or not (key := _page_list(row)):
            yield place, row
            continue
        for number, item in enumerate(row[key], 1):
            yield object_row(Place("place.list_item", number, key), item)
        page, count = dig(row, "meta", "page"), dig(row, "meta", "totalPages")
        if isinstance(page, int) and isinstance(count, int):
            pages.add(page)
            total = max(total, count)
        goes_on = any(dig(row, *path) for path in _CURSORS)
    if len(pages) < total:
        note(notes, Message("doubt.trace_pages", found=len(pages), total=total))
    elif goes_on:
        note(notes, Message("doubt.trace_cursor"))


def _is_read_as_it_is(row: Columns, found: TraceFormat, around: Surroundings) -> bool:
    """Unless a unit is chosen, rows that the first release could read are read as it did, and keep their keys."""
    if found is langfuse.TRACES:
        return around.options.unit is not Unit.TRACE
    if around.options.unit:
        return False
    names_its_output = around.options.mapping.get("generation", "generation") != "generation"
    return names_its_output or (found is mlflow.FORMAT and mlflow.is_saved_api_call(row))


def _gather(rows: Iterator[RawRow], around: Surroundings) -> Iterator[RawRow]:
    stored: list[_Stored] = []
    parents: dict[str, str] = {}
    with tempfile.TemporaryFile() as scratch:
        for place, row in _unpaged(rows, around.notes):
            if isinstance(row, BadRow):
                yield place, row
                continue
            try:
                found = _format_of(row)
                pieces = list(found.pieces(row)) if found and not _is_read_as_it_is(row, found, around) else None
            except InputError as error:
                yield bad(place, message_of(error))
                continue
            if found is None or pieces is None:
                yield place, row
                continue
            for piece in pieces:
                stored.append(_Stored(found, place, piece.trace_id, piece.id, scratch.tell()))
                pickle.dump(piece, scratch)
                if piece.id and not piece.trace_id:
                    parents[piece.id] = piece.parent
        for trace in _by_trace(stored, parents):
            pieces = []
            for each in trace:
                scratch.seek(each.offset)
                pieces.append(pickle.load(scratch))
            yield from _rows(trace, pieces, around)


def _by_trace(stored: list[_Stored], parents: dict[str, str]) -> Iterable[list[_Stored]]:
    traces: dict[tuple[str, str | int], list[_Stored]] = {}
    for each in stored:
        *_, root = chain([each.id], ancestors(each.id, parents))
        traces.setdefault((each.format.id, each.trace_id or root or each.offset), []).append(each)
    return traces.values()


def _rows(trace: list[_Stored], pieces: list[Piece], around: Surroundings) -> Iterator[RawRow]:
    found = trace[0].format
    if found is langfuse.OBSERVATIONS and around.options.unit is not Unit.TRACE:
        kept = langfuse_layouts.without_wrappers([piece.row for piece in pieces], around.notes)
        yield from ((trace[index].place, row) for index, row in kept.items())
    else:  # A mapping may name a path into the row of the outermost span.
        root = next((piece for piece in pieces if not piece.parent), pieces[0])
        yield trace[0].place, root.row | {_GATHERED: _Gathered(found.id, pieces)}


def _unpack(found: TraceFormat, row: Columns, around: Surroundings) -> Iterator[Item]:
    pieces = row[_GATHERED].pieces
    try:
        yield from records.items(found.read(pieces), around.options.unit, around.notes)
    except InputError as error:  # One line may hold thousands of traces.
        raise InputError(Message("trace.fault", trace=pieces[0].trace_id or pieces[0].id, cause=error)) from None


def _layout(found: TraceFormat) -> Layout:
    return Layout(found.id, (_GATHERED,), lambda row: row[_GATHERED].format_id == found.id, partial(_unpack, found))


LAYOUTS = tuple(map(_layout, FORMATS))
REGROUPING = Regrouping(lambda row: layout_of(row) is not None, _gather)
