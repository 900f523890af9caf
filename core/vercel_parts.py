"""The tool parts of a Vercel AI SDK message, as OpenAI's messages."""

from typing import Any

from llm_triage.core.values import as_text

_RESULTS = ("tool-result", "tool-error")
# A UI message has a call and its result in one part, whose state says if the result has come.
_UI_RESULTS = ("output-available", "output-error", "output-denied")
_OUTPUT_KINDS = ("text", "json", "content", "error-text", "error-json")


def has_tool_parts(message: Any) -> bool:
    return any(map(_is_tool_part, _parts(message)))


def messages_of(message: dict[str, Any]) -> list[dict[str, Any]]:
    """A message for each result, and one for each step that led to results or followed them."""
    role = "assistant" if message.get("role") == "tool" else message.get("role")
    messages: list[dict[str, Any]] = []
    said: list[Any] = []
    calls: list[dict[str, Any]] = []
    results: list[dict[str, Any]] = []

    def end_step() -> None:
        if said or calls:
            messages.append({"role": role, "content": [*said], "tool_calls": [*calls]})
        messages.extend(result | {"same_message": index > 0} for index, result in enumerate(results))
        for each in (said, calls, results):
            each.clear()

    for part in _parts(message):
        kind = str(part.get("type")) if isinstance(part, dict) else ""
        if not _is_tool_part(part):
            if results:
                end_step()
            if kind != "step-start" and not kind.startswith("tool-approval"):
                said.append(part)
            continue
        if kind not in _RESULTS:
            name = part.get("toolName") or kind.removeprefix("tool-")
            calls.append({"id": part["toolCallId"], "name": name, "input": part.get("input", part.get("args"))})
        if kind in _RESULTS or part.get("state") in _UI_RESULTS:
            results.append(_result(part))
    end_step()
    return messages


def _result(part: dict[str, Any]) -> dict[str, Any]:
    """Version 4 has a bare `result`. From version 5 it is `output`, which a model's message wraps to give its kind."""
    value: Any = next(
        (part[key] for key in ("output", "result", "error", "errorText") if part.get(key) is not None), None
    )
    failed = part.get("isError") is True or part["type"] == "tool-error" or part.get("state") in _UI_RESULTS[1:]
    kind = value.get("type") if part["type"] == "tool-result" and "output" in part and isinstance(value, dict) else None
    if kind == "execution-denied":
        value, failed = value.get("reason") or kind, True
    elif kind in _OUTPUT_KINDS and "value" in value:
        value, failed = value["value"], kind.startswith("error")
    content = list(map(_block, value)) if kind == "content" and isinstance(value, list) else as_text(value) or ""
    return {"role": "tool", "content": content, "tool_call_id": part["toolCallId"], "is_error": failed}


def _block(part: Any) -> Any:
    is_picture = isinstance(part, dict) and str(part.get("mediaType")).startswith("image/")
    return {**part, "type": "image", "media_type": part["mediaType"]} if is_picture else part


def _is_tool_part(part: Any) -> bool:
    if not (isinstance(part, dict) and "toolCallId" in part):
        return False
    kind = str(part.get("type"))
    return kind in ("tool-call", *_RESULTS) or ("state" in part and kind.startswith(("tool-", "dynamic-tool")))


def _parts(message: Any) -> list[Any]:
    parts = message.get("content") or message.get("parts") if isinstance(message, dict) and "role" in message else None
    return parts if isinstance(parts, list) else []
