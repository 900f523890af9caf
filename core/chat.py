"""Chat messages and tools, in the shapes of OpenAI, Anthropic, ShareGPT, Inspect and Vercel, into turns."""

from typing import Any

from msgspec.structs import replace

from llm_triage.core import gemini_parts, vercel_parts
from llm_triage.core.errors import InputError
from llm_triage.core.images import BLOCK_TYPES, as_image
from llm_triage.core.message import Message
from llm_triage.core.thinking import paragraphs
from llm_triage.core.turns import Image, Tool, ToolCall, Turn, joined
from llm_triage.core.values import as_text, plain, quoted, structure

_ROLES = {"human": "user", "observation": "tool"}
_ROLES |= dict.fromkeys(("gpt", "chatgpt", "bard", "bing", "ai", "bot", "model", "agent"), "assistant")
_CALLS = ("tool_use", "function_call", "custom_tool_call", "tool-call")
# The Responses API's own tools that the caller runs, and the key that holds a call's arguments.
_BUILT_IN_CALLS = {
    "shell_call": "action",
    "local_shell_call": "action",
    "computer_call": "action",
    "apply_patch_call": "operation",
}
_RESULTS = ("tool_result", "function_call_output", "custom_tool_call_output")
_RESULT_ITEMS = (*_RESULTS, *(f"{call}_output" for call in _BUILT_IN_CALLS))
_THOUGHTS = ("thinking", "redacted_thinking", "reasoning")
_THOUGHT_KEYS = ("thinking", "reasoning_content", "reasoning")


def is_conversation(value: Any) -> bool:
    return isinstance(value, list) and any(map(is_message, value))


