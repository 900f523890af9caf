"""Whether a text is English, Japanese or neither, however short it is.

rules/languages.py answers another question: which language a text is in. It abstains on terse text.
"""

import re
from enum import Enum, auto

from llm_triage.classifier.rules.grounding.words import KANJI
from llm_triage.classifier.rules.languages import LATIN
from llm_triage.classifier.text import has_kana

_SAMPLE = 2000  # Characters.
_WORDS_IDENTIFIED = 40
# How much likelier than English another language must be, as a logarithm: in all, and for each word.
_LEAD, _LEAD_PER_WORD = 8, 1.5

_LATIN_RUN = re.compile(rf"[{LATIN}]+")
_OTHER_LETTER = re.compile(rf"[^\W\d_{LATIN}Ａ-ｚ]")
_KANJI = re.compile(f"[{KANJI}]")
_CHINESE_CLAUSE = re.compile(f"[{KANJI}]{{5}}[。，？！]")
_PROSE_WORD = re.compile(rf"(?<![^\s¿¡])[{LATIN}][{LATIN}'’]*(?=[.,;:!?]?(?:\s|$))")
# Common in English, and hardly a word in any other language.
_ENGLISH = frozenset(
    {"the", "and", "that", "this", "with", "from", "it", "its", "you", "they", "were", "which", "what"}
)


class ComparedLanguage(Enum):
    ENGLISH = auto()
    JAPANESE = auto()
    OTHER = auto()


def language_in(text: str) -> ComparedLanguage | None:
    """None for names, figures and codes, which belong to no language."""
    sample = text[:_SAMPLE]
    if not sample.isascii():
        letters = "".join(_OTHER_LETTER.findall(sample))
        if len(letters) >= 2 and len(letters) >= 2 * len(_LATIN_RUN.findall(sample)):
            return (
                ComparedLanguage.JAPANESE if has_kana(letters) or _is_kanji(letters, sample) else ComparedLanguage.OTHER
            )
    # This settles most texts, without picking out the words.
    if 25 * (sample.count(" the ") + sample.count(" and ")) > sample.count(" ") + sample.count("\n") + 1:
        return ComparedLanguage.ENGLISH
    # A name says nothing of the language around it, so only the first word may have a capital.
    words = [word for at, word in enumerate(_PROSE_WORD.findall(sample)) if at == 0 or word[0].islower()]
    if 25 * sum(word.lower() in _ENGLISH for word in words) > len(words):
        return ComparedLanguage.ENGLISH
    if len(words) < 3:
        return None
    return ComparedLanguage.OTHER if _is_foreign(words[:_WORDS_IDENTIFIED]) else ComparedLanguage.ENGLISH


def _is_kanji(letters: str, text: str) -> bool:
    """Japanese can do without kana in a name or a heading, but not in a sentence. cp932 holds the kanji in use."""
    return not (_KANJI.sub("", letters) or _CHINESE_CLAUSE.search(text) or b"?" in letters.encode("cp932", "replace"))


def _is_foreign(words: list[str]) -> bool:
    import py3langid  # type: ignore[import-untyped]  # Its model takes a second to load, and most texts do not need it.

    scores: dict[str, float] = dict(py3langid.rank(" ".join(words)))
    return max(scores.values()) - scores["en"] > max(_LEAD, _LEAD_PER_WORD * len(words))
