"""Detects a mode by a text or a regular expression in the reply."""

from llm_triage.classifier.rule import GaveUpError
from llm_triage.classifier.rules.formatting.patterns import BrokenPatternError, compile_pattern, matches
from llm_triage.classifier.text import without_thinking
from llm_triage.core.errors import InputError
from llm_triage.core.folding import folded
from llm_triage.core.message import message_of
from llm_triage.core.record import Record


def reply_text(record: Record) -> str:
    """The output without its thinking, and then its tool calls."""
    calls = (f"{call.name}({call.arguments})" for call in record.tool_calls)
    return "\n".join([without_thinking(record.generation), *calls])


def has_text(text: str, record: Record) -> bool:
    """Case, character width, spacing and the style of an apostrophe may differ."""
    return _folded(text) in _folded(reply_text(record))


def has_pattern(pattern: str, record: Record) -> bool | None:
    """None if the search ran out of time."""
    try:
        return matches(pattern, reply_text(record)) is not None
    except GaveUpError:
        return None


def require_valid(pattern: str) -> None:
    try:
        compile_pattern(pattern)
    except (BrokenPatternError, GaveUpError) as error:
        raise InputError(message_of(error)) from None


def _folded(text: str) -> str:
    return folded(text).replace("’", "'")
