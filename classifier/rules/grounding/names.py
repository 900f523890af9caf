"""Names that stand where the context has another, or that it lacks."""

import re
from collections.abc import Iterator
from itertools import pairwise

from llm_triage.classifier.rules.grounding.alignment import Alignment, align
from llm_triage.classifier.rules.grounding.labels import is_label_word
from llm_triage.classifier.rules.grounding.lexicon import WEEKDAYS
from llm_triage.classifier.rules.grounding.polarity import ALTERNATIVES
from llm_triage.classifier.rules.grounding.proper_nouns import (
    PLACE_SUFFIXES,
    Name,
    abbreviates,
    find_names,
    is_variant,
    read_name,
    same_suffix,
)
from llm_triage.classifier.rules.grounding.sentences import Sentence
from llm_triage.classifier.rules.grounding.units import UNITS
from llm_triage.classifier.rules.grounding.words import DISCOURSE, key_terms, short_terms
from llm_triage.classifier.text import excerpt
from llm_triage.core.message import Message
from llm_triage.core.prelabel import Finding
from llm_triage.core.record import Record
from llm_triage.core.taxonomy import Subtype

_NATIONALITY = re.compile(r"(?<=...)(?:ese|i?an|ish|ic|i)$")
_PRONOUN = re.compile(r"\b(?:[Hh]e|[Ss]he|[Tt]hey|It|His|Her|Its)\b")
_PLACES = frozenset({"in", "at", "from", "to", "near"})
_PREPOSITIONS = _PLACES | {"by"}
_DAY_ABBREVIATIONS = frozenset(day[:3].title() for day in WEEKDAYS)
_NAMING_KEY = re.compile(r"name|city|country|location|place|author|person|company|organi[sz]ation|owner", re.IGNORECASE)
_MUTUAL = re.compile(r"[,&]|\b(?:and|or|with|vs|versus|met|meets?|marrie[ds]|is|was|are|borders?|played|joined)\b")


def changed_name(record: Record) -> Iterator[Finding]:
    """Capitals mark a name in English. Japanese has no such mark, so there only a like-for-like swap counts."""
    alignment = align(record)
    if not alignment.same_language:
        return
    for claim in alignment.claims:
        suspects = claim.terms if alignment.may_be_copy(claim) else alignment.novel[claim]
        if not suspects:
            continue
        for match in find_names(claim.text):
            if not suspects.isdisjoint(short_terms(match[0])) and (finding := _judge(match, claim, alignment)):
                yield finding
                break


def swapped_roles(record: Record) -> Iterator[Finding]:
    """The same words stand between two names, but the names have changed places."""
    alignment = align(record)
    for claim in alignment.claims:
        if not alignment.may_be_copy(claim):
            continue
        for first, second in pairwise(find_names(claim.text)):
            between = claim.text[first.end() : second.start()]
            reverse = second[0] + between + first[0]
            if (
                len(between) < 4
                or not between.isascii()
                or _MUTUAL.search(between)
                or not (passage := alignment.nearest(claim))
            ):
                continue
            if reverse in passage.text and first[0] + between + second[0] not in passage.text:
                reason = Message("finding.grounding.swapped_roles", context_quote=excerpt(reverse))
                yield Finding(
                    Subtype.WRONG_ENTITY, reason, claim.locate((first.start(), second.end())), 0.8, passage.span
                )


def _judge(match: re.Match[str], claim: Sentence, alignment: Alignment) -> Finding | None:
    # Any word has a capital at the start of a sentence.
    is_certain = match[0][0].isupper() and (match.start() > 0 or " " in match[0] or claim.key != "")
    is_certain = is_certain or (len(match[0]) == 3 and match[0][-1] in PLACE_SUFFIXES)
    terms = short_terms(match[0])
    if terms <= DISCOURSE or not (is_certain or alignment.novel[claim] <= terms):
        return None
    passage = alignment.nearest(claim)
    if passage and terms <= passage.terms:
        return None
    name = read_name(match)
    is_new = not name.terms <= alignment.known
    if _is_part_of_figure(name, claim) or (is_new and _is_respelled(name, alignment)):
        return None
    rest = claim.terms - name.terms - DISCOURSE
    for near in alignment.closest(claim):
        is_copy = rest <= near.terms and (is_certain or len(near.terms - DISCOURSE) <= 2 * len(rest) + 2)
        is_close = is_copy or (is_new and is_certain and len(rest & near.terms) >= 0.6 * len(rest))
        if near.key and is_certain:  # "The city of York" against the key `city`.
            is_close = is_close or near.key.lower() in claim.text[: name.span[0]].lower().split()[-2:]
        rival = (
            _rival(name, claim, near, alignment)
            if is_close and not claim.negated and (is_new or not near.negated)
            else None
        )
        if rival and (is_new or not _is_told(name, rest, near, alignment)):
            return _swap(name, rival, claim, near, 0.8 if is_copy else 0.6)
    if not is_certain or claim.negated or not name.terms.isdisjoint(alignment.known):
        return None
    if (
        alignment.source.is_short
        and alignment.novel[claim] <= name.terms
        and (only := _only_rival(name, claim, alignment))
    ):
        return _swap(name, only[0], claim, only[1], 0.6)
    if _is_label(name, claim):
        return None
    reason = Message("finding.grounding.unknown_name", output_quote=excerpt(name.text))
    return Finding(Subtype.UNSUPPORTED_CLAIM, reason, claim.locate(name.span), 0.55, alignment.passage_span(claim))


