"""OpenTelemetry's spans and log events: OTLP's JSON, or one span in each row, as its SDKs' exporters print them."""

import re
from collections.abc import Iterator
from typing import Any

from llm_triage.core.values import as_text, structure
from llm_triage.formats.layouts import call_errors
from llm_triage.formats.lookup import dig, first_filled, first_text, object_in, objects_at, unquoted
from llm_triage.formats.names import names_output
from llm_triage.formats.rows import Columns
from llm_triage.formats.traces.attributes import Event, SpanAttributes
from llm_triage.formats.traces.spans import Piece, Span, SpanKind, Trace, TraceFormat, kind_named, nanoseconds

# OTLP's JSON has camelCase, and protobuf's own writers may keep snake_case. `batches` is Grafana Tempo's.
_RESOURCES = ("resourceSpans", "resource_spans", "resourceLogs", "resource_logs", "batches")
_SCOPES = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans", "scopeLogs", "scope_logs")
_ENTRIES = ("spans", "logRecords", "log_records")
_METRICS = ("resourceMetrics", "resource_metrics")
_STARTS = ("startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime", "start_time_ns")
_INT64 = re.compile(r"-?\d{1,20}")
_ERROR_CODES = ("2", "2.0", "ERROR", "STATUS_CODE_ERROR")


def _within(row: Columns, keys: tuple[str, ...]) -> list[Columns]:
    return [each for key in keys for each in objects_at(row, key)]


def _resources(row: Columns) -> list[Columns]:
    return [each for each in (*_within(row, _RESOURCES), row) if _within(each, _SCOPES)]


def _matches(row: Columns) -> bool:
    if _resources(row) or any(key in row for key in _METRICS):
        return True
    return "attributes" in row and bool((piece := piece_of(row)).trace_id and piece.id) and not names_output(row)


def _pieces(row: Columns) -> Iterator[Piece]:
    for resource in _resources(row):
        for scope in _within(resource, _SCOPES):
            yield from (piece_of(each | {"resource": resource.get("resource")}) for each in _within(scope, _ENTRIES))
    if "attributes" in row:
        yield piece_of(row)


def piece_of(row: Columns) -> Piece:
    ids = row | object_in(row.get("context"))
    parent = first_text(row, "parentSpanId", "parent_span_id", "parent_id", "parentId")
    return Piece(
        first_text(ids, "traceId", "trace_id"),
        first_text(ids, "spanId", "span_id"),
        parent or first_text(object_in(row.get("parentSpanContext")), "spanId"),
        row,
    )


def _value(typed: Any) -> Any:
    """OTLP names the type of each value."""
    if not isinstance(typed, dict) or len(typed) > 1:
        return typed
    kind, value = next(iter(typed.items()), ("", None))
    match kind.replace("_v", "V"):
        case "arrayValue":
            return [_value(each) for each in objects_at(value, "values")]
        case "kvlistValue":
            return _attributes(dig(value, "values"))
        case "intValue":
            return int(value) if isinstance(value, str) and _INT64.fullmatch(value) else value
        case "stringValue" | "doubleValue" | "boolValue" | "bytesValue" | "":
            return value
    return typed


def _attributes(value: Any) -> Columns:
    pairs = objects_at(structure(value))
    return {str(pair.get("key")): _value(pair.get("value")) for pair in pairs} or object_in(value)


def _event(row: Columns) -> Event:
    attributes = _attributes(row.get("attributes"))
    name = first_text(row, "eventName", "event_name", "name") or first_text(attributes, "event.name")
    return name, attributes | object_in(_value(row.get("body")))


def _is_log(row: Columns) -> bool:
    return "body" in row or "eventName" in row or "event_name" in row or "name" not in row


def span_of(piece: Piece, logs: list[Event]) -> Span:
    row = piece.row
    events = [_event(each) for each in objects_at(structure(row.get("events")))] + logs
    attributes = SpanAttributes(
        _attributes(dig(row, "resource", "attributes")) | _attributes(row.get("attributes")), events
    )
    kind = kind_named(row["span_kind"]) if row.get("span_kind") else SpanKind.OTHER
    kind = attributes.kind() if kind is SpanKind.OTHER else kind
    name = attributes.get("gen_ai.tool.name tool.name") if kind is SpanKind.TOOL else None
    call_id = unquoted(attributes.get("gen_ai.tool.call.id tool.id tool_call.id tool_call_id"))
    return Span(
        piece.id,
        piece.parent,
        as_text(name) or first_text(row, "name").removeprefix("execute_tool "),
        kind,
        nanoseconds(first_filled(row, *_STARTS)),
        attributes.input(),
        attributes.output(),
        _error(row, events, attributes.get("error.type")),
        attributes.settings(kind),
        None if call_id == "null" else as_text(call_id),
        attributes.scores(),
        attributes.metadata(),
    )


def _error(row: Columns, events: list[Event], error_type: Any) -> str | None:
    status = row | object_in(row.get("status"))
    if first_text(status, "code", "status_code", "status").upper() not in _ERROR_CODES and not error_type:
        return None
    thrown = next((first_text(body, "exception.message") for name, body in events if name == "exception"), "")
    said = first_text(status, "message", "description", "status_message")
    return said or thrown or as_text(error_type) or call_errors.CALL_FAILED


def read(pieces: list[Piece]) -> Trace:
    """Log events may hold the messages of a span, even of one that the file does not have."""
    logs: dict[str, list[Event]] = {}
    spans = [piece for piece in pieces if not _is_log(piece.row)]
    known = {piece.id for piece in spans}
    for piece in sorted((piece for piece in pieces if _is_log(piece.row)), key=_log_time):
        logs.setdefault(piece.id, []).append(_event(piece.row))
        if piece.id not in known:
            known.add(piece.id)
            spans.append(piece._replace(row={"start_time": _log_time(piece)}))
    return Trace(pieces[0].trace_id or pieces[0].id, [span_of(piece, logs.get(piece.id, [])) for piece in spans])


def _log_time(piece: Piece) -> int:
    keys = ("timeUnixNano", "time_unix_nano", "timestamp", "observedTimeUnixNano", "observed_timestamp")
    return next(filter(None, (nanoseconds(piece.row.get(key)) for key in keys)), 0)


FORMAT = TraceFormat("opentelemetry", _matches, _pieces, read)
