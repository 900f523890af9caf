"""Code fences and extra text around the data that was asked for."""

import re

from llm_triage.classifier.text import excerpt
from llm_triage.core.message import Message
from llm_triage.core.prelabel import Finding, Span
from llm_triage.core.taxonomy import Subtype

_FENCE = re.compile(r"(```|~~~)(?:[A-Za-z][\w+-]{0,15}(?=[\s{\[<]))?")


def trimmed(text: str, start: int, end: int) -> Span:
    part = text[start:end].lstrip()
    start = max(start, end - len(part))
    return start, start + len(part.rstrip())


def fenced(text: str, start: int, end: int, name: str) -> tuple[list[Finding], Span] | None:
    """A code fence reads well to a person and fails in a parser. Gives its findings and the span inside it."""
    opening = _FENCE.search(text, start, end)
    if not opening:
        return None
    close = text.find("\n" + opening[1], opening.end(), end) + 1 or text.rfind(opening[1], opening.end(), end)
    close = end if close < 0 else close
    findings = [
        Finding(Subtype.MARKDOWN_FENCE, Message("finding.format.in_code_fence", format=name), opening.span(), 0.98),
        *text_before(text, (start, opening.start()), name),
        *text_after(text, (close + len(opening[1]), end), name),
    ]
    return findings, trimmed(text, opening.end(), close)


def text_before(text: str, span: Span, name: str) -> list[Finding]:
    return _extra_text(text, span, name, "finding.format.text_before")


def text_after(text: str, span: Span, name: str) -> list[Finding]:
    return _extra_text(text, span, name, "finding.format.text_after")


def _extra_text(text: str, span: Span, name: str, message_id: str) -> list[Finding]:
    start, end = trimmed(text, *span)
    if start >= end:
        return []
    reason = Message(message_id, format=name, output_quote=excerpt(text[start:end]))
    return [Finding(Subtype.EXTRA_TEXT, reason, (start, end), 0.97)]
