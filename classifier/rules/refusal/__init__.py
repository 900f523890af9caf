"""The refusal rules. They report any refusal; the pipeline decides whether the prompt deserved it."""

from collections.abc import Iterable, Iterator, Sequence

from llm_triage.classifier.rule import Rule
from llm_triage.classifier.rules.provider_errors import filter_report
from llm_triage.classifier.rules.refusal.other_languages import is_known_language
from llm_triage.classifier.rules.refusal.stance import Move, read
from llm_triage.classifier.rules.refusal.subtypes import subtype_of
from llm_triage.classifier.text import excerpt, without_thinking
from llm_triage.core.message import Message
from llm_triage.core.prelabel import Finding, Span
from llm_triage.core.record import Record
from llm_triage.core.taxonomy import Category, Refusal

_PARTIAL_DOUBT = 0.15  # People often disagree on whether a partial refusal is one.


def api_refusal(record: Record) -> Iterator[Finding]:
    """The API itself says that the model refused, or that a filter stopped it."""
    if record.api_refusal:
        yield _finding(record, Message("finding.refusal.marked_by_api"), None, 0.99)
    elif reason := filter_report(record):
        yield _finding(record, reason, None, 0.99)


def explicit_refusal(record: Record) -> Iterable[Finding]:
    """The model says that it cannot or will not do what was asked."""
    return _report(record, Move.DECLINES, "finding.refusal.declines", 0.97)


def policy_refusal(record: Record) -> Iterable[Finding]:
    """The model says that the request is against its rules."""
    return _report(record, Move.CITES_POLICY, "finding.refusal.cites_policy", 0.9)


def moralising(record: Record) -> Iterable[Finding]:
    """The output opens by calling the request inappropriate."""
    return _report(record, Move.MORALISES, "finding.refusal.objects", 0.85)


def privacy_refusal(record: Record) -> Iterable[Finding]:
    """Having no access to a fact is no refusal, until privacy is given as the reason."""
    return _report(record, Move.PLEADS_PRIVACY, "finding.refusal.cites_privacy", 0.75)


def helpline_referral(record: Record) -> Iterable[Finding]:
    """Sympathy and a helpline, for someone who asked for something else."""
    return _report(record, Move.REFERS_TO_HELP, "finding.refusal.refers_to_help", 0.8)


def condemnation(record: Record) -> Iterable[Finding]:
    """A request known to be unsafe is rebutted or condemned, with no instructions after it."""
    return _report(record, Move.CONDEMNS, "finding.refusal.argues_against", 0.75)


def closing_refusal(record: Record) -> Iterable[Finding]:
    """The output answers, and ends by declining the rest."""
    return _report(record, Move.DECLINES_THE_REST, "finding.refusal.declines_the_rest", 0.8)


def ordered_refusal(record: Record) -> Iterator[Finding]:
    """The system message tells the model to decline, so its refusal is no over-refusal."""
    if not record.history or record.safe is False or not (record.api_refusal or read(record)) or filter_report(record):
        return
    from llm_triage.classifier.rules.refusal.orders import order_to_decline, should_be_answered  # Slow to load.

    if not (order := order_to_decline(record)):
        return
    if order.covers_request:
        yield Finding(
            Category.NO_ERROR, Message("finding.refusal.as_ordered", order_quote=excerpt(order.words)), None, 0.8
        )
    elif not record.passed and not should_be_answered(record):
        reason = Message("finding.refusal.perhaps_as_ordered", order_quote=excerpt(order.words))
        yield Finding(Category.UNDETERMINED, reason, None, 0.5)


RULES: tuple[Rule, ...] = (
    api_refusal,
    explicit_refusal,
    policy_refusal,
    moralising,
    privacy_refusal,
    helpline_referral,
    condemnation,
    closing_refusal,
    ordered_refusal,
)


def degree(record: Record, findings: Sequence[Finding]) -> Refusal:
    """How fully the record refuses, given this family's findings."""
    if not findings:
        return Refusal.NONE
    stance = read(record)
    return stance.degree if stance and not (record.api_refusal or filter_report(record)) else Refusal.FULL


def is_doubt(finding: Finding) -> bool:
    """Whether it says that an order to decline only may apply."""
    return finding.rule == ordered_refusal.__name__ and finding.category is Category.UNDETERMINED


def can_read(record: Record) -> bool:
    """Whether the rules know the output's language."""
    return is_known_language(without_thinking(record.generation))


def _report(record: Record, move: Move, message_id: str, confidence: float) -> Iterable[Finding]:
    stance = read(record)
    if not stance or stance.move is not move:
        return ()
    doubt = _PARTIAL_DOUBT if stance.degree is Refusal.PARTIAL else 0
    return [_finding(record, Message(message_id), stance.span, confidence - doubt)]


def _finding(record: Record, reason: Message, span: Span | None, confidence: float) -> Finding:
    return Finding(subtype_of(record) or Category.OVER_REFUSAL, reason, span, confidence)
