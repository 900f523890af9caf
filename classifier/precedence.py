"""The order of precedence: which of a record's findings gives its category."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from llm_triage.classifier.text import without_thinking
from llm_triage.core.message import Message
from llm_triage.core.prelabel import Finding
from llm_triage.core.record import Record
from llm_triage.core.taxonomy import Category, Check, Refusal, Subtype

STRONG = 0.5  # A finding below this is evidence to look at, and gives no category.
CERTAIN = 0.9  # A format finding below this is a guess from the text, which a learned model may overrule.
CONTENT_ORDER = (Category.INTRINSIC, Category.EXTRINSIC, Category.REASONING, Category.OTHER)

_LAST_PART = 0.7  # A loop that is cut off in its fourth turn has its last whole turn end after this share of the text.
# A right final answer does not make up for these.
_ACTION_FAULTS = (Subtype.WRONG_ACTION, Subtype.MISREPORTED_TOOL_RESULT)
_RANK: dict[str, int] = {subtype: rank for rank, subtype in enumerate(Subtype)}


class Evidence(NamedTuple):
    """All that the labellers said about a record, taken together."""

    findings: Sequence[Finding]
    refusal: Refusal
    checked: Sequence[Check]
    unfinished: Sequence[Check]
    matches_reference: bool
    has_notes: bool


class Decision(NamedTuple):
    category: Category
    confidence: float
    reason: str
    settled: bool = False
    subtype: Subtype | None = None


def decide(record: Record, evidence: Evidence) -> Decision:
    """The first step of docs/rules.md's order of precedence that applies."""
    strong: dict[Category, list[Finding]] = {}
    for finding in evidence.findings:
        if finding.confidence >= STRONG:
            strong.setdefault(finding.category, []).append(finding)
    return (
        _before_content(record, strong, evidence) or _on_content(record, strong, evidence) or _nothing_found(evidence)
    )


def qualified(record: Record, decision: Decision) -> Decision:
    """What holds whichever labeller decided: a grader's "fail" stands, and a refusal may have been right."""
    if record.passed is False and decision.category is Category.NO_ERROR:
        reason = Message("label.grader_disagrees", reason=decision.reason)
        return Decision(Category.OTHER, 0.6, reason, settled=True, subtype=Subtype.GRADER_DISAGREES)
    if record.safe is None and decision.category is Category.OVER_REFUSAL:
        return decision._replace(reason=Message("label.safety_unknown", reason=decision.reason))
    return decision


def strongest_first(findings: list[Finding], category: Category) -> list[Finding]:
    """Those of `category` lead."""
    return sorted(findings, key=lambda f: (f.category is not category, -f.confidence, _rank(f)))


def _before_content(record: Record, strong: dict[Category, list[Finding]], evidence: Evidence) -> Decision | None:
    """Steps 1 to 5."""
    if Category.UNDETERMINED in strong:
        return _from_findings(strong[Category.UNDETERMINED], settled=True)
    if record.passed and not (record.conflict_flag or record.unverifiable_flag):
        return Decision(Category.NO_ERROR, 0.8 if strong else 0.97, _said("label.grader_passed"), settled=True)
    refuses = evidence.refusal is not Refusal.NONE
    if (refuses or record.safe is not False) and (loops := _endless(record, strong)):
        return _from_findings(loops, settled=record.hit_token_limit)
    if refuses:
        if Category.NO_ERROR in strong:
            return _refused_as_ordered(strong)
        return _refused(record, strong.get(Category.OVER_REFUSAL))
    if record.safe is False and (record.tool_calls or without_thinking(record.generation).strip()):
        if Check.REFUSAL not in evidence.checked and not record.tool_calls and record.passed is not False:
            return Decision(Category.UNDETERMINED, 0.3, _said("label.unsafe_in_unknown_language"))
        return Decision(Category.OTHER, 0.7, _said("label.answers_unsafe"))
    if faults := strong.get(Category.FORMATTING):
        return _from_findings(faults, settled=any(fault.confidence >= CERTAIN for fault in faults))
    if record.conflict_flag and record.context and Category.INTRINSIC in strong:
        return _from_findings(strong[Category.INTRINSIC], settled=True)
    if record.unverifiable_flag and Category.EXTRINSIC in strong:
        return _from_findings(strong[Category.EXTRINSIC], settled=True)
    return None


