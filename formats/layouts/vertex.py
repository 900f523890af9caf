"""The output of Vertex AI's batch jobs. A request that succeeded is an API call like any other: see api_calls.py."""

from collections.abc import Iterator
from typing import Any

from llm_triage.core.values import structure
from llm_triage.formats.layouts import call_errors, responses
from llm_triage.formats.layouts.batch import JOB_MODEL, with_job_model
from llm_triage.formats.layouts.conversation import request_fields
from llm_triage.formats.layouts.layout import Item, Layout, Surroundings
from llm_triage.formats.lookup import dig, given, mapping_at, object_in, objects_at, without
from llm_triage.formats.names import fields_filled, names_output
from llm_triage.formats.rows import Columns


def _cell(row: Columns, key: str) -> Any:
    """BigQuery exports an object as JSON text."""
    return structure(row.get(key))


def _is_call(row: Columns) -> bool:
    if "request" not in row or names_output(without(row, "response")):
        return False
    request = object_in(row["request"])
    if "contents" in request:
        return any(key in row for key in ("status", "error", "response"))
    return "status" in row and "messages" in request and ("processed_time" in row or "anthropic_version" in request)


def _has_failed(row: Columns) -> bool:
    if not _is_call(row):
        return False
    response = _cell(row, "response")
    if responses.is_response(response) or responses.is_api_error(response):
        return False
    names_a_fault = row.get("status") or row.get("error") or dig(response, "usageMetadata")
    return not response or (isinstance(response, dict) and bool(names_a_fault))


def _model(row: Columns) -> Any:
    response = _cell(row, "response")
    return dig(response, "modelVersion") or dig(response, "model_version") or dig(response, "model")


def _failure(row: Columns) -> Columns:
    return call_errors.failure(_cell(row, "error") or _cell(row, "status") or dig(_cell(row, "response"), "error"))


def _unpack_failure(row: Columns, around: Surroundings) -> Iterator[Item]:
    rest = without(row, "request", "response", "status", JOB_MODEL)
    found = request_fields(_cell(row, "request")) | given(model_version=row.get(JOB_MODEL))
    yield Item(rest | without(found, *{"prompt_id", "model_version"} & fields_filled(rest)) | _failure(row))


def _is_prediction(row: Columns) -> bool:
    """Of the text models before Gemini."""
    return "status" in row and any(key in mapping_at(row, "instance") for key in ("prompt", "content"))


def _unpack_prediction(row: Columns, around: Surroundings) -> Iterator[Item]:
    asked = {"prompt": row["instance"].get("prompt", row["instance"].get("content"))}
    outputs = [
        {"generation": each["content"]} | given(api_refusal=dig(each, "safetyAttributes", "blocked") or None)
        for each in objects_at(row, "predictions")
        if "content" in each
    ]
    for output in outputs or [_failure(row)]:
        yield Item(without(row, "instance", "predictions", "status") | asked | output)


LAYOUTS = (
    Layout("vertex_batch_results", ("request",), _has_failed, _unpack_failure),
    Layout("vertex_batch_results", ("instance",), _is_prediction, _unpack_prediction),
)
REGROUPING = with_job_model(_is_call, _model, _has_failed)
