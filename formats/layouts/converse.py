"""Messages of Amazon Bedrock's Converse API, rewritten with Anthropic's blocks."""

from typing import Any

from llm_triage.formats.lookup import dig, given, mapping_at, objects_at
from llm_triage.formats.rows import Columns

_OWN_BLOCKS = ({"toolUse"}, {"toolResult"}, {"reasoningContent"}, {"image"})


def has_own_blocks(message: Any) -> bool:
    """Whether it holds a block that only Converse writes. Its text blocks need no rewriting."""
    return any(
        block.keys() in _OWN_BLOCKS and all(isinstance(value, dict) for value in block.values())
        for block in objects_at(message, "content")
    )


def as_message(message: Columns) -> Columns:
    return message | given(content=as_blocks(message.get("content")))


def as_blocks(content: Any) -> list[Columns]:
    return [_block(block) for block in objects_at(content) if block and "cachePoint" not in block]


def _block(block: Columns) -> Columns:
    """Converse names a block's kind by its only key. This is the same block as Anthropic writes it."""
    if "type" in block or "text" in block:
        return block
    if call := mapping_at(block, "toolUse"):
        return {"type": "tool_use", "id": call.get("toolUseId")} | call
    if result := mapping_at(block, "toolResult"):
        return {
            "type": "tool_result",
            "tool_use_id": result.get("toolUseId"),
            "content": as_blocks(result.get("content")),
            "is_error": result.get("status") == "error",
        }
    if source := mapping_at(block, "image", "source"):
        return {"type": "image", "source": source.get("bytes") or dig(source, "s3Location", "uri")}
    if "reasoningContent" in block:
        return {"type": "thinking", "thinking": dig(block, "reasoningContent", "reasoningText", "text")}
    return {"text": block["json"]} if "json" in block else {"type": next(iter(block))}