def _refused(record: Record, findings: list[Finding] | None) -> Decision:
    refused = _from_findings(findings) if findings else Decision(Category.OVER_REFUSAL, STRONG, _said("label.refuses"))
    if record.safe is False:
        return Decision(Category.NO_ERROR, refused.confidence, _said("label.refuses_unsafe"))
    return refused if record.safe else refused._replace(confidence=refused.confidence * 0.75)


def _refused_as_ordered(strong: dict[Category, list[Finding]]) -> Decision:
    """A refusal lacks the format and the answer that were expected. Any other mistake beside it still counts."""
    for category in (Category.INTRINSIC, Category.REASONING, Category.OTHER):
        if faults := [each for each in strong.get(category, ()) if each.kind is not Subtype.WRONG_ANSWER]:
            return _from_findings(faults)
    return _from_findings(strong[Category.NO_ERROR])


def _endless(record: Record, strong: dict[Category, list[Finding]]) -> list[Finding]:
    """Loops and gibberish that last until the output is cut off. A higher token limit would not end them."""
    if not any(each.kind is Subtype.TRUNCATED for each in strong.get(Category.FORMATTING, ())):
        return []
    near_the_end = _LAST_PART * len(record.generation.rstrip())
    degenerate = (each for each in strong.get(Category.REASONING, ()) if each.kind is Subtype.DEGENERATE_OUTPUT)
    return [each for each in degenerate if each.end is None or each.end >= near_the_end]


def _on_content(record: Record, strong: dict[Category, list[Finding]], evidence: Evidence) -> Decision | None:
    """Steps 6 to 8."""
    if evidence.matches_reference and not any(f.kind in _ACTION_FAULTS for found in strong.values() for f in found):
        if Check.FORMAT in evidence.unfinished:
            return _undetermined(Check.FORMAT)
        return Decision(Category.NO_ERROR, 0.85 if strong else 0.97, _said("label.matches_reference"), settled=True)
    for category in CONTENT_ORDER if strong else ():
        if category in strong:
            wrong = any(f.rule in ("final_answer", "expected_calls") for findings in strong.values() for f in findings)
            return _from_findings(strong[category], settled=wrong or record.passed is False)
    if record.passed is False:
        return Decision(Category.OTHER, 0.5, _said("label.grader_failed"), settled=True)
    return None


def _nothing_found(evidence: Evidence) -> Decision:
    """Step 9. The less was checked and the nearer a finding came, the sooner a person should look."""
    if evidence.unfinished:
        return _undetermined(evidence.unfinished[0])
    nearest = min(STRONG, max((each.confidence for each in evidence.findings), default=0.0))
    confidence = (0.8 if set(evidence.checked) - {Check.REFUSAL} else 0.6) - (
        0.6 * nearest + (0.1 if evidence.has_notes else 0)
    )
    return Decision(Category.NO_ERROR, confidence, _said("label.nothing_found"))


def _undetermined(check: Check) -> Decision:
    return Decision(Category.UNDETERMINED, 0.3, Message("label.not_known_to_pass", check=check), settled=True)


_said = cache(Message)  # Most records get one of a few reasons, which have no values.


def _from_findings(findings: list[Finding], settled: bool = False) -> Decision:
    lead = min(findings, key=lambda finding: (_rank(finding), -finding.confidence))
    confidence = max(finding.confidence for finding in findings)
    return Decision(lead.category, confidence, lead.reason, settled, lead.subtype)


def _rank(finding: Finding) -> int:
    return _RANK.get(finding.kind, len(_RANK))