def _swap(name: Name, rival: Name, claim: Sentence, passage: Sentence, confidence: float) -> Finding:
    reason = Message("finding.grounding.differs", output_quote=excerpt(name.text), context_quote=excerpt(rival.text))
    return Finding(Subtype.WRONG_ENTITY, reason, claim.locate(name.span), confidence, passage.span)


def _unused_names(claim: Sentence, passage: Sentence, alignment: Alignment) -> list[Name]:
    used = alignment.answer_terms if claim.key else claim.terms
    return [other for other in map(read_name, find_names(passage.text)) if other.terms - used]


def _only_rival(name: Name, claim: Sentence, alignment: Alignment) -> tuple[Name, Sentence] | None:
    """The context's one name of the same role, as far as a preposition or a key shows it."""
    by_key = _NAMING_KEY.search(claim.key) is not None
    rivals = [
        (other, passage)
        for passage in alignment.source.passages
        for other in _unused_names(claim, passage, alignment)
        if (by_key and other.span[0] > 0) or (other.neighbours[0] == name.neighbours[0] in _PREPOSITIONS)
    ]
    return rivals[0] if len(rivals) == 1 else None


def _rival(name: Name, claim: Sentence, passage: Sentence, alignment: Alignment) -> Name | None:
    """The name that the passage has in this one's place."""
    if claim.key and key_terms(claim.key).isdisjoint(passage.terms):
        return None
    others = [other for other in _unused_names(claim, passage, alignment) if not is_variant(name, other)]
    if name.terms & passage.terms:  # "John Smith" for "Jane Smith", but not for "Smith".
        others = [other for other in others if other.terms & name.terms and len(other.terms) == len(name.terms)]
    if not name.text[0].isupper():
        # Japanese rewords its subjects and verbs freely. A name is what the sentence says that something is, or where.
        is_named = name.neighbours[1] in "でだに氏さ" and name.terms.isdisjoint(ALTERNATIVES)
        others = [other for other in others if is_named and set(other.text).isdisjoint(name.text[:-1])]
        alike = (other for other in others if other.neighbours == name.neighbours or same_suffix(name, other))
        return next(alike, None)
    if name.span[0] == 0 and name.text.endswith("s"):  # "Visitors" for "Tourists".
        others = [other for other in others if other.span[0] > 0 or not other.text.endswith("s")]
    side = 1 if name.span[0] == 0 else 0
    for other in others:
        if other.neighbours[side] == name.neighbours[side]:
            return other
    if not (passage.key or " " in name.text):
        others = [other for other in others if other.span[0] > 0 or name.span[0] > 0 or " " in other.text]
    if not (passage.key or claim.key) and (name.neighbours[0] in _PLACES or name.terms <= alignment.known):
        return None
    is_bare = claim.key or (len(claim.terms) <= 5 and (passage.key or len(passage.terms) <= 8))
    return others[0] if len(others) == 1 and is_bare else None


def _is_told(name: Name, rest: set[str], passage: Sentence, alignment: Alignment) -> bool:
    """Whether the context may say the same of this name: elsewhere, or here by a pronoun."""
    return (
        not rest
        or _PRONOUN.search(passage.text) is not None
        or any(
            name.terms & other.terms and len(rest & other.terms) > 0.7 * len(rest)
            for other in alignment.source.candidates(set(name.terms))
        )
    )


def _is_part_of_figure(name: Name, claim: Sentence) -> bool:
    """As in "Mon 9:00", "Table 2" and "79 degrees Fahrenheit"."""
    is_unit = name.text.lower() in UNITS and any(
        start < name.span[0] < end for start, end in (each.span for each in claim.quantities)
    )
    return is_unit or name.text in _DAY_ABBREVIATIONS or is_label_word(claim.text, name.span[0])


def _is_respelled(name: Name, alignment: Alignment) -> bool:
    """The long form of an abbreviation in the context, or the nationality of a country in it."""
    root = _NATIONALITY.sub("", name.text)
    if root != name.text and any(short_terms(root + ending) <= alignment.known for ending in ("", "a", "ia", "y")):
        return True
    return any(abbreviates(short, name.text) for short in alignment.source.abbreviations)


def _is_label(name: Name, claim: Sentence) -> bool:
    """A heading, an abbreviation or an output's own verdict has capitals too."""
    return (
        (len(name.text) <= 3 and name.text.isascii())
        or name.text[-1].isupper()
        or name.neighbours[1].startswith((":", "*", "(19", "(20"))
        or name.neighbours[1] == "et"
        or name.neighbours[0].endswith((":", "*"))
        or (name.text == claim.text and not (claim.key and " " in name.text))
    )
