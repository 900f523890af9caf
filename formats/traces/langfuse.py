"""Langfuse's observations as spans, for reading a whole trace as one record."""

from collections.abc import Iterator

from llm_triage.core.values import as_text
from llm_triage.formats.layouts import langfuse
from llm_triage.formats.lookup import first_filled, first_text, objects_at, unquoted
from llm_triage.formats.rows import Columns
from llm_triage.formats.traces import payloads
from llm_triage.formats.traces.spans import (
    Piece,
    Span,
    SpanKind,
    SpanScore,
    Trace,
    TraceFormat,
    kind_named,
    nanoseconds,
)


def _observation_pieces(row: Columns) -> Iterator[Piece]:
    named = langfuse.plain_names(row)
    yield Piece(first_text(named, "traceid"), first_text(named, "id"), first_text(named, "parentobservationid"), row)


def _span(observation: Columns, parent: str = "") -> Span:
    asked = unquoted(observation.get("input"))
    return Span(
        first_text(observation, "id"),
        first_text(observation, "parentobservationid") or parent,
        first_text(observation, "name"),
        kind_named(observation.get("type")),
        nanoseconds(observation.get("starttime")),
        asked,
        unquoted(observation.get("output")),
        as_text(langfuse.error_of(observation)),
        payloads.request_settings(asked) | langfuse.settings_of(observation),
        scores=_scores(objects_at(observation, "scores")),
        metadata=langfuse.metadata_of(observation, {}),
    )


def _scores(scores: list[Columns]) -> list[SpanScore]:
    return [
        SpanScore(first_text(score, "name"), first_filled(score, "stringValue", "value"), score.get("comment"))
        for score in scores
    ]


def _read_observations(pieces: list[Piece]) -> Trace:
    return Trace(pieces[0].trace_id, [_span(langfuse.plain_names(piece.row)) for piece in pieces])


def _trace_pieces(row: Columns) -> Iterator[Piece]:
    yield Piece(first_text(langfuse.parts_of(row)[0], "id"), "", "", row)


def _read_trace(pieces: list[Piece]) -> Trace:
    """The trace's own input and output are a span above all others. An observation may have the trace's id."""
    trace, observations, scores = langfuse.parts_of(pieces[-1].row)
    root = _span(trace | {"id": "trace", "scores": None})
    spans = [root, *(_span(observation, root.id) for observation in observations)]
    if not root.output:
        outermost = (span for span in spans if span.parent == root.id and span.kind is SpanKind.OTHER)
        root.error = next((span.error for span in outermost if span.error), None)
    listed = [SpanScore(name, value) for name, value in langfuse.score_columns(pieces[-1].row).items()]
    return Trace(pieces[0].trace_id, spans, scores=_scores(scores) + listed)


OBSERVATIONS = TraceFormat("langfuse_observations", langfuse.is_observation, _observation_pieces, _read_observations)
TRACES = TraceFormat("langfuse_traces", langfuse.is_trace, _trace_pieces, _read_trace)
