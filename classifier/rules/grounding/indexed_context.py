"""The context, cut into passages that can be searched."""

import re
from collections import Counter, defaultdict
from functools import cached_property
from itertools import chain

from llm_triage.classifier.rules.grounding.fields import SHORT_VALUE, field_sentences, read_fields
from llm_triage.classifier.rules.grounding.figures import FigureIndex
from llm_triage.classifier.rules.grounding.schedule import read_schedule
from llm_triage.classifier.rules.grounding.sentences import Sentence, split_sentences
from llm_triage.classifier.rules.grounding.words import joined_words, key_terms

# With more passages than this, a search reads only those that share the rarest terms.
_MOST_READ = 100
_OUTER_KEY = re.compile(r'"(\w{1,60})": ?[{\[]')


class IndexedContext:
    def __init__(self, text: str) -> None:
        self.text = text
        self.fields, rest = read_fields(text)
        self.passages = field_sentences(self.fields) + split_sentences(text, rest)
        for passage in self.passages:
            if passage.key:
                passage.terms |= key_terms(passage.key)
            for _, whole in joined_words(passage.text):
                passage.terms |= whole
        self.schedule = read_schedule(self.fields)
        # The keys of objects and lists support a claim too.
        self.keys = frozenset([field.key for field in self.fields] + _OUTER_KEY.findall(text, 0, rest))
        self.terms: set[str] = set().union(*[passage.terms for passage in self.passages], *map(key_terms, self.keys))

    def nearest(self, terms: set[str]) -> list[Sentence]:
        """The passages that share most of these terms: the first few of equals."""
        terms = terms & self.terms
        passages = self.candidates(terms)
        shared = [len(terms & passage.terms) for passage in passages]
        most = max(shared, default=0)
        if most and shared.count(most) == 1:
            return [passages[shared.index(most)]]
        return [passage for passage, count in zip(passages, shared, strict=True) if count == most > 0][:3]

    @property
    def is_short(self) -> bool:
        """So short that any of it may be about the subject of a claim, if only by a pronoun."""
        return len(self.passages) <= 8

    @cached_property
    def is_data(self) -> bool:
        """Mostly short values, where a list of retrieved passages is mostly prose."""
        prose = sum(field.value_span[1] - field.value_span[0] > SHORT_VALUE for field in self.fields)
        return len(self.fields) > 5 * prose

    def candidates(self, terms: set[str]) -> list[Sentence]:
        """The passages worth reading for these terms."""
        if len(self.passages) <= _MOST_READ:
            return self.passages
        rarest = sorted((self._index[term] for term in sorted(terms & self.terms)), key=len)[:8]
        votes = Counter(chain.from_iterable(places[:_MOST_READ] for places in rarest))
        return [self.passages[place] for place, _ in votes.most_common(_MOST_READ // 4)]

    @cached_property
    def _index(self) -> dict[str, list[int]]:
        index = defaultdict(list)
        for place, passage in enumerate(self.passages):
            for term in passage.terms:
                index[term].append(place)
        return index

    @cached_property
    def figure_index(self) -> FigureIndex:
        return FigureIndex(self.passages)

    @cached_property
    def abbreviations(self) -> set[str]:
        found = re.findall(r"[A-Z](?<![A-Za-z].)(?:\.?[A-Z]){1,3}\b", self.text)
        return {short.replace(".", "") for short in found[:200]}

    @cached_property
    def lower(self) -> str:
        return self.text.lower()
