"""Which of the word rules' grounding findings the judge's supported claims clear."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from llm_triage.classifier.rules import grounding
from llm_triage.classifier.text import excerpt
from llm_triage.core.message import Message
from llm_triage.core.prelabel import Finding, Span
from llm_triage.core.record import Record

_WORD_RULES = frozenset(rule.__name__ for rule in grounding.RULES)
_COVERED = 0.8  # Of a finding's letters: a judge leaves out words such as "However". Every digit must be covered.
_SHORTEST_QUOTATION = 6  # Letters and digits. Any context holds "the".


class Support(NamedTuple):
    """A claim that the judge calls supported. Both spans were found in the record."""

    record: Record
    claim: Span
    passage: Span

    @property
    def quotation(self) -> str:
        return (self.record.context or "")[slice(*self.passage)]


def cleared(earlier: Sequence[Finding], supports: Sequence[Support], faults: Sequence[Finding]) -> tuple[Finding, ...]:
    """The findings whose words the judge supports and does not fault, each with the quotation as its reason."""
    supports = [each for each in supports if sum(map(str.isalnum, each.quotation)) >= _SHORTEST_QUOTATION]
    found = []
    for finding in earlier:
        if finding.rule not in _WORD_RULES or finding.turn is not None or (span := finding.span) is None:
            continue
        own = [each for each in supports if _overlap(each.claim, span)]
        if own and _cover(own, span) and not any(each.span and _overlap(each.span, span) for each in faults):
            claim, quotation = own[0].record.generation[slice(*span)], own[0].quotation
            reason = Message("label.judge.cleared", claim_quote=excerpt(claim), passage_quote=excerpt(quotation))
            found.append(replace(finding, reason=reason, passage=own[0].passage))
    return tuple(found)


def _overlap(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]


def _cover(supports: Sequence[Support], span: Span) -> bool:
    text = supports[0].record.generation
    places = [place for place in range(*span) if text[place].isalnum()]
    left = [text[place] for place in places if not any(place in range(*each.claim) for each in supports)]
    return len(left) <= (1 - _COVERED) * len(places) and not any(map(str.isdigit, left))
