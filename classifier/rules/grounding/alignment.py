"""A record's claims beside its context, worked out once for all the rules."""

from functools import cached_property, lru_cache
from itertools import islice

from llm_triage.classifier.rule import shared_by_rules
from llm_triage.classifier.rules.grounding.claims import prose_claims
from llm_triage.classifier.rules.grounding.fields import field_sentences, read_fields
from llm_triage.classifier.rules.grounding.figures import FigureIndex
from llm_triage.classifier.rules.grounding.indexed_context import IndexedContext
from llm_triage.classifier.rules.grounding.languages import ComparedLanguage, language_in
from llm_triage.classifier.rules.grounding.sentences import Sentence, split_sentences
from llm_triage.classifier.rules.grounding.words import DISCOURSE, joined_words, key_terms, terms_of
from llm_triage.classifier.text import answer_start
from llm_triage.core.prelabel import Span
from llm_triage.core.record import Record

MOST_CLAIMS = 1000
LONGEST_TEXT = 1_000_000
_LONGEST_COPY = 8  # Terms. Longer sentences merge passages.

_source_of = lru_cache(maxsize=4)(IndexedContext)  # Samples of one prompt tend to come together.


class Alignment:
    """An output's claims, the terms in each that the input lacks, and the passages that each resembles."""

    def __init__(self, record: Record) -> None:
        context = record.context or ""
        turns = [turn.content for turn in record.history if turn.role != "assistant"]
        self.request = "\n".join([*turns, record.prompt or ""])
        self.answer = record.generation
        self.too_long = max(len(context), len(self.request), len(self.answer)) > LONGEST_TEXT
        if self.too_long:
            context = self.request = self.answer = ""
        self.start = answer_start(self.answer)
        self.source = _source_of(context)
        self.fields, rest = read_fields(self.answer, self.start)
        claims = field_sentences(self.fields[:MOST_CLAIMS])
        claims += islice(prose_claims(self.answer, rest), MOST_CLAIMS + 1)
        self.cut_short = len(claims) > MOST_CLAIMS or len(self.fields) > MOST_CLAIMS
        self.claims = claims[:MOST_CLAIMS] if context.strip() else []
        self.known = self.source.terms | terms_of(self.request)
        # For each claim, the content terms that the input lacks.
        self.novel = {claim: self._novel_terms(claim) for claim in self.claims}
        self._closest: dict[Sentence, list[Sentence]] = {}
        self._numeric: dict[Sentence, list[Sentence]] = {}
        languages = self._languages(record.prompt or "")
        # Between English and Japanese, figures and citations can still be compared.
        self.same_language = len(languages) < 2 and ComparedLanguage.OTHER not in languages
        if ComparedLanguage.OTHER in languages:  # Not even figures: "1.500" and "3 milioni" would be misread.
            self.answer, self.fields, self.claims, self.novel, self.cut_short = "", [], [], {}, False

    def _novel_terms(self, claim: Sentence) -> set[str]:
        novel = claim.terms - self.known - DISCOURSE
        for parts, whole in joined_words(claim.text) if novel else ():
            if whole and whole <= self.known:  # "Ph.D." is "PhD" where the input spells it so.
                claim.terms = (claim.terms - (parts & novel)) | whole
                novel -= parts
        return novel

    def may_be_copy(self, claim: Sentence) -> bool:
        """Only in a short copy of one passage can a name or figure that the input holds be shown to be misplaced."""
        return len(claim.terms) <= _LONGEST_COPY and not self.novel[claim]

    def numeric_passages(self, claim: Sentence) -> list[Sentence]:
        """The passages worth reading for a claim's figures."""
        if claim not in self._numeric:
            self._numeric[claim] = [each for each in self.source.candidates(claim.terms) if each.is_numeric]
        return self._numeric[claim]

    def closest(self, claim: Sentence) -> list[Sentence]:
        """The passages that the claim most resembles. A bare answer takes its topic from the question."""
        if claim not in self._closest:
            passages = self.source.nearest(claim.terms | key_terms(claim.key) if claim.key else claim.terms)
            if not passages and len(claim.terms) <= 2:
                passages = self.source.nearest(self._topic)
            self._closest[claim] = passages
        return self._closest[claim]

    def nearest(self, claim: Sentence) -> Sentence | None:
        return next(iter(self.closest(claim)), None)

    def passage_span(self, claim: Sentence) -> Span:
        """Where a reviewer should look: with nothing alike, at the whole context."""
        passage = self.nearest(claim)
        return passage.span if passage else (0, len(self.source.text))

    def _languages(self, prompt: str) -> set[ComparedLanguage]:
        """Those of the output and the context. An output too short to tell is taken to be in the prompt's."""
        written = _prose(self.claims) if self.claims else self.answer[self.start :]
        answer = language_in(written) or language_in(prompt)
        shares_words = 2 * sum(map(len, self.novel.values())) < sum(len(claim.terms) for claim in self.claims)
        context = None if answer and shares_words else language_in(_prose(self.source.passages))
        return {language for language in (answer, context) if language}

    @cached_property
    def _topic(self) -> set[str]:
        return terms_of(self.request[-300:] + " " + self.answer[self.start : self.start + 300])

    @cached_property
    def request_figures(self) -> FigureIndex:
        return FigureIndex(split_sentences(self.request))

    @cached_property
    def answer_terms(self) -> set[str]:
        return set().union(*[claim.terms for claim in self.claims])


def _prose(sentences: list[Sentence]) -> str:
    """Leaves out JSON values of a word or two in Latin letters: a run of those looks like no language."""
    return "\n".join(
        each.text for each in sentences[:50] if not each.key or each.text.count(" ") > 1 or not each.text.isascii()
    )


def resembles(claim: Sentence, passage: Sentence, share: float) -> bool:
    """Whether the passage holds this share of the claim's terms."""
    terms = claim.terms - DISCOURSE or claim.terms
    return len(terms & passage.terms) >= share * len(terms)


align = shared_by_rules(Alignment)
