"""The results of OpenAI's and Anthropic's batch APIs. They come in any order, and without their prompts."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

from llm_triage.core.errors import InputError
from llm_triage.core.message import Message
from llm_triage.core.values import as_text, quoted
from llm_triage.formats.layouts import call_errors, mt_bench, responses
from llm_triage.formats.layouts.conversation import merged, request_fields
from llm_triage.formats.layouts.layout import Item, Layout, Regrouping, Surroundings
from llm_triage.formats.lookup import dig, mapping_at
from llm_triage.formats.rows import BadRow, Columns, RawRow, note

JOB_MODEL = "batch_job_model"
_MOST_FAILURES_FIRST = 10_000  # Some models never give their name, and the file is not held whole.


def with_job_model(
    matches: Callable[[Columns], bool], model_of: Callable[[Columns], Any], needs_it: Callable[[Columns], bool]
) -> Regrouping:
    """A job runs one model, which its failed calls do not name. They get it from the others, as JOB_MODEL."""

    def apply(rows: Iterator[RawRow], around: Surroundings) -> Iterator[RawRow]:
        head, model = [], None
        for place, row in rows:
            head.append((place, row))
            if (not isinstance(row, BadRow) and (model := model_of(row))) or len(head) == _MOST_FAILURES_FIRST:
                break
        for place, row in chain(head, rows):
            yield place, row | {JOB_MODEL: model} if model and not isinstance(row, BadRow) and needs_it(row) else row

    return Regrouping(matches, apply)


def _request_body(row: Columns) -> Columns:
    return mapping_at(row, "body") or mapping_at(row, "params")


def index_requests(rows: Iterable[tuple[Message, Columns]]) -> dict[str, Columns]:
    requests: dict[str, Columns] = {}
    for place, row in rows:
        custom_id, body = as_text(row.get("custom_id")), _request_body(row)
        if question_id := mt_bench.question_id(row):
            custom_id, body = question_id, row
        if custom_id is None or not body:
            raise InputError(Message("log.bad_request", place=place))
        if requests.setdefault(custom_id, body) != body:
            raise InputError(Message("log.repeated_request", place=place, custom_id=quoted(custom_id)))
    return requests


def _items(row: Columns, outputs: list[Columns], around: Surroundings) -> Iterator[Item]:
    custom_id = as_text(row["custom_id"]) or ""
    request: Columns = {}
    if around.requests is None:
        note(around.notes, Message("log.no_requests"))
    elif custom_id in around.requests:
        request = request_fields(around.requests[custom_id])
    else:
        raise InputError(Message("log.request_missing", custom_id=quoted(custom_id)))
    # A failed call names no model, and a response names a dated one: both must land in the same version.
    versions = around.remembered.setdefault("versions", {})
    asked_for = as_text(request.get("model_version"))
    for output in outputs:
        if output.get("model_version"):
            versions.setdefault(asked_for, output["model_version"])
        elif asked_for in versions:
            output["model_version"] = versions[asked_for]
        yield Item({"id": custom_id} | merged(request, output))


def _is_openai(row: Columns) -> bool:
    if "status_code" in mapping_at(row, "response") or "body" in mapping_at(row, "response"):
        return True
    return row.get("response") is None and isinstance(row.get("error"), dict)


def _unpack_openai(row: Columns, around: Surroundings) -> Iterator[Item]:
    status, body = dig(row, "response", "status_code"), mapping_at(row, "response", "body")
    if row.get("error") or status not in (200, None):
        return _items(row, [call_errors.failure(row.get("error") or body.get("error") or f"HTTP {status}")], around)
    if not (responses.is_response(body) or body.get("error")):
        raise InputError(Message("log.not_model_text"))
    return _items(row, responses.outputs(body), around)


def _is_anthropic(row: Columns) -> bool:
    return dig(row, "result", "type") in ("succeeded", "errored", "canceled", "expired")


def _unpack_anthropic(row: Columns, around: Surroundings) -> Iterator[Item]:
    result = row["result"]
    if result["type"] != "succeeded":
        reason = result.get("error") or call_errors.REQUEST_RESULT.format(result["type"])
        return _items(row, [call_errors.failure(reason)], around)
    return _items(row, responses.anthropic_outputs(mapping_at(result, "message")), around)


def _is_request(row: Columns) -> bool:
    body = _request_body(row)
    return ("model" in body or "messages" in body) and set(row) <= {"custom_id", "method", "url", "body", "params"}


def _refuse_request(row: Columns, around: Surroundings) -> Iterator[Item]:
    raise InputError(Message("log.only_requests"))


LAYOUTS = (
    Layout("openai_batch_results", ("custom_id",), _is_openai, _unpack_openai),
    Layout("anthropic_batch_results", ("custom_id",), _is_anthropic, _unpack_anthropic),
    Layout("batch_requests", ("custom_id",), _is_request, _refuse_request),
)
