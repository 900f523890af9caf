"""Is each claim in the output supported by the context?"""

from functools import partial
from typing import Literal

import msgspec

from llm_triage.classifier.judge import instructions
from llm_triage.classifier.judge.clearing import Support
from llm_triage.classifier.judge.question import Fault, Question, Topic, UnusableError, conversation
from llm_triage.classifier.judge.quotations import in_output, locate
from llm_triage.classifier.text import excerpt
from llm_triage.core.message import Message
from llm_triage.core.record import Record
from llm_triage.core.taxonomy import SUBTYPES, Category, Subtype


class ClaimVerdict(msgspec.Struct):
    claim: str
    quotation: str
    verdict: Literal["supported", "contradicted", "unverifiable"]
    kind: str = ""


def question(record: Record) -> Question[ClaimVerdict]:
    return Question(instructions.CLAIMS, conversation(record), ClaimVerdict, Topic.CLAIMS, partial(_weigh, record))


def _weigh(record: Record, claim: ClaimVerdict) -> Fault | Support:
    context = record.context or ""
    span = in_output(claim.claim, record.generation)
    said = excerpt(record.generation[slice(*span)])
    if claim.verdict == "unverifiable":
        if locate(claim.claim, context):
            raise UnusableError(Message("label.judge.unverifiable_but_quoted"))
        cited = claim.kind == Subtype.INVENTED_CITATION
        subtype = Subtype.INVENTED_CITATION if cited else Subtype.UNSUPPORTED_CLAIM
        return Fault(subtype, Message("finding.judge.unconfirmed", claim_quote=said), span)
    passage = locate(claim.quotation, context)
    if passage is None:
        raise UnusableError(Message("label.judge.not_in_context"))
    if claim.verdict == "supported":
        return Support(record, span, passage)
    if locate(claim.claim, context, passage[0]) == passage:
        raise UnusableError(Message("label.judge.contradicts_itself"))
    kind = Subtype(claim.kind) if claim.kind in SUBTYPES[Category.INTRINSIC] else Category.INTRINSIC
    reason = Message("finding.judge.contradicted", claim_quote=said, passage_quote=excerpt(context[slice(*passage)]))
    return Fault(kind, reason, span, passage)
