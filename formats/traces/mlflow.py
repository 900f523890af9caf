"""MLflow's traces, of versions 2 and 3: as `Trace.to_json` writes them, or as rows of `search_traces`."""

from collections.abc import Iterator

from llm_triage.core.values import structure
from llm_triage.formats.layouts import responses
from llm_triage.formats.lookup import dig, first_filled, first_text, given, mapping_at, object_in, objects_at
from llm_triage.formats.names import field_of
from llm_triage.formats.rows import Columns
from llm_triage.formats.traces import opentelemetry
from llm_triage.formats.traces.spans import Piece, SpanScore, Trace, TraceFormat


def _parts(row: Columns) -> tuple[Columns, list[Columns]]:
    """What is said of the trace, and its spans."""
    whole = object_in(row.get("trace")) or row
    spans = objects_at(whole, "data", "spans") or objects_at(structure(whole.get("spans")))
    return row | mapping_at(whole, "info"), spans


def _matches(row: Columns) -> bool:
    info, spans = _parts(row)
    if any(name.startswith("mlflow.") for name in mapping_at(spans, 0, "attributes")):
        return True
    return not spans and "info" in row and ("trace_location" in info or "experiment_id" in info)


def is_saved_api_call(row: Columns) -> bool:
    """Whether it is a table's row whose `request` and `response` are the whole trace."""
    return len(_parts(row)[1]) == 1 and responses.is_response(structure(row.get("response")))


def _pieces(row: Columns) -> Iterator[Piece]:
    yield Piece(first_text(_parts(row)[0], "trace_id", "request_id"), "", "", row)


def _read(pieces: list[Piece]) -> Trace:
    info, rows = _parts(pieces[-1].row)
    about = object_in(first_filled(info, "trace_metadata", "request_metadata"))
    if not rows:  # It was exported without its spans.
        logged = {
            "mlflow.spanInputs": first_filled(about | info, "request", "mlflow.traceInputs", "request_preview"),
            "mlflow.spanOutputs": first_filled(about | info, "response", "mlflow.traceOutputs", "response_preview"),
        }
        rows = [{"attributes": logged}]
    spans = [opentelemetry.span_of(opentelemetry.piece_of(row), []) for row in rows]
    trace = Trace(pieces[0].trace_id or first_text(rows[0], "trace_id"), spans)
    tags = {name: value for name, value in object_in(info.get("tags")).items() if not name.startswith("mlflow.")}
    trace.metadata = given(tags=tags, session_id=about.get("mlflow.trace.session"))
    trace.metadata |= given(user_id=about.get("mlflow.trace.user"))
    for assessment in objects_at(structure(info.get("assessments"))):
        if assessment.get("valid") is not False:  # Else a later one overrides it.
            _add_assessment(trace, assessment)
    return trace


def _add_assessment(trace: Trace, assessment: Columns) -> None:
    name = first_text(assessment, "assessment_name", "name")
    if expected := mapping_at(assessment, "expectation"):
        if field_of(name) == "reference":
            trace.columns["reference"] = expected.get("value", dig(expected, "serialized_value", "value"))
    else:
        trace.scores.append(SpanScore(name, dig(assessment, "feedback", "value"), assessment.get("rationale")))


FORMAT = TraceFormat("mlflow_traces", _matches, _pieces, _read)