def is_message(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    if "role" in value:
        return "content" in value or "tool_calls" in value or "parts" in value
    return ("from" in value and "value" in value) or (value.get("type") in ("human", "ai") and "content" in value)


def as_turns(value: Any) -> tuple[Turn, ...]:
    """A list of messages in any known shape, in order. Text that holds no messages is a system message."""
    if isinstance(value, tuple) and all(isinstance(turn, Turn) for turn in value):
        return value
    value = structure(plain(value))
    if isinstance(value, str):
        return (Turn("system", value),) if value else ()
    turns: list[Turn] = []
    thoughts: list[str | None] = []  # The Responses API lists reasoning before the turn that it led to.
    for message in _listed(value):
        if isinstance(message, list) and len(message) == 2:  # Alpaca's history is pairs of question and answer.
            turns += [Turn("user", content_text(message[0])), Turn("assistant", content_text(message[1]))]
        elif gemini_parts.has_more_than_text(message):
            turns += as_turns(gemini_parts.messages_of(message))
        elif vercel_parts.has_tool_parts(message):
            turns += as_turns(vercel_parts.messages_of(message))
        elif (turn := as_turn(message)) is None:
            thoughts.append(thinking_in([message]))
        elif thoughts and turn.role == "assistant":
            turns.append(replace(turn, thinking=paragraphs(*thoughts, turn.thinking)))
            thoughts = []
        else:
            turns += _results_apart(message) or [turn]
    return tuple(turns)


def as_turn(message: Any) -> Turn | None:
    """None for an item that is no turn, such as the model's reasoning."""
    if not isinstance(message, dict):
        raise InputError(Message("value.not_message", value=quoted(message)))
    if "role" not in message and "from" not in message:
        return _item_turn(message)
    role = (as_text(message.get("role") or message.get("from")) or "user").lower()
    content = next((message[key] for key in ("content", "value", "parts") if message.get(key) is not None), None)
    if role == "function_call":  # ShareGPT writes a call as a turn of its own.
        named = isinstance(structure(content), dict | list)
        return Turn("assistant", "", as_tool_calls(content)) if named else Turn("assistant", content_text(content))
    blocks = _blocks(content)
    calls = as_tool_calls(message.get("tool_calls") or message.get("function_call"))
    calls += as_tool_calls([block for block in blocks if block.get("type") in _CALLS])
    role = _ROLES.get(role, role)
    thought = next((message[key] for key in _THOUGHT_KEYS if isinstance(message.get(key), str)), None)
    return Turn(
        role,
        content_text(content) or as_text(message.get("refusal") or "") or "",
        calls,
        as_text(message.get("tool_call_id")) or None,
        thought or thinking_in(blocks),
        _images(blocks) + _attached_images(message.get("images")),
        role == "tool" and bool(message.get("is_error") or message.get("error") or message.get("status") == "error"),
        message.get("same_message") is True,
    )


def _results_apart(message: dict[str, Any]) -> list[Turn]:
    """Anthropic sends tool results as blocks of a user's message. Each is a turn, and so is any text beside them."""
    blocks = _blocks(message.get("content"))
    results = [_result_turn(block) for block in blocks if block.get("type") in _RESULTS]
    if not results:
        return []
    turns = [replace(turn, same_message=index > 0) for index, turn in enumerate(results)]
    said = [block for block in blocks if block.get("type") not in _RESULTS]
    rest = as_turn({**message, "content": said}) if said else None
    if rest and rest.role == "assistant":  # Then the calls are in this message too.
        return [rest, *turns]
    return [*turns, rest] if rest else turns


def _result_turn(result: dict[str, Any]) -> Turn:
    content = result.get("content", result.get("output"))
    if isinstance(content, dict) and content.get("type") in BLOCK_TYPES:
        content = [content]
    return Turn(
        "tool",
        content_text(content),
        tool_call_id=as_text(result.get("tool_use_id") or result.get("call_id")),
        images=_images(_blocks(content)),
        is_error=result.get("is_error") is True or result.get("status") == "failed",
    )


def _item_turn(item: dict[str, Any]) -> Turn | None:
    """The Responses API lists calls and their results beside the messages."""
    kind = item.get("type")
    if kind in _CALLS:
        return Turn("assistant", "", as_tool_calls(item))
    if isinstance(kind, str) and kind in _BUILT_IN_CALLS:
        arguments = item.get(_BUILT_IN_CALLS[kind]) or {"actions": item.get("actions")}
        return Turn(
            "assistant", "", as_tool_calls({**item, "name": kind.removesuffix("_call"), "arguments": arguments})
        )
    if kind in _RESULT_ITEMS:
        return _result_turn(item)
    if kind in ("human", "ai", "system", "tool") and "content" in item:  # LangChain and Ragas.
        return as_turn({**item, "role": kind})
    if (isinstance(kind, str) and "content" not in item) or kind in _THOUGHTS:
        return None
    raise InputError(Message("value.not_message", value=quoted(item)))


def thinking_in(blocks: list[dict[str, Any]]) -> str | None:
    """The readable reasoning in these blocks or items. Encrypted reasoning is left out."""
    texts = []
    for block in blocks:
        if block.get("type") in _THOUGHTS:
            keys = ("summary",) if block.get("redacted") else ("thinking", "reasoning", "text", "content", "summary")
            texts.append(content_text(next(filter(None, map(block.get, keys)), None)))
    return paragraphs(*texts)


def _blocks(content: Any) -> list[dict[str, Any]]:
    return [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []


def _images(blocks: list[dict[str, Any]]) -> tuple[Image, ...]:
    return tuple(filter(None, (as_image(block) for block in blocks if block.get("type") in BLOCK_TYPES)))


def _attached_images(images: Any) -> tuple[Image, ...]:
    return tuple(filter(None, map(as_image, images))) if isinstance(images, list) else ()


def content_text(content: Any) -> str:
    """The text of a message. A block that is not text, such as an image, leaves its type in brackets."""
    if isinstance(content, list) and all(isinstance(block, str) or _is_block(block) for block in content):
        return joined(map(_block_text, content))
    return as_text(content) or ""


def _is_block(block: Any) -> bool:
    return isinstance(block, dict) and ("type" in block or "text" in block)


def _block_text(block: str | dict[str, Any]) -> str:
    if isinstance(block, str):
        return block
    kind = str(block.get("type"))
    if kind in _THOUGHTS or kind in _CALLS or kind.endswith(("_tool_use", "_tool_result")):
        return ""
    if kind in _RESULTS:
        return content_text(block.get("content"))
    text = block.get("text") if block.get("text") is not None else block.get("refusal")
    return f"[{kind}]" if text is None else as_text(text) or ""


def as_tool_calls(value: Any) -> tuple[ToolCall, ...]:
    calls = []
    for item in _listed(structure(plain(value))):
        call = _function(item)
        outer = item if isinstance(item, dict) else call
        given = (call[key] for key in ("arguments", "input", "args", "input_parameters") if call.get(key) is not None)
        id_ = as_text(outer.get("call_id") or outer.get("id") or outer.get("toolCallId")) or None
        free_text = outer.get("type") in ("custom", "custom_tool_call") or outer.get("free_text") is True
        calls.append(ToolCall(call["name"], as_text(next(given, {})) or "", id_, free_text))
    return tuple(calls)


def as_tools(value: Any) -> tuple[Tool, ...]:
    tools: list[Tool] = []
    for tool in map(_function, _listed(structure(plain(value)))):
        if tool.get("type") == "namespace":  # A call names the tool inside it.
            tools += as_tools(tool.get("tools"))
            continue
        parameters = structure(tool.get("parameters", tool.get("input_schema")))
        tools.append(Tool(tool["name"], parameters, as_text(tool.get("description")) or None))
    return tuple(tools)


def _function(item: Any) -> dict[str, Any]:
    """A tool or a call with its name at the top, wherever its API put it."""
    if isinstance(item, str):
        return {"name": item}
    if isinstance(item, dict):
        inner = item.get("function") or item.get("custom")
        found = inner if isinstance(inner, dict) else item
        name = found.get("name", inner or found.get("toolName") or found.get("type"))
        if isinstance(name, str):
            return {**found, "name": name}
    raise InputError(Message("value.not_tool", value=quoted(item)))


def _listed(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    if isinstance(value, str) and value:
        raise InputError(Message("value.not_list", value=quoted(value)))
    return [value] if value else []
