"""Synthetic turns of an agent."""

import json

from llm_triage.core.record import ToolCall, Turn


def called(name, result, **arguments):
    """A call and its result, which is written as JSON unless it is text."""
    text = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)
    return [Turn("assistant", "", (ToolCall(name, json.dumps(arguments)),)), Turn("tool", text)]
