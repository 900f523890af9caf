"""A record's input, put again to its own model or to a base model."""

from typing import Any

from llm_triage.core.record import Record, is_mid_task
from llm_triage.core.values import structure
from llm_triage.workflows.endpoints.client import Call
from llm_triage.workflows.endpoints.replies import Reply

# A base model goes on to invent the next question.
STOPS = ("\nQuestion:", "\nContext:")
_SPEAKERS = {"user": "Question: ", "assistant": "Answer: "}


def can_replay(record: Record) -> bool:
    """A probe sends only text: no pictures, and no earlier tool calls or results."""
    return bool(record.prompt) and not any(is_mid_task(turn) or turn.images for turn in record.conversation)


def response_format(record: Record) -> dict[str, Any] | None:
    """The record's own `response_format`, or else the one that asks for its schema or for JSON."""
    if isinstance(given := structure(record.metadata.get("response_format")), dict) and "type" in given:
        return given
    wanted = (record.expected_format or "").lower()
    if isinstance(record.expected_schema, dict) and wanted in ("", "json"):
        return {"type": "json_schema", "json_schema": {"name": "response", "schema": record.expected_schema}}
    return {"type": "json_object"} if wanted == "json" else None


def greedy_call(record: Record, with_format: bool = True) -> Call:
    messages = [{"role": turn.role, "content": turn.content} for turn in record.conversation]
    body: dict[str, Any] = {"messages": messages, "temperature": 0}
    if record.tools:
        body["tools"] = [tool.to_function() for tool in record.tools]
    if with_format and (shape := response_format(record)):
        body["response_format"] = shape
    return Call(body, optional=("temperature",))


def base_call(record: Record, examples: str) -> Call:
    """A text for the base model to continue, after any worked examples."""
    lines = [f"{examples.strip()}\n"] if examples.strip() else []
    said, position = [_SPEAKERS.get(turn.role, "") + turn.content for turn in record.history], record.prompt_position()
    lines += said[:position]
    if record.context_is_apart:
        lines.append(f"Context: {record.context}")
    lines += [f"Question: {record.prompt}", *said[position:], "Answer:"]
    return Call({"prompt": "\n".join(lines), "temperature": 0, "stop": STOPS}, optional=("stop", "temperature"))


def base_answer(reply: Reply) -> Reply:
    """Some servers send the stop string back, and some run past it."""
    end = min((reply.text.index(stop) for stop in STOPS if stop in reply.text), default=None)
    return reply._replace(text=reply.text[:end].strip(), finish_reason=reply.finish_reason if end is None else "stop")
