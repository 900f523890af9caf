"""Text as a set of terms: stems for English, and for Japanese katakana words and pairs of kanji."""

import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache

from llm_triage.classifier.rules.grounding import lexicon
from llm_triage.classifier.rules.number_words import FIRST_KANJI, NUMBER_WORDS, SCALE_WORDS

# Terms that stand for a kind of word, so that one pass over a text also says which closer looks it needs.
NUMERIC, NEGATIVE, _IGNORED = "#", "¬", ""
MARKERS = frozenset({NUMERIC, NEGATIVE, _IGNORED})

KANJI = "一-鿿々"
_JAPANESE_RUN = re.compile(rf"[{KANJI}]+|[ァ-ヶ][ァ-ヶー]+")
_JAPANESE_NEGATION = re.compile(r"ない|なかっ|なく|ません|ず[、に]")
_JAPANESE_NUMERIC = re.compile(f"[{FIRST_KANJI}曜]")
_NOT_A_WORD = re.compile(r"[^\x00-\x7f\w]|[\u3000-\u9fff]+|[\u0300-\u036f]")
_PUNCTUATION_TO_SPACE = bytes(code if code > 127 or chr(code).isalnum() else 32 for code in range(256)).lower()
# Anything but ASCII, curly quotes, dashes, bullets and broken characters.
_BEYOND_TYPOGRAPHY = re.compile(r"[^\x00-\x7f\u2000-\u203f\ud800-\udfff]")
_INFLECTION = re.compile(r"(?:(?<=...)(?:ings?|(?<!e)ed|e?(?<![sui])s)|(?<=....)ly)$")
_DERIVATION = re.compile(r"(?<=....)(?:ation|at|ion|ment|nes|er|al|ity|iv|ful)$")
_STEM_LENGTH = 7
_INNER_MARK = re.compile(r"[.-][A-Za-z]")
_MARKED_WORD = re.compile(r"\b(?:[A-Za-z]{1,30}+(?:-[A-Za-z]{1,30}+){1,3}|[A-Za-z]{1,2}(?:\.[A-Za-z]{1,3}\b){1,5})")


def _strip(word: str) -> str:
    if word.endswith(("ies", "ied")) and len(word) > 4:
        word = word[:-3] + "y"
    base = _trim(_INFLECTION.sub("", word) if word[-1] in "sdgy" else word)
    return _trim(_DERIVATION.sub("", base))[:_STEM_LENGTH]


def _trim(word: str) -> str:
    """Without a final e, or the second of two equal letters."""
    return word[:-1] if len(word) > 3 and word[-1] in ("e", word[-2]) else word


_COUNTABLE = (*NUMBER_WORDS, *lexicon.WEEKDAYS, *(day + "s" for day in lexicon.WEEKDAYS))
NUMERIC_WORDS = frozenset(
    (*_COUNTABLE, *SCALE_WORDS, *lexicon.MONTHS, *lexicon.MONTH_ABBREVIATIONS, "noon", "midnight")
)
_SYNONYMS = {_strip(word): _strip(group[0]) for group in lexicon.SAME_MEANING for word in group}
_SPECIAL = {
    **dict.fromkeys(NUMERIC_WORDS, NUMERIC),
    **dict.fromkeys(lexicon.FUNCTION_WORDS, _IGNORED),
    **dict.fromkeys((*lexicon.NEGATIONS, "t"), NEGATIVE),  # "t" is what is left of n't.
}


def _stem(word: str) -> str:
    """The term for one lower-case word, or a marker. `term_of` remembers it."""
    if word in _SPECIAL:
        return _SPECIAL[word]
    if word[0].isdigit():
        return NUMERIC
    if len(word) == 1 and word.isascii():
        return _IGNORED
    stripped = _strip(word)
    return _SYNONYMS.get(stripped, stripped)


class _Terms(dict[bytes, str]):
    """A dictionary looks words up several times faster than a cached function is called."""

    def __missing__(self, word: bytes) -> str:
        if len(self) > 200_000:
            self.clear()
        # Sets compare terms faster when equal ones are one object.
        self[word] = term = sys.intern(_stem(word.decode()))
        return term


