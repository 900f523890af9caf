"""Gemini's requests and responses, put into the shape of OpenAI's."""

from typing import Any

from llm_triage.core.gemini_parts import get, messages_of
from llm_triage.formats.lookup import dig, given, listed, objects_at
from llm_triage.formats.rows import Columns

KEYS = ("candidates", "promptFeedback", "prompt_feedback")


def is_response(body: Any) -> bool:
    first = dig(body, "candidates", 0)
    has_parts = dig(first, "content", "role") == "model" or dig(first, "content", "parts") is not None
    return bool(has_parts or get(first, "finishReason") or _block_reason(body))


def as_chat_completion(body: Columns) -> Columns:
    choices = [
        {"message": messages_of(candidate.get("content"))[-1], "finish_reason": get(candidate, "finishReason")}
        for candidate in objects_at(body, "candidates")
    ]
    blocked = {"message": {"content": ""}, "finish_reason": "content_filter"}
    return {"model": get(body, "modelVersion") or body.get("model"), "choices": choices or [blocked]}


def as_chat_request(body: Columns) -> Columns:
    config = get(body, "generationConfig") or body.get("config")
    contents = listed(body["contents"])
    system = get(body, "systemInstruction") or get(config, "systemInstruction")
    declared = [each for tool in listed(body.get("tools") or get(config, "tools")) for each in _declarations(tool)]
    return given(
        messages=[message for content in contents for message in messages_of(content)],
        system=messages_of(system)[-1]["content"],
        model=body.get("model"),
        temperature=dig(config, "temperature"),
        tools=declared,
        response_format=_response_format(config),
    )


def _response_format(config: Any) -> Columns | None:
    kind = get(config, "responseMimeType")
    schema = get(config, "responseSchema") or get(config, "responseJsonSchema")
    if schema and kind in (None, "application/json"):  # With text/x.enum, the output is a bare word.
        return {"schema": schema}
    return {"type": "json_object"} if kind == "application/json" else None


def _declarations(tool: Any) -> list[Columns]:
    declared = objects_at(get(tool, "functionDeclarations"))
    return [each | {"parameters": get(each, "parametersJsonSchema") or each.get("parameters")} for each in declared]


def _block_reason(body: Any) -> Any:
    return get(get(body, "promptFeedback"), "blockReason")
