"""Phoenix's table of spans, which has a column for each attribute."""

from collections.abc import Iterator

from llm_triage.formats.lookup import dig, first_filled, given
from llm_triage.formats.names import names_output
from llm_triage.formats.rows import Columns
from llm_triage.formats.traces import opentelemetry
from llm_triage.formats.traces.attributes import as_score
from llm_triage.formats.traces.spans import Piece, Trace, TraceFormat

_SCORE_PREFIXES = ("eval.", "annotation.")


def _matches(row: Columns) -> bool:
    has_kind = "span_kind" in row or "attributes.openinference.span.kind" in row
    has_attributes = any(column.startswith("attributes.") for column in row)
    return ("context.span_id" in row or (has_kind and has_attributes)) and not names_output(row)


def _pieces(row: Columns) -> Iterator[Piece]:
    if isinstance(labels := row.get("name"), dict):  # By default, pandas writes JSON column by column.
        for label in labels:
            yield from _pieces({"context.span_id": label} | {key: dig(cells, label) for key, cells in row.items()})
        return
    attributes = {
        column.removeprefix("attributes."): value
        for column, value in row.items()
        if column.startswith(("attributes.", *_SCORE_PREFIXES))
    }
    ids = {
        "trace_id": first_filled(row, "context.trace_id", "trace_id"),
        "span_id": first_filled(row, "context.span_id", "span_id"),
    }
    rest = {column: value for column, value in row.items() if not column.startswith("attributes.")}
    yield opentelemetry.piece_of({"name": ""} | rest | ids | given(attributes=attributes))


def _read(pieces: list[Piece]) -> Trace:
    """A table that was joined with annotations repeats a span for each of them."""
    trace = opentelemetry.read(pieces)
    spans = {span.id: span for span in trace.spans}
    for piece in pieces:
        if (name := piece.row.get("annotation_name")) and piece.id in spans:
            result = {column.removeprefix("result."): value for column, value in piece.row.items()}
            spans[piece.id].scores.append(as_score(name, result))
    return trace


FORMAT = TraceFormat("phoenix_spans", _matches, _pieces, _read)
