"""Claims that say the opposite of the passage they restate."""

import re
from collections.abc import Iterator

from llm_triage.classifier.rules.grounding import lexicon
from llm_triage.classifier.rules.grounding.alignment import align
from llm_triage.classifier.rules.grounding.sentences import Sentence
from llm_triage.classifier.rules.grounding.words import DISCOURSE, MARKERS, find_words, ordered_terms, terms_of
from llm_triage.classifier.text import excerpt
from llm_triage.core.message import Message
from llm_triage.core.prelabel import Finding
from llm_triage.core.record import Record
from llm_triage.core.taxonomy import Subtype

_DENIAL = re.compile(
    r"(?:\b(?:no|not|never|cannot)|n['’]t) (?!only|just|matter|until|more|less)([^,;:.]{1,40})"
    r"|([^、。]{1,12}?)(?:ない|なかっ|ません)(?!か|と|限り|こと|場合)",
    re.IGNORECASE,
)
# Ways to deny a thing, or to suppose it, without a plain "not".
_IMPLIED_DENIAL = re.compile(
    r"\b(?:if|unless|whether|until|avoid|refus|den[iy]|fail|lack|prevent|declin|stop|instead|rather|hardly|yet|free"
    r"|only|ban|prohibit|forbid|un[a-z]{4}|non)|less\b|[不未無非]|場合|なら|なけれ|しか",
    re.IGNORECASE,
)
_GROUPS = [terms_of(" ".join(group)) for group in lexicon.ALTERNATIVES]
ALTERNATIVES = {
    term: set().union(*[other for other in _GROUPS if term in other]) - {term} for group in _GROUPS for term in group
}
_HAS_ALTERNATIVES = frozenset(ALTERNATIVES)


def flipped_negation(record: Record) -> Iterator[Finding]:
    """One of the two denies the very word that the other affirms."""
    alignment = align(record)
    denied = set().union(*[passage.terms for passage in alignment.source.passages if passage.negated])
    for claim in alignment.claims:
        if len(alignment.novel[claim]) > 1 or not (claim.negated or _restates(claim, denied)):
            continue
        passage = alignment.nearest(claim)
        if passage is None or claim.negated == passage.negated or passage.key or not _restates(claim, passage.terms):
            continue
        denier, affirmer = (claim, passage) if claim.negated else (passage, claim)
        if not _denies(denier, affirmer) or _IMPLIED_DENIAL.search(affirmer.text):
            continue
        # Another passage may say just what the claim does.
        shared = len(claim.terms & passage.terms)
        others = alignment.source.candidates(claim.terms)
        if not any(other.negated == claim.negated and len(claim.terms & other.terms) >= shared for other in others):
            reason = Message(
                "finding.grounding.denies_claim" if claim.negated else "finding.grounding.affirms_claim",
                context_quote=excerpt(passage.text),
            )
            yield Finding(Subtype.NEGATION, reason, claim.span, 0.75, passage.span)


def _restates(claim: Sentence, terms: set[str]) -> bool:
    """Whether the claim says little beyond these terms. One may be missing, since a pronoun can stand for it."""
    missing = len(claim.terms - terms - DISCOURSE)
    return missing == 0 or (missing <= 1 + len(claim.terms) // 10 and len(claim.terms & terms) >= 2)


def _denies(denier: Sentence, affirmer: Sentence) -> bool:
    for denial in _DENIAL.finditer(denier.text):
        denied = [term for term in ordered_terms(denial[1] or denial[2]) if term not in MARKERS]
        nearest = denied[:2] if denial[1] else denied[-2:]
        if denial[1] and denier.text[: denial.start()].endswith(", "):
            continue  # "In Rome, not in Milan" is a contrast, and affirms its first half.
        if nearest and affirmer.terms.issuperset(nearest) and not _is_also_affirmed(nearest, denier):
            return True
    return False


def _is_also_affirmed(terms: list[str], sentence: Sentence) -> bool:
    """As in "adults may enter, children may not enter"."""
    ordered = list(ordered_terms(sentence.text))
    return all(ordered.count(term) > 1 for term in terms)


def opposite_word(record: Record) -> Iterator[Finding]:
    """The claim has "fell" or "red" where its passage has "rose" or "blue"."""
    alignment = align(record)
    known = alignment.source.terms
    for claim in alignment.claims:
        if len(alignment.novel[claim]) > 2 or _HAS_ALTERNATIVES.isdisjoint(claim.terms):
            continue
        suspects = {term for term in claim.terms & _HAS_ALTERNATIVES if (ALTERNATIVES[term] & known) - claim.terms}
        if not suspects or not (passage := alignment.nearest(claim)):
            continue
        for term in sorted(suspects - passage.terms):
            rivals = (ALTERNATIVES[term] & passage.terms) - claim.terms
            rest = claim.terms - DISCOURSE - {term}
            if not rivals or claim.negated != passage.negated or len(rest & passage.terms) < 0.75 * len(rest):
                continue
            said, given = find_words(claim.text, {term}), find_words(passage.text, rivals)
            if said and given:
                reason = Message(
                    "finding.grounding.differs", output_quote=excerpt(said[0][0]), context_quote=excerpt(given[0][0])
                )
                yield Finding(Subtype.WRONG_ATTRIBUTE, reason, claim.locate(said[0].span()), 0.7, passage.span)
                break
