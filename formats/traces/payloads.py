"""A span's input and output, in whatever shape a framework logged them, into turns and replies."""

from typing import Any

from llm_triage.core.chat import as_turns, content_text, is_message
from llm_triage.core.thinking import paragraphs
from llm_triage.core.turns import INSTRUCTION_ROLES, Turn
from llm_triage.core.values import as_text, structure
from llm_triage.formats.layouts import gemini, responses
from llm_triage.formats.layouts.conversation import with_system
from llm_triage.formats.layouts.layout import split_unnamed
from llm_triage.formats.lookup import dig, given, listed, mapping_at, objects_at
from llm_triage.formats.names import field_of
from llm_triage.formats.rows import Columns

_LANGCHAIN_ROLES = {"human": "user", "ai": "assistant", "system": "system", "tool": "tool", "function": "tool"}
_ROLE_WORDS = (*_LANGCHAIN_ROLES, "user", "assistant", "developer")
_ITEM_TYPES = ("function_call", "function_call_output", "custom_tool_call", "custom_tool_call_output", "reasoning")
_INPUT_KEYS = ("messages", "input", "inputs", "prompt", "prompts", "contents")
_OUTPUT_KEYS = ("messages", "message", "output", "outputs", "result", "content", "text")


def messages_in(value: Any) -> list[Columns]:
    """The messages that a value is, in shapes that `as_turns` reads. Nothing if it is anything else."""
    if isinstance(value, list) and len(value) == 1 and isinstance(dig(value, 0, 0), dict | list):
        value = value[0]  # LangChain logs a batch of one conversation.
    found = [message for item in listed(value) for message in _messages(item)]
    is_chat = any(is_message(message) or message.get("type") in _ITEM_TYPES for message in found)
    return found if is_chat else []


def _messages(item: Any) -> list[Columns]:
    if isinstance(item, list) and len(item) == 2 and item[0] in _ROLE_WORDS:
        return [{"role": item[0], "content": item[1]}]
    if not isinstance(item, dict):
        return []
    if "role" in item and isinstance(item.get("parts"), list):
        return _from_parts(item)
    fields = mapping_at(item, "kwargs") or mapping_at(item, "data") or item
    kind = str(fields.get("type") or dig(item, "id", -1) or item.get("type")).lower()
    role = _LANGCHAIN_ROLES.get(kind.removesuffix("chunk").removesuffix("message")) or fields.get("role")
    if not role:
        return [item] if isinstance(item.get("type"), str) and "content" not in item else []
    extra = mapping_at(fields, "additional_kwargs")
    content, blocks = fields.get("content"), objects_at(fields, "content")
    calls = objects_at(fields, "tool_calls") + objects_at(fields, "invalid_tool_calls")
    calls = calls or objects_at(extra, "tool_calls") or [each for each in blocks if each.get("type") == "tool_call"]
    if calls and blocks:  # LangChain lists a call both among the blocks and beside them.
        content = [each for each in blocks if each.get("type") not in ("tool_use", "tool_call", "function_call")]
    return [extra | fields | {"role": role, "content": content, "tool_calls": calls}]


def _from_parts(message: Columns) -> list[Columns]:
    """A message of OpenTelemetry's GenAI conventions, or Gemini's. Each tool result is a message of its own."""
    parts = objects_at(message, "parts")
    if not any("type" in part for part in parts):
        return list(gemini.as_chat_request({"contents": [message]})["messages"])
    results, calls, blocks = [], [], []
    for part in parts:
        match part.get("type"):
            case "tool_call_response":
                result = as_text(part.get("response", part.get("result")))
                results.append({"role": "tool", "content": result, "tool_call_id": part.get("id")})
            case "tool_call":
                calls.append(part)
            case "blob" | "uri" | "file" if part.get("modality") == "image":
                blocks.append(part | given(type="image", data=part.get("content"), url=part.get("uri")))
            case "text" | "reasoning" | "thinking":
                blocks.append({"type": part["type"], "text": part.get("content", part.get("text")) or ""})
            case kind:
                blocks.append({"type": kind})
    said = {"role": message["role"], "content": blocks, "tool_calls": calls}
    said |= given(finish_reason=message.get("finish_reason"))
    if results and not (blocks or calls):
        return results
    return [said, *results] if calls else [*results, said]


def request_turns(value: Any) -> tuple[Turn, ...]:
    """The input of a model, or of a whole application."""
    body = structure(value)
    if messages := messages_in(body):
        return as_turns(messages)
    if isinstance(body, list) and len(body) == 1:
        return request_turns(body[0])
    if not isinstance(body, dict):
        return (Turn("user", content_text(value)),) if value else ()
    if body.get("contents"):
        body = gemini.as_chat_request(body)
    if body.keys() <= {"args", "kwargs"}:
        return request_turns(body.get("kwargs") or body.get("args"))
    key = _key_of(body, _INPUT_KEYS, "prompt") or (next(iter(body)) if len(body) == 1 else None)
    turns = request_turns(body[key]) if key else (Turn("user", content_text(value)),)
    has_own = any(turn.role in INSTRUCTION_ROLES for turn in turns)
    return with_system(body.get("system") or body.get("instructions"), turns) if key and not has_own else turns