term_of = _Terms().__getitem__


def plain_words(text: str) -> list[bytes]:
    """The lower-case words of ASCII text. Bytes are split and looked up faster than strings."""
    return text.encode("ascii", "replace").translate(_PUNCTUATION_TO_SPACE).split()


def ordered_terms(text: str) -> Iterable[str]:
    """Terms and markers, in order within each script."""
    if text.isascii() or not _BEYOND_TYPOGRAPHY.search(text):
        return map(term_of, plain_words(text))
    unaccented = _NOT_A_WORD.sub(_blank, unicodedata.normalize("NFKD", text).casefold())
    words = unaccented.encode().translate(_PUNCTUATION_TO_SPACE).split()
    return [*map(term_of, words), *_japanese_terms(unicodedata.normalize("NFKC", text))]


def _blank(match: re.Match[str]) -> str:
    return "" if "\u0300" <= match[0] <= "\u036f" else " "


def _japanese_terms(text: str) -> list[str]:
    terms = []
    for run in _JAPANESE_RUN.findall(text):
        if "ァ" <= run[0] <= "ヶ":
            terms.append(run.rstrip("ー").replace("ヴ", "ブ"))
        else:
            terms += [run[at : at + 2] for at in range(len(run) - 1)] or [run]
    if _JAPANESE_NEGATION.search(text):
        terms.append(NEGATIVE)
    if terms and _JAPANESE_NUMERIC.search(text):
        terms.append(NUMERIC)
    return terms


def terms_of(text: str) -> set[str]:
    return set(ordered_terms(text)) - MARKERS


@lru_cache(maxsize=20_000)
def short_terms(text: str) -> frozenset[str]:
    """The terms of a word or a name, which are likely to be asked for again."""
    return frozenset(terms_of(text))


def joined_words(text: str) -> Iterator[tuple[frozenset[str], frozenset[str]]]:
    """For each word such as "Ph.D." or "e-mail", the terms of its parts, and its term when written as one word."""
    if "-" not in text and "." not in text[:-1]:
        return
    end = 0
    while mark := _INNER_MARK.search(text, end):  # Only the text between the spaces round a mark is read closely.
        start, end = text.rfind(" ", 0, mark.start()) + 1, text.find(" ", mark.end()) + 1 or len(text)
        for word in _MARKED_WORD.findall(text, start, end):
            parts = short_terms(word)
            # Stems are cut short, so after a long first part the whole would be that part again.
            yield parts, short_terms(word.replace("-", "").replace(".", "")) - parts


@lru_cache(maxsize=4096)
def key_words(key: str) -> str:
    """`hasOutdoorSeating` and `outdoor_seating` as plain words. A short tail stays on: `CheckIn` is one word."""
    return re.sub(r"(?<=[a-z]{2})(?=[A-Z])(?!(?:In|Out|Up|[A-Z][a-z]?)$)|[_\s]+", " ", key).strip()


@lru_cache(maxsize=4096)
def key_terms(key: str) -> frozenset[str]:
    return short_terms(key_words(key))


DISCOURSE = frozenset(terms_of(" ".join(lexicon.DISCOURSE_WORDS + lexicon.JAPANESE_DISCOURSE_WORDS)))
_ASCII_WORD = re.compile(r"[A-Za-z0-9]+(?:-[A-Za-z0-9]+)?")  # Found much faster.
_WORD = re.compile(rf"{_JAPANESE_RUN.pattern}|[^\W_\u3000-\u9fff]+(?:-[^\W_\u3000-\u9fff]+)?")


def find_words(text: str, terms: set[str] | frozenset[str]) -> list[re.Match[str]]:
    """The words of the text that gave these terms."""
    words = (_ASCII_WORD if text.isascii() else _WORD).finditer(text)
    return [word for word in words if not terms.isdisjoint(_word_terms(word[0]))]


@lru_cache(maxsize=20_000)
def _word_terms(word: str) -> frozenset[str]:
    return short_terms(word) | short_terms(word.replace("-", ""))
