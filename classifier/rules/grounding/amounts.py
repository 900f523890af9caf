"""Numbers and dates that the context contradicts or does not hold."""

import re
from collections.abc import Iterator

from llm_triage.classifier.rule import GaveUpError
from llm_triage.classifier.rules.grounding.alignment import Alignment, align, resembles
from llm_triage.classifier.rules.grounding.figures import EXACT, Slack, agrees, comparable, follows
from llm_triage.classifier.rules.grounding.labels import is_label_number, may_be_label_number
from llm_triage.classifier.rules.grounding.quantities import CALENDAR, CLOCK, WEEKDAY, Quantity
from llm_triage.classifier.rules.grounding.sentences import Sentence
from llm_triage.classifier.rules.grounding.units import MEASURES
from llm_triage.classifier.rules.grounding.words import key_terms
from llm_triage.classifier.text import excerpt
from llm_triage.core.message import Message
from llm_triage.core.prelabel import Finding
from llm_triage.core.record import Record
from llm_triage.core.taxonomy import Subtype

# Numbers that name a scale or belong to a citation, and count nothing.
_LABEL = re.compile(
    r"(?:(?:et al\.,?|out of|scale of) (?:\d+(?: to|-) ?)?|\[\^?(?:\d+, ?)*|\d/|(?:https?:|doi|arxiv|10\.\d{4})\S*)$"
)
_ABOUT_THE_ANSWER = re.compile(
    r"10\.\d{4,9}/|\d+(?: (?:steps|words|sentences|days a week)|th century|つ|点|世紀)|(?<=[a-z] \()\d{4}\)"
)
_AT_LEAST = re.compile(r"(?:over|more than|at least|above|exceed\w*) $|^(?:以上|超|余)", re.IGNORECASE)
_AT_MOST = re.compile(r"(?:under|less than|fewer than|below|up to) $|^(?:以下|未満|弱)", re.IGNORECASE)
_ROUGHLY = re.compile(
    r"(?:about|around|nearly|almost|roughly|approximately|some|close to|[~約]|およそ) ?$|^(?:ほど|程度|前後)",
    re.IGNORECASE,
)
# An output's own judgements and bookkeeping, which no source would hold.
_OWN_KEY = re.compile(r"\b(?:confidence|score|probability|id|index|rank|step|count|priority|line|page)s?$", re.I)
_CALCULATION = re.compile(r"\b(?:total|together|combined|both|all|by|average|each|left|more|less)\b|[=%計差]", re.I)
_JAPANESE_LIST = re.compile(r"と[^、。]{1,20}の$")
_GOES_ON = re.compile(r"\w|[.,]\d| ?(?:[mb]illion|thousand)")
_MOST_SCANNED = 20_000  # Characters. A longer context is quicker to ask through its index.
_MOST_OPERANDS = 8
_MOST_DOUBTS = 300
_MOST_FIGURES = 50_000


def numbers_and_dates(record: Record) -> Iterator[Finding]:
    """A figure must be in the input, be a rounding or conversion of one, or follow from those that are."""
    alignment = align(record)
    doubts = 0
    worked_out: list[Quantity] = []
    for claim in alignment.claims:
        if not claim.is_numeric or (_OWN_KEY.search(claim.key) and not key_terms(claim.key) <= alignment.source.terms):
            continue
        reported = None
        for stated in claim.quantities:
            if stated.span == reported or (stated.measure in (CLOCK, WEEKDAY) and alignment.source.schedule):
                continue
            if _is_held(stated, claim, alignment) or _is_label(stated, claim) or _is_conversion(stated, claim):
                continue
            if (doubts := doubts + 1) > _MOST_DOUBTS:
                raise GaveUpError(Message("finding.gave_up.too_many_doubtful_figures", limit=_MOST_DOUBTS))
            if doubts == 1 and _has_too_many_figures(alignment.source.text + alignment.request):
                raise GaveUpError(Message("finding.gave_up.too_many_figures", limit=_MOST_FIGURES))
            if finding := _judge(stated, claim, alignment, worked_out):
                reported = stated.span
                yield finding


def _has_too_many_figures(text: str) -> bool:
    return len(text) > 2 * _MOST_FIGURES and len(re.findall(r"\d+", text)) > _MOST_FIGURES


def _is_held(stated: Quantity, claim: Sentence, alignment: Alignment) -> bool:
    """The quick ways to find a figure in the context, which settle nearly all."""
    if alignment.may_be_copy(claim):
        passages = alignment.closest(claim)
    else:
        context, written = alignment.source.text, claim.text[slice(*stated.span)]
        at = context.find(written, 0, _MOST_SCANNED)
        if written in ("one", "One") or (
            at > 0
            and context[at - 1] in ' ("'
            and not _GOES_ON.match(context, at + len(written))
            and not is_label_number(context, at)
        ):
            return True
        number = written.partition(" ")[0].partition("-")[0].rstrip("%")
        passages = [each for each in alignment.numeric_passages(claim) if number in each.text]
    return any(agrees(stated, given) for passage in passages for given in passage.quantities)


def _is_label(stated: Quantity, claim: Sentence) -> bool:
    start = stated.span[0]
    before = claim.text[max(start - 40, 0) : start].lower()
    if stated.value < 100 and before[-2:-1].isalpha() and before.endswith("-"):  # As in "GPT-4".
        return True
    return may_be_label_number(claim.text, start) or bool(
        _LABEL.search(before) or _ABOUT_THE_ANSWER.match(claim.text, start)
    )


