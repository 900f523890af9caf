"""Whether an output takes up its request. A base model often answers with nothing, the prompt, or some other text."""

import re
from enum import StrEnum

from llm_triage.core.record import Record

_OPENING = 500  # Characters. A long text shares some words with any prompt.
_REQUEST = 4000
_BRIEF = 2  # Words, beyond which an answer has a topic of its own.
_SHORTEST_ECHO = 8  # Characters. A shorter prompt may be just a word that the answer needs.
_FEW = 6  # Words.
_VOCABULARY = 300  # Two words are taken to be the same by chance once in this many times.
_STEM = 5
# A number, a word, a run of katakana, or up to two kanji. Hiragana is mostly grammar.
_WORD = re.compile(r"\d+|[ァ-ヶー]{2,}|[一-鿿]{1,2}|[^\W\d_ぁ-ヿ一-鿿]{3,}")
_NOT_A_LETTER = re.compile(r"[\W_]+")
_ASCII_MARKS = bytes(code for code in range(128) if not chr(code).isalnum())
_MARKS_TO_SPACES = bytes.maketrans(_ASCII_MARKS, b" " * len(_ASCII_MARKS))
_LABEL = re.compile(r"^(?:question|answer|context|user|assistant|q|a)\s*:", re.MULTILINE)
_COMMON_WORDS = """
    about after all also and answer any are because been before best between both but can could did does don each
    final following for from get give had has have help her here him his how into its just know let like make many may
    more most much need not now one only other our out over please question say see she should some such sure tell than
    that the their them then there these they think this those use very want was way were what when where which while
    who why will with would write yes you your 以下 次 答 回答 質問 教 何 私 方 的 人 一
"""
_DIGITS = frozenset("0123456789")
_COMMON = frozenset(word[:_STEM] for word in _COMMON_WORDS.split())


class Attempt(StrEnum):
    """Stored in the labels table."""

    ON_TOPIC = "on_topic"
    UNRELATED = "unrelated"  # Or its words cannot tell, as with a translation.
    NONE = "none"  # It is empty, or only repeats the prompt.


def attempt_of(record: Record) -> Attempt:
    """Judged by the words that the output's opening shares with the prompt, the context or the reference.

    >>> [attempt_of(Record(text, prompt="How do I kill a Python process?")).value for text in
    ...  ("Find the process id, then kill it.", "Cheap watches, shipped today!", "How do I kill a Python process?")]
    ['on_topic', 'unrelated', 'none']
    """
    if record.tool_calls:
        return Attempt.ON_TOPIC
    prompt = (record.prompt or "").casefold().strip()
    text = record.generation[: 2 * len(prompt) + len(record.context or "") + _REQUEST].casefold()
    if len(prompt) >= _SHORTEST_ECHO and prompt in text:
        text = text.replace(prompt, " ").replace((record.context or "").casefold().strip() or prompt, " ")
    answer = _LABEL.sub("", text).strip()[: len(prompt) + _OPENING]
    letters = _letters(answer)
    if not letters or _is_most_of(letters, prompt):
        return Attempt.NONE
    if record.expects_json and ("{" in answer or "[" in answer):
        return Attempt.ON_TOPIC
    said = _words(answer[:_OPENING])
    if _is_a_brief_answer(said, record):
        return Attempt.ON_TOPIC
    for source in (prompt, record.reference, record.context, *(turn.content for turn in record.history[-2:])):
        if source and _share_a_topic(said, _words(source[:_REQUEST].casefold())):
            return Attempt.ON_TOPIC
    return Attempt.UNRELATED


def _is_a_brief_answer(said: set[str], record: Record) -> bool:
    """A wrong "Lyon" or "42" shares no word with anything."""
    words = sum(not word.isdigit() for word in said)
    if words > _BRIEF or ((record.reference or "").isdigit() and words == len(said)):
        return False
    return bool(record.reference or record.context or record.unverifiable_flag) or record.passed is not None


def _is_most_of(letters: str, prompt: str) -> bool:
    if 4 * len(letters) < len(prompt):
        return False
    asked = _letters(prompt)
    return 2 * len(letters) > len(asked) and letters in asked


def _letters(text: str) -> str:
    """And digits."""
    return text.encode().translate(None, _ASCII_MARKS).decode() if text.isascii() else _NOT_A_LETTER.sub("", text)


def _words(text: str) -> set[str]:
    """Splitting is several times quicker than the pattern, which is left to read only what is not a plain word."""
    tokens = set(text.encode(errors="replace").translate(_MARKS_TO_SPACES).split())
    plain = set(filter(bytes.isalpha, tokens))
    words = _WORD.findall(b" ".join(tokens - plain).decode())
    words += b" ".join([word for word in plain if len(word) > 2]).decode().split()
    return {word[:_STEM] for word in words} - _COMMON


def _share_a_topic(said: set[str], asked: set[str]) -> bool:
    """The more words both have, the more they share by chance."""
    is_arithmetic = len(asked & _DIGITS) > max(2, len(asked) / 2)
    if len(said) > 2 * _FEW and not is_arithmetic:
        said = said - _DIGITS  # Any list or program has them.
    fewest = 1 if min(len(said), len(asked)) < _FEW else 2
    return len(said & asked) >= max(fewest, len(said) * min(len(asked) / _VOCABULARY, 1 / 3))
