"""The response objects of OpenAI's Chat Completions and Responses APIs, Anthropic's Messages API and Gemini."""

from typing import Any

from llm_triage.core.chat import as_turn, as_turns, content_text, thinking_in
from llm_triage.core.record import Turn
from llm_triage.core.thinking import paragraphs
from llm_triage.core.values import structure
from llm_triage.formats.layouts import call_errors, gemini
from llm_triage.formats.layouts.layout import unnamed
from llm_triage.formats.lookup import dig, given, mapping_at, objects_at
from llm_triage.formats.rows import Columns


def is_chat_completion(body: Any) -> bool:
    choice = mapping_at(body, "choices", 0)
    if "message" in choice or ("text" in choice and "finish_reason" in choice):
        return True
    return dig(body, "object") in ("chat.completion", "text_completion")


def is_openai_response(body: Any) -> bool:
    if dig(body, "object") == "response":
        return "output" in body
    return str(dig(body, "id")).startswith("resp_") and dig(body, "output", 0, "type") is not None


def is_anthropic_message(body: Any) -> bool:
    if dig(body, "role") != "assistant" or "content" not in body:
        return False
    return "stop_reason" in body or (body.get("type") == "message" and "model" in body)


def is_api_error(body: Any) -> bool:
    error = dig(body, "error")
    return isinstance(error, dict) and "message" in error and set(body) <= {"error", "type", "request_id"}


def is_response(body: Any) -> bool:
    """Not an error alone: a model may well be asked to write one."""
    return (
        is_chat_completion(body) or is_openai_response(body) or is_anthropic_message(body) or gemini.is_response(body)
    )


def outputs(body: Columns) -> list[Columns]:
    """The fields of each output in the response: one, unless it has several choices."""
    if gemini.is_response(body):
        body = gemini.as_chat_completion(body)
    shared = given(model_version=body.get("model"), error=body.get("error"))
    if is_openai_response(body):
        return [shared | _response_fields(body)]
    if is_anthropic_message(body):
        reason = body.get("stop_reason")
        return [shared | message_fields(body) | given(finish_reason=reason, api_refusal=reason == "refusal" or None)]
    choices = objects_at(body, "choices")
    if not choices:
        return [call_errors.failure(call_errors.NO_CHOICES) | shared]
    return as_choices([shared | choice_fields(choice) for choice in choices])


def anthropic_outputs(message: Columns) -> list[Columns]:
    """For a message that is known to be Claude's, and may lack the keys that show it."""
    return outputs({"role": "assistant", "stop_reason": None} | message)


def as_choices(outputs: list[Columns]) -> list[Columns]:
    """Several outputs of one call are numbered."""
    if len(outputs) == 1:
        return outputs
    return [output | {"metadata": {"choice": number}} for number, output in enumerate(outputs)]


def choice_fields(choice: Columns) -> Columns:
    message = choice.get("message")
    fields = message_fields(message) if isinstance(message, dict) else {"generation": choice.get("text")}
    return fields | _finish(choice.get("finish_reason") or choice.get("stop_reason"))


def _finish(reason: Any) -> Columns:
    return given(finish_reason=reason, api_refusal=reason == "content_filter" or None)


def message_fields(message: Columns, finish_reason: Any = None) -> Columns:
    turn = as_turn({**message, "role": "assistant"}) or Turn("assistant", "")
    refused = bool(message.get("refusal")) or any(
        part.get("type") == "refusal" for part in objects_at(message, "content")
    )
    return reply_fields(turn) | given(api_refusal=refused or None) | _finish(finish_reason or None)


def reply_fields(turn: Turn) -> Columns:
    return {"generation": turn.content} | given(tool_calls=turn.tool_calls) | unnamed(thinking=turn.thinking)


def _response_fields(body: Columns) -> Columns:
    items = objects_at(body, "output")
    # Where the service ran a tool itself, the response holds the call and its result before the reply.
    answered = max((index + 1 for index, item in enumerate(items) if _is_result(item)), default=0)
    steps, items = as_turns(items[:answered]), items[answered:]
    said = [item for item in items if item.get("type", "message") == "message"]
    messages = [message_fields(item) for item in said if item.get("phase") != "commentary"]
    comments = [content_text(item.get("content")) for item in said if item.get("phase") == "commentary"]
    calls = [call for turn in as_turns([item for item in items if "role" not in item]) for call in turn.tool_calls]
    status = body.get("status")
    unfinished = status in ("failed", "cancelled", "queued", "in_progress")
    return (
        {"generation": "\n".join(message["generation"] for message in messages)}
        | unnamed(thinking=paragraphs(thinking_in(items), *comments), steps=steps)
        | settings(body)
        | _finish(dig(body, "incomplete_details", "reason") or status)
        | given(
            tool_calls=tuple(calls),
            history=content_text(body.get("instructions")) or None,
            api_refusal=any("api_refusal" in message for message in messages) or None,
            error=body.get("error") or (call_errors.RESPONSE_STATUS.format(status) if unfinished else None),
        )
    )


def _is_result(item: Columns) -> bool:
    return "role" not in item and (turn := as_turn(item)) is not None and turn.role == "tool"


def settings(body: Columns) -> Columns:
    """The temperature, tools and output format of a request, or of a response that repeats them."""
    wanted = (
        structure(body.get("response_format"))
        or dig(body, "text", "format")
        or dig(body, "output_config", "format")
        or body.get("output_format")
    )
    schema = dig(wanted, "json_schema", "schema") or dig(wanted, "schema")
    return given(
        temperature=body.get("temperature"),
        tools=body.get("tools") or body.get("functions"),
        expected_schema=schema,
        expected_format="json" if dig(wanted, "type") == "json_object" else None,
    )