def _is_conversion(stated: Quantity, claim: Sentence) -> bool:
    """In "79 °F (26 °C)" the second figure is the first again, and only the first is judged."""
    return stated.measure in MEASURES and any(
        earlier.measure in MEASURES
        and (earlier.measure, earlier.size) != (stated.measure, stated.size)
        and agrees(stated, earlier)
        for earlier in claim.quantities
        if earlier.span < stated.span
    )


def _judge(stated: Quantity, claim: Sentence, alignment: Alignment, worked_out: list[Quantity]) -> Finding | None:
    slack = _slack(stated, claim.text)
    written, span = excerpt(claim.text[slice(*stated.span)]), claim.locate(stated.span)
    passage, rival = _find_rival(stated, claim, alignment)
    # "Two reasons" and "AとBの2種類" count what the output lists: only another count of the same thing is against them.
    ends_list = stated.measure not in MEASURES and _JAPANESE_LIST.search(claim.text, 0, stated.span[0]) is not None
    is_tally = (
        stated.value <= 10 and stated.measure not in CALENDAR and (ends_list or not any(map(str.isdigit, written)))
    )
    if is_tally and not (rival and rival.measure == stated.measure != "" and not claim.negated):
        return None
    restates = passage is not None and resembles(claim, passage, 1)
    holders = alignment.source.figure_index.holders(stated, slack)
    if holders or alignment.request_figures.holders(stated, slack):
        # The figure is in the input, yet is wrong here if the claim is otherwise a copy of a different passage.
        if not (passage and rival and restates and _is_misplaced(stated, rival, claim, passage, holders)):
            return None
    elif follows(stated, _operands(claim, passage, alignment, worked_out), slack):
        worked_out.append(stated)
        return None
    if passage and rival and not claim.negated:
        kind = Subtype.WRONG_DATE if stated.measure in CALENDAR else Subtype.WRONG_NUMBER
        reason = Message(
            "finding.grounding.differs", output_quote=written, context_quote=excerpt(passage.text[slice(*rival.span)])
        )
        return Finding(kind, reason, span, 0.9 if restates else 0.7, passage.span)
    reason = Message("finding.grounding.unsupported_figure", output_quote=written)
    return Finding(Subtype.UNSUPPORTED_CLAIM, reason, span, 0.7, alignment.passage_span(claim))


def _find_rival(stated: Quantity, claim: Sentence, alignment: Alignment) -> tuple[Sentence | None, Quantity | None]:
    for passage in alignment.closest(claim):
        if rival := _rival(stated, claim, passage):
            return passage, rival
    # With no words to go by, a short context's only figure of the kind is the one meant.
    is_plain = len(alignment.novel[claim]) <= 1 or not alignment.same_language
    if alignment.source.is_short and is_plain:
        figures = alignment.source.figure_index.figures
        alike = [each for each in figures if each[0].measure == stated.measure or len(figures) == 1]
        if len(alike) == 1 and _may_stand_for(stated, alike[0][0]) and not _is_used(alike[0][0], claim):
            return alike[0][1], alike[0][0]
    return alignment.nearest(claim), None


def _may_stand_for(stated: Quantity, given: Quantity) -> bool:
    return comparable(stated, given) and (stated.measure in CALENDAR) == (given.measure in CALENDAR)


def _is_used(given: Quantity, claim: Sentence) -> bool:
    return any(agrees(stated, given) for stated in claim.quantities)


def _slack(stated: Quantity, text: str) -> Slack:
    start, end = stated.span
    around = (text[max(start - 16, 0) : start], text[end : end + 3])
    for hedge, slack in ((_AT_LEAST, (1, 1.5)), (_AT_MOST, (0.7, 1)), (_ROUGHLY, (0.9, 1.1))):
        if any(map(hedge.search, around)):
            return slack
    return EXACT


def _rival(stated: Quantity, claim: Sentence, passage: Sentence) -> Quantity | None:
    """The figure that the passage has in this one's place."""
    if not (claim.key or passage.key or resembles(claim, passage, 0.5) or len(claim.terms) <= 2):
        return None
    unused = [given for given in passage.quantities if not _is_used(given, claim)]
    alike = [given for given in unused if given.measure == stated.measure]
    alike = alike or [given for given in unused if given.value == stated.value]
    if not alike and (claim.key or passage.key or (len(unused) == 1 and resembles(claim, passage, 0.5))):
        alike = [given for given in unused if _may_stand_for(stated, given)]
    return min(alike, key=lambda given: abs(given.value - stated.value), default=None)


def _is_misplaced(
    stated: Quantity, rival: Quantity, claim: Sentence, passage: Sentence, holders: list[Sentence]
) -> bool:
    topic = claim.terms | key_terms(claim.key)
    shared = len(topic & passage.terms)
    return (
        shared >= (1 if claim.key and passage.key else 2)
        and not claim.negated
        and rival.measure == stated.measure
        and all(topic & holder.terms < topic & passage.terms for holder in holders)
    )


def _operands(
    claim: Sentence, passage: Sentence | None, alignment: Alignment, worked_out: list[Quantity]
) -> list[Quantity]:
    """The few figures that a claim could have been computed from: with many, any number follows by chance."""
    figures = alignment.source.figure_index.figures
    if len(figures) <= _MOST_OPERANDS:
        given = [figure for figure, _ in figures]
    else:
        related = sorted(alignment.numeric_passages(claim), key=lambda each: -len(each.terms & claim.terms))
        given = [figure for each in related[:2] for figure in each.quantities][:_MOST_OPERANDS]
    is_restated = passage and resembles(claim, passage, 1) and any(_is_used(each, claim) for each in passage.quantities)
    if is_restated and not _CALCULATION.search(claim.text):
        return []  # The passage again, with one of its figures changed.
    asked = [figure for figure, _ in alignment.request_figures.figures[-4:]]
    return given + asked + worked_out[-2:]