def request_settings(value: Any) -> Columns:
    """The model, temperature, tools and output format that a request or its parameters name."""
    body = structure(value)
    if not isinstance(body, dict):
        return {}
    if body.get("contents"):
        body = gemini.as_chat_request(body)
    model = body.get("model") or body.get("model_name")
    return responses.settings(body) | given(model_version=model if isinstance(model, str) else None)


def replies(value: Any) -> list[Columns]:
    """The columns of each choice in a model's output. Text that is JSON stays the text that the model wrote."""
    body = structure(value)
    if responses.is_response(body):
        return responses.outputs(body)
    if isinstance(generations := dig(body, "generations"), list):
        choices = objects_at(generations, 0) or objects_at(generations)
        return responses.as_choices([_generation_fields(choice) for choice in choices])
    if dig(body, 0, "message", "role"):
        return responses.outputs({"choices": body})
    if (messages := messages_in(body)) and are_choices(messages):
        return responses.as_choices([_message_fields(message) for message in messages])
    if said := _last_reply(as_turns(messages)):
        return [_message_fields(messages[-1]) | responses.reply_fields(said)]
    key = _key_of(body, _OUTPUT_KEYS, "generation") if isinstance(body, dict) else None
    if key and (messages_in(body[key]) or responses.is_response(body[key]) or _is_wrapper(value, key)):
        return replies(body[key])
    return (
        [] if value in (None, {}, []) or (messages and not isinstance(value, str)) else [{"generation": as_text(value)}]
    )


def is_model_response(value: Any) -> bool:
    """Whether it is an API's response with something in it, or LangChain's."""
    body = structure(value)
    return (responses.is_response(body) and body.get("choices") != []) or dig(body, "generations", 0) is not None


def _is_wrapper(value: Any, key: str) -> bool:
    """LangSmith puts a function's return value under `output`. Others use `text` or `content`."""
    return isinstance(value, dict) and len(value) == 1 and key in ("output", "outputs", "text", "content")


def are_choices(messages: list[Any]) -> bool:
    """Several messages, all the assistant's. The Responses API's have a `type`, and are parts of one reply."""
    return len(messages) > 1 and all(dig(each, "role") == "assistant" and "type" not in each for each in messages)


def _message_fields(message: Columns) -> Columns:
    about = message | mapping_at(message, "response_metadata")
    return responses.message_fields(message, about.get("finish_reason") or about.get("stop_reason"))


def _generation_fields(generation: Columns) -> Columns:
    message = dig(messages_in(generation.get("message")), 0) or {"content": generation.get("text")}
    return _message_fields(message | given(finish_reason=dig(generation, "generation_info", "finish_reason")))


def reply_start(turns: tuple[Turn, ...]) -> int:
    """Where the assistant's turns at the end begin."""
    return max((index + 1 for index, turn in enumerate(turns) if turn.role != "assistant"), default=0)


def _last_reply(turns: tuple[Turn, ...]) -> Turn | None:
    """The assistant's turns at the end, as one."""
    said = turns[reply_start(turns) :]
    if not said:
        return None
    calls = tuple(call for turn in said for call in turn.tool_calls)
    text = paragraphs(*(turn.content for turn in said)) or ""
    return Turn("assistant", text, calls, thinking=paragraphs(*(turn.thinking for turn in said)))


def reply_turn(reply: Columns) -> Turn:
    thinking = split_unnamed(reply)[1].get("thinking")
    return Turn("assistant", content_text(reply.get("generation")), reply.get("tool_calls", ()), thinking=thinking)


def answer_in(value: Any) -> Any:
    """What an application answered, out of the object that it returned."""
    body = structure(value)
    if not isinstance(body, dict) or responses.is_response(body) or messages_in(body):
        return value
    key = _key_of(body, (), "generation") or _key_of(body, _OUTPUT_KEYS, "generation")
    return answer_in(body[key]) if key else value


def tool_result(value: Any) -> Turn:
    body = structure(value)
    if isinstance(body, dict) and body.keys() == {"output"}:
        return tool_result(body["output"])
    turns = as_turns(messages_in(body)) if isinstance(body, dict) else ()
    return turns[0] if turns and turns[0].role == "tool" else Turn("tool", content_text(value))


def passages(value: Any) -> list[str]:
    """The texts that a retriever found."""
    body = structure(value)
    if isinstance(body, list):
        return [text for each in body for text in ([each] if isinstance(each, str) else passages(each))]
    if not isinstance(body, dict):
        return []
    text = body.get("page_content") or body.get("content") or body.get("text")
    inner = body.get("documents") or body.get("document") or body.get("output") or body.get("kwargs")
    return [text] if isinstance(text, str) else passages(inner)


def _key_of(body: Columns, usual: tuple[str, ...], field: str) -> str | None:
    named = (key for key in body if field_of(key) == field)
    return next((key for key in (*usual, *named) if body.get(key) not in (None, [], {})), None)
