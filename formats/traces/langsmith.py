"""LangSmith's runs: one in each row, or with its children in `child_runs`."""

from collections.abc import Iterator

from llm_triage.core.values import structure
from llm_triage.formats.lookup import dig, first_filled, first_text, given, mapping_at, object_in, objects_at, without
from llm_triage.formats.names import names_output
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


def _matches(row: Columns) -> bool:
    return "run_type" in row and ("inputs" in row or "outputs" in row) and not names_output(row)


def _pieces(row: Columns, trace_id: str = "", parent: str = "") -> Iterator[Piece]:
    id_, trace_id = first_text(row, "id", "run_id"), first_text(row, "trace_id") or trace_id
    yield Piece(trace_id, id_, first_text(row, "parent_run_id") or parent, without(row, "child_runs"))
    for child in objects_at(structure(row.get("child_runs"))):
        yield from _pieces(child, trace_id, id_)


def _span(piece: Piece) -> Span:
    run = piece.row
    kind, extra, inputs = kind_named(run.get("run_type")), object_in(run.get("extra")), structure(run.get("inputs"))
    about = mapping_at(extra, "metadata")
    settings = given(model_version=about.get("ls_model_name"), temperature=about.get("ls_temperature"))
    if kind is SpanKind.MODEL:
        settings |= payloads.request_settings(inputs) | payloads.request_settings(extra.get("invocation_params"))
    elif kind is SpanKind.TOOL and isinstance(inputs, dict) and inputs.keys() == {"input"}:
        inputs = object_in(inputs["input"]) or inputs  # LangChain logs the arguments as text.
    own = {name: value for name, value in about.items() if not name.startswith(("ls_", "langgraph_", "LANG"))}
    return Span(
        piece.id,
        piece.parent,
        first_text(run, "name"),
        kind,
        nanoseconds(run.get("start_time")),
        inputs,
        structure(run.get("outputs")),
        first_text(run, "error") or None,
        settings,
        first_text(extra, "tool_call_id") or None,
        _scores(run),
        own | given(tags=structure(run.get("tags")), project=run.get("session_name")),
    )


def _scores(run: Columns) -> list[SpanScore]:
    """Each piece of feedback where the export has them, else their mean or their most frequent label."""
    if feedback := objects_at(structure(first_filled(run, "feedback", "feedbacks"))):
        return [
            SpanScore(str(each.get("key")), first_filled(each, "score", "value"), each.get("comment"))
            for each in feedback
        ]
    scores = []
    for name, stats in object_in(run.get("feedback_stats")).items():
        labels = {label: count for label, count in mapping_at(stats, "values").items() if isinstance(count, int)}
        value = max(labels, key=labels.__getitem__, default=None) if dig(stats, "avg") is None else stats["avg"]
        comments = dig(stats, "comments")
        scores.append(SpanScore(name, value))
        scores += [SpanScore(name, None, each) for each in comments] if isinstance(comments, list) else []
    return scores


def _read(pieces: list[Piece]) -> Trace:
    root = next((piece for piece in pieces if not piece.parent), pieces[0])
    # Experiments on one example of a dataset must pair.
    columns = given(prompt_id=root.row.get("reference_example_id"))
    return Trace(root.trace_id or root.parent or root.id, [_span(piece) for piece in pieces], columns)


FORMAT = TraceFormat("langsmith_runs", _matches, _pieces, _read)
