"""Claims whose words are not in the input."""

from collections.abc import Iterator

from llm_triage.classifier.rule import GaveUpError
from llm_triage.classifier.rules.grounding.alignment import LONGEST_TEXT, MOST_CLAIMS, align
from llm_triage.classifier.rules.grounding.sentences import Sentence
from llm_triage.classifier.rules.grounding.words import DISCOURSE, NUMERIC, find_words, ordered_terms
from llm_triage.classifier.text import excerpt
from llm_triage.core.message import Message
from llm_triage.core.prelabel import Finding
from llm_triage.core.record import Record
from llm_triage.core.taxonomy import Subtype

_FEWEST_WORDS = 3
_BAR = 0.35
_BAR_FOR_DATA = 0.45  # Putting data into prose takes words that the data does not have.
_MOST_FINDINGS = 3


def unsupported_words(record: Record) -> Iterator[Finding]:
    """A paraphrase changes a few of a sentence's content words; an invention brings most of them."""
    alignment = align(record)
    scored = []
    for claim, novel in alignment.novel.items() if alignment.same_language else ():
        if len(novel) >= _FEWEST_WORDS and (not alignment.source.is_short or _has_run(claim, novel)):
            bar = _BAR_FOR_DATA if alignment.source.is_data else _BAR
            # The addition keeps a short sentence from scoring as high as a long one on the same share.
            share = len(novel) / (len(claim.terms - DISCOURSE) + 3)
            scored.append((round(min(0.5 + (share - bar) / 2, 0.7), 3), claim))
    scored.sort(key=lambda each: -each[0])
    strong = [each for each in scored[:_MOST_FINDINGS] if each[0] >= 0.5]
    for confidence, claim in strong or [each for each in scored[:1] if each[0] >= 0.45]:
        words = list(dict.fromkeys(word[0] for word in find_words(claim.text, alignment.novel[claim])))
        if len(words) < _FEWEST_WORDS:  # One Japanese word can give several terms.
            continue
        quotes = [Message("finding.quotation", quote=excerpt(word)) for word in words[:6]]
        reason = Message("finding.grounding.unsupported_words", words=quotes)
        yield Finding(Subtype.UNSUPPORTED_CLAIM, reason, claim.span, confidence, alignment.passage_span(claim))
    if alignment.too_long:
        raise GaveUpError(Message("finding.gave_up.text_too_long", limit=LONGEST_TEXT))
    if alignment.cut_short:
        raise GaveUpError(Message("finding.gave_up.too_many_sentences", limit=MOST_CLAIMS))


def _has_run(claim: Sentence, novel: set[str]) -> bool:
    """Against a short context even a paraphrase has many new words, but only an addition has them in a row."""
    run = 0
    for term in ordered_terms(claim.text):
        if term in novel:
            if (run := run + 1) == _FEWEST_WORDS:
                return True
        elif term == NUMERIC or (term in claim.terms and term not in DISCOURSE):
            run = 0
    return False
