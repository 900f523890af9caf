"""The one place where labellers' assessments of a record become its pre-label."""

from collections.abc import Collection, Iterator, Sequence

from msgspec.structs import replace

from llm_triage.classifier.precedence import STRONG, Decision, Evidence, decide, qualified, strongest_first
from llm_triage.classifier.rules import given
from llm_triage.core.assessment import Signed
from llm_triage.core.message import Message
from llm_triage.core.prelabel import Finding, PreLabel, Span
from llm_triage.core.record import Record
from llm_triage.core.taxonomy import Category, Check, Refusal

CLEARED = STRONG - 0.1  # The most confidence that a cleared finding keeps.
_UNLABELLED = PreLabel(Category.UNDETERMINED)
_CHECKS = tuple(Check)
_Identity = tuple[str, str, Span | None]


def merge(record: Record, assessments: Sequence[Signed]) -> PreLabel:
    """`assessments` are in the order the labellers ran. Findings rank alike, whichever labeller made them."""
    if not assessments:
        return _UNLABELLED
    findings: list[Finding] = []
    notes: list[str] = []
    clearances: list[str] = []
    checked: set[Check] = set()
    unfinished: set[Check] = set()
    refusal, matches_reference = Refusal.NONE, False
    overruling: tuple[Finding, Decision] | None = None
    found_since: set[Category] = set()  # By the labellers after the one that overruled.
    for labeller, _, said in assessments:
        if said.clears:
            cleared = set(_cleared(findings, said.clears))
            if said.overruling is None:  # Otherwise its own finding says why.
                clearances += dict.fromkeys(_why(labeller, each) for each in said.clears if _identity(each) in cleared)
            findings = [_weakened(each) if _identity(each) in cleared else each for each in findings]
            if not holds_a_refusal(findings):
                refusal = Refusal.NONE
        findings += said.findings
        notes += said.notes
        checked.update(said.checked)
        unfinished.update(said.unfinished)
        matches_reference |= said.matches_reference
        if said.refusal is not None:
            refusal = said.refusal
        elif refusal is Refusal.NONE and holds_a_refusal(said.findings):
            refusal = Refusal.FULL
        if said.overruling is not None:
            lead = said.findings[0]
            overruling = lead, Decision(lead.category, said.overruling, lead.reason, subtype=lead.subtype)
        elif overruling:
            found_since.update(each.category for each in said.findings)

    in_order = tuple([check for check in _CHECKS if check in checked])
    given_up = [check for check in in_order if check in unfinished]
    decision = decide(record, Evidence(findings, refusal, in_order, given_up, matches_reference, bool(notes)))
    if overruling and decision.category not in found_since:
        lead, decision = overruling
        findings = [lead, *strongest_first([each for each in findings if each is not lead], decision.category)]
    else:
        findings = strongest_first(findings, decision.category)
    category, confidence, reason, settled, subtype = qualified(record, decision)
    return PreLabel(
        category,
        subtype,
        confidence,
        reason,
        refusal,
        in_order,
        tuple(findings),
        (*notes, *clearances),
        settled,
        "+".join([f"{name}-{version}" if version else name for name, version, _ in assessments]),
    )


def _identity(finding: Finding) -> _Identity:
    """The same after the rule has run again, whatever the words of its reason."""
    return finding.rule, finding.kind, finding.span


def _cleared(findings: Sequence[Finding], clears: Collection[Finding]) -> Iterator[_Identity]:
    """An API error or a person's flag is no guess, so it is never cleared."""
    asked = set(map(_identity, clears))
    return (_identity(each) for each in findings if _identity(each) in asked and each.rule not in given.NAMES)


def _why(labeller: str, cleared: Finding) -> str:
    """The judge puts its quotation in place of the finding's reason."""
    quotes = isinstance(cleared.reason, Message) and cleared.reason.id == "label.judge.cleared"
    return cleared.reason if quotes else Message("label.cleared", labeller=labeller, rule=cleared.rule)


def _weakened(finding: Finding) -> Finding:
    return replace(finding, confidence=min(finding.confidence, CLEARED))


def holds_a_refusal(findings: Sequence[Finding]) -> bool:
    return any(each.category is Category.OVER_REFUSAL and each.confidence >= STRONG for each in findings)
