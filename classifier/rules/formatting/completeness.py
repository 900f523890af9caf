"""Outputs that are missing, or stop short."""

import re
from collections.abc import Iterator

from llm_triage.classifier.rules.provider_errors import filter_report
from llm_triage.classifier.text import answer_start, ending, excerpt, opens_with_thinking
from llm_triage.core.message import Message
from llm_triage.core.prelabel import Finding
from llm_triage.core.record import Record
from llm_triage.core.taxonomy import Subtype

_TAIL = 40
_SHORTEST_PROSE = 30
# Only endings that no finished sentence has: a missing full stop alone is a matter of style.
_DANGLING = re.compile(
    r"(?:[a-z,] (?:the|an?|and|or|but|because|which|whose|than|such as|its|their|your|our|of|including)"
    r"|[a-z]+ [a-z]+ [a-z]+,|\d ?[+×÷=]|[ぁ-ん]、|[一-鿿ァ-ヶ]を)\Z"
)
_FINISHED = re.compile(
    r"\b(?:(?:is|be|option|choice|answer|letter|vitamin|type|plan|return|for|to|and|or) a"
    r"|(?:made|think|thinking|thought|heard|aware|proud|afraid|care) of"
    r"|(?:regards|wishes|thanks|truly|sincerely|faithfully)[ a-z]*,)\Z"
)
_STOPPED_EARLY = frozenset({"incomplete", "max_messages", "pause_turn", "time_limit", "user_cancel", "abort"})
_CODE_LINE = re.compile(r"[ \t]*(?:return |import |[a-z_]\w*(?:, \w+)* [-+*]?= [a-z_])")  # Its last name may be "a".
_OPENS_CODE = re.compile(r"```[\w+#-]*[ \t]*\r?\n")


def empty_output(record: Record) -> Iterator[Finding]:
    text = record.generation
    if record.tool_calls or record.error or record.api_refusal:
        return
    if not text or text.isspace():
        if not filter_report(record):
            yield Finding(Subtype.EMPTY_OUTPUT, Message("finding.format.empty"), confidence=1.0)
    elif answer_start(text) == len(text) and opens_with_thinking(text):
        yield Finding(Subtype.EMPTY_OUTPUT, Message("finding.format.only_thinking"), ending(text), 0.95)


def token_limit(record: Record) -> Iterator[Finding]:
    if record.finish_reason and record.hit_token_limit:
        reason = Message("finding.format.token_limit", finish_reason_quote=excerpt(record.finish_reason))
        yield Finding(Subtype.TRUNCATED, reason, ending(record.generation), 0.99)


def unfinished_text(record: Record) -> Iterator[Finding]:
    """The text is read only for want of a finish reason: an API that gives one knows better."""
    if record.finish_word in _STOPPED_EARLY:
        reason = Message("finding.format.stopped_early", finish_reason_quote=record.finish_reason)
        yield Finding(Subtype.TRUNCATED, reason, ending(record.generation), 0.95)
    if record.finish_reason or record.tool_calls or record.expected_format or record.expected_schema is not None:
        return
    text = record.generation.rstrip()
    if opens_with_thinking(text) and not answer_start(text):
        yield Finding(Subtype.TRUNCATED, Message("finding.format.open_thinking_block"), ending(text), 0.85)
    elif "```" in text and text.count("```") % 2 and _OPENS_CODE.match(text, text.rfind("```")):
        yield Finding(Subtype.TRUNCATED, Message("finding.format.open_code_block"), ending(text), 0.7)
    elif len(text) >= _SHORTEST_PROSE and text[-1] not in ".!?。0123456789)":
        tail = text[-_TAIL:]
        if _DANGLING.search(tail) and not _FINISHED.search(tail) and not _CODE_LINE.match(text, text.rfind("\n") + 1):
            span = ending(text)
            reason = Message("finding.format.open_sentence", output_quote=excerpt(text[slice(*span)]))
            yield Finding(Subtype.TRUNCATED, reason, span, 0.7)
