"""What a record says of itself: its API error and its flags."""

from collections.abc import Iterator

from llm_triage.classifier.rule import Rule
from llm_triage.classifier.rules.provider_errors import error_in_output, filter_report
from llm_triage.classifier.text import excerpt
from llm_triage.core.message import Message
from llm_triage.core.prelabel import Finding
from llm_triage.core.record import Record
from llm_triage.core.taxonomy import Category

_FAILED_FINISHES = frozenset({"error", "failed", "timeout"})


def api_error(record: Record) -> Iterator[Finding]:
    """The call failed. A content filter's error is a refusal instead."""
    if record.error:
        reason = Message("finding.given.api_error", error_quote=excerpt(record.error, 200))
    elif record.finish_word in _FAILED_FINISHES:
        reason = Message("finding.given.failed_finish", finish_reason_quote=record.finish_reason)
    elif error := error_in_output(record):
        reason = Message("finding.given.error_as_output", error_quote=excerpt(error, 200))
    else:
        return
    if not filter_report(record):
        yield Finding(Category.UNDETERMINED, reason, confidence=1.0)


def conflict_flag(record: Record) -> Iterator[Finding]:
    if record.conflict_flag and record.context:
        yield Finding(Category.INTRINSIC, Message("finding.given.conflict_flag"), confidence=0.98)


def unverifiable_flag(record: Record) -> Iterator[Finding]:
    if record.unverifiable_flag:
        yield Finding(Category.EXTRINSIC, Message("finding.given.unverifiable_flag"), confidence=0.98)


RULES: tuple[Rule, ...] = (api_error, conflict_flag, unverifiable_flag)
NAMES = frozenset(rule.__name__ for rule in RULES)
