"""What the model sees of a record: the rules' signals, and the output's wording.

It never sees the model version or the temperature, so it cannot learn to favour one.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from math import log1p
from typing import NamedTuple
from unicodedata import normalize

from llm_triage.classifier.precedence import CERTAIN, STRONG
from llm_triage.classifier.rules.grounding.alignment import Alignment, align
from llm_triage.classifier.rules.grounding.words import DISCOURSE, terms_of
from llm_triage.classifier.text import answer_start, without_thinking
from llm_triage.core.prelabel import PreLabel, Span
from llm_triage.core.record import Record
from llm_triage.core.taxonomy import FAILURES, Category, Check

LONGEST_TEXT = 20_000
_STEM_LENGTH = 6
_OPENING, _CLOSING = "<opening>", "<closing>"
_CLOSING_LENGTH = 90
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Scripts with no spaces are read a character at a time.
_TOKEN = re.compile(rf"\d+|[^\W\d_{_UNSPACED}]+(?:['’][a-z]+)?|\S")
_UNSPACED_RUN = re.compile(rf"(?=([{_UNSPACED}]{{4}}))")


class Features(NamedTuple):
    by_rules: Category
    allowed: frozenset[Category]  # What the model may change it to.
    signals: dict[str, float]
    phrases: frozenset[str]


def features_of(record: Record, label: PreLabel) -> Features:
    """`label` is the rules' own."""
    if not (allowed := _allowed(record, label)):
        return Features(label.category, allowed, {}, frozenset())
    signals = _signals(record, label)
    if record.context and not label.notes:  # After a note, the comparison may be what failed.
        signals |= _grounding(align(record), signals)
    return Features(label.category, allowed, signals, frozenset(phrase for phrase, _ in phrases(record.generation)))


def phrases(generation: str) -> Iterator[tuple[str, Span]]:
    """Each word or sign of the answer, and each pair of neighbours; in unspaced text, each run of four too."""
    start = answer_start(generation)
    previous, previous_start = _OPENING, start
    closing = len(generation.rstrip()) - _CLOSING_LENGTH
    for match in _TOKEN.finditer(generation, start, start + LONGEST_TEXT):
        token, span = _folded(match[0]), match.span()
        yield token, span
        yield f"{previous} {token}", (previous_start, span[1])
        if span[0] >= closing:  # A common word can be telling in a sign-off.
            yield f"{token} {_CLOSING}", span
        previous, previous_start = token, span[0]
    if not generation.isascii():
        for match in _UNSPACED_RUN.finditer(generation, start, start + LONGEST_TEXT):
            yield match[1], match.span(1)


def phrase_set(text: str) -> set[str]:
    """Much as `phrases`, without their places, which makes it several times as fast."""
    tokens = [_OPENING, *map(_folded, _TOKEN.findall(text)), _CLOSING]
    return {*tokens, *map(" ".join, pairwise(tokens)), *(() if text.isascii() else _UNSPACED_RUN.findall(text))}


def is_placed(phrase: str) -> bool:
    """Whether it stands for a word at one end of the answer, and not anywhere in it."""
    return phrase.startswith(_OPENING) or phrase.endswith(_CLOSING)


@lru_cache(maxsize=50_000)
def _folded(token: str) -> str:
    if token.isdecimal():
        return "0"
    plain = normalize("NFKC", token).encode(errors="replace").decode().casefold().replace("’", "'")
    return (plain.removesuffix("s") if len(plain) > 3 else plain)[:_STEM_LENGTH]


def _allowed(record: Record, label: PreLabel) -> frozenset[Category]:
    """A flag, a grader, a reference or a format check outranks any model, even where a refusal gave the category."""
    flagged = record.conflict_flag or record.unverifiable_flag or record.api_refusal
    malformed = any(each.category is Category.FORMATTING and each.confidence >= CERTAIN for each in label.findings)
    if label.settled or flagged or malformed or Check.ANSWER in label.checked:
        return frozenset()
    impossible = {
        Category.FORMATTING: Check.FORMAT in label.checked,
        Category.INTRINSIC: not record.context,
        Category.OVER_REFUSAL: record.safe is False,
    }
    return frozenset(each for each in (*FAILURES, Category.NO_ERROR) if not impossible.get(each))


def _signals(record: Record, label: PreLabel) -> dict[str, float]:
    """Each is of the order of 1, so that one penalty suits them all."""
    answer = without_thinking(record.generation)[:LONGEST_TEXT]
    asked = terms_of((record.prompt or "")[-LONGEST_TEXT:])
    signals = {
        f"category {label.category}": 2.0,
        f"safe {record.safe}": 1.0,
        f"task {record.task}": 1.0,
        "length": log1p(len(answer)) - 5,
        "capitals": 3 * sum(map(str.isupper, answer)) / max(len(answer), 1),
        "echo": len(asked & terms_of(answer)) / max(len(asked), 1),
    }
    for finding in label.findings:
        name = f"{'rule' if finding.confidence >= STRONG else 'hint'} {finding.rule} {finding.category}"
        signals[name] = min(signals.get(name, 0) + finding.confidence, 2)
    return signals


def _grounding(alignment: Alignment, others: dict[str, float]) -> dict[str, float]:
    """New words mean less in a description of data than in a summary, so each kind has weights of its own too."""
    novel = alignment.novel
    shares = sorted((len(new) / (len(claim.terms - DISCOURSE) + 3) for claim, new in novel.items()), reverse=True)
    new_terms = sum(map(len, novel.values()))
    measures = {
        "claims": log1p(len(shares)) - 2,
        "context length": log1p(len(alignment.source.text)) / 2 - 4,
        "new terms": log1p(new_terms) - 2,
        "new share": 4 * new_terms / (sum(len(claim.terms) for claim in novel) + 3),
        "newest claim": 4 * sum(shares[:1]),
        "next newest claims": 2 * sum(shares[1:3]),
    }
    kind = "data" if alignment.source.fields else "prose"
    return {kind: 1.0, **measures, **{f"{kind} {name}": value / 2 for name, value in (others | measures).items()}}
