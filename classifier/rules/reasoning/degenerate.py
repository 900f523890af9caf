"""Loops and gibberish."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile

from llm_triage.classifier.text import excerpt
from llm_triage.core.message import Message
from llm_triage.core.prelabel import Finding, Span
from llm_triage.core.record import Record
from llm_triage.core.taxonomy import Subtype

_Loop = tuple[str, int, Span]  # What is repeated, how often, and where.

_PROBE = 16
_ENDLESS_SPACE = 100
_FEWEST_ITEMS = 8
_WINDOW = 500
_COMMON_WORDS = frozenset({"the", "a", "an", "of", "to", "in", "is", "are", "and", "for", "that", "you", "it", "="})
_WANTS_REPEATS = re.compile(r"repeat|\btimes\b|chorus|lyrics|song|poem|chant|繰り返|\d回|歌詞", re.IGNORECASE)
_ORDERS_REPEATS = re.compile(
    r"\brepeat (?!the (?:request|question|prompt))|\d times[.!]?$|繰り返[しせ]|\d回書", re.IGNORECASE
)
_NUMBERED_ITEM = re.compile(r"^[ \t]*\d+[.)．] ?(.+)\n", re.MULTILINE)
_SENTENCE = re.compile(r"[^\W\d_][^.!?。\n]{11,300}")
_WORD = re.compile(r"[^\W\d]{2,}")
_FUSED = re.compile(r"[a-z]{2}[A-Z]|[A-Za-z]_[A-Za-z]|[a-z][Ѐ-ӿぁ-鿿가-힣]|[Ѐ-ӿ가-힣][A-Za-z]|[a-z]{21}")
_UNPRONOUNCEABLE = re.compile(r"[b-df-hj-np-tv-xz]{5}|^[b-df-hj-np-tv-xz]{3,}$")


def repetition_loop(record: Record) -> Iterator[Finding]:
    text = record.generation.rstrip()
    at_limit = record.hit_token_limit
    if at_limit and len(record.generation) - len(text) >= _ENDLESS_SPACE:
        span = (len(text), len(record.generation))
        yield Finding(Subtype.DEGENERATE_OUTPUT, Message("finding.reasoning.endless_space"), span, 0.97)
    elif len(text) >= 2 * _PROBE and (loop := _loop(record, text) or (at_limit and _repeated_item(text))):
        unit, count, span = loop
        if not at_limit and (record.expects_json or record.expected_format) and not any(map(str.isalnum, unit)):
            return  # The format check reports brackets.
        # A chorus ends by itself. Only an order to repeat explains running into the limit.
        wanted = (_ORDERS_REPEATS if at_limit else _WANTS_REPEATS).search(record.prompt or "")
        if not wanted and text[span[0] : span[1]] not in (record.context or ""):
            reason = Message("finding.reasoning.repeated", output_quote=excerpt(unit), count=count)
            yield Finding(Subtype.DEGENERATE_OUTPUT, reason, span, 0.97)


def _loop(record: Record, text: str) -> _Loop | None:
    # A loop that matters passes through one of these places, and counting is far cheaper than searching for it.
    for position in (len(text) - _PROBE - 1, len(text) * 3 // 4 - _PROBE, len(text) // 2 - _PROBE):
        if text.count(text[position : position + _PROBE]) < (3 if len(text) > 80 else 2):
            continue
        if loop := _exact_loop(text, position) or (not record.expects_json and _repeated_sentence(text)):
            return loop
    return None


def gibberish(record: Record) -> Iterator[Finding]:
    """Sampling that has run too hot gives fused fragments, none of which comes twice. Code repeats its names."""
    text = record.generation
    if len(text) < 30 or record.expected_format or record.expects_json:
        return
    start = max(0, len(text) - _WINDOW)
    window = text[start:]
    tokens = window.split()
    if sum(map(_COMMON_WORDS.__contains__, tokens)) * 10 > len(tokens):
        return
    if "```" in text or "://" in window:
        return
    words = _WORD.findall(window)
    distinct = set(words)
    if window.count("\ufffd") * 10 > len(window):
        message_id = "finding.reasoning.undecodable"
    elif len(words) < 6 or len(distinct) < 0.9 * len(words):
        return
    elif (
        len(words) >= 25
        and _share(_FUSED, distinct) >= 0.15
        and window.count(",") * 3 < len(words) > window.count("\n") * 3
    ):
        message_id = "finding.reasoning.word_fragments"
    elif _share(_UNPRONOUNCEABLE, distinct) >= 0.5:
        message_id = "finding.reasoning.not_words"
    else:
        return
    if not _is_japanese(window):
        yield Finding(Subtype.DEGENERATE_OUTPUT, Message(message_id), (start, len(text)), 0.8)


def _share(pattern: re.Pattern[str], words: set[str]) -> float:
    return sum(pattern.search(word) is not None for word in words) / len(words)


def _is_japanese(text: str) -> bool:
    """Japanese joins Latin names to its particles, which looks like fused words."""
    return sum("ぁ" <= character <= "ん" for character in text) * 10 > len(text)


def _exact_loop(text: str, position: int) -> _Loop | None:
    probe = text[position : position + _PROBE]
    earlier = text.rfind(probe, 0, position + _PROBE - 1)
    start, period = (
        (earlier, position - earlier) if earlier >= 0 else (position, text.find(probe, position + 1) - position)
    )
    if period <= 0:
        return None
    unit, end = text[start : start + period], start
    while text.endswith(unit, 0, start):
        start -= period
    while text.startswith(unit, end):
        end += period
    count, length = (end - start) // period, end - start
    if sum(map(str.isalpha, unit)) >= 2:
        is_loop = (count >= 6 and length >= 32) or (count >= 4 and period >= 12) or (count >= 3 and period >= 60)
        is_loop = is_loop and (length * 4 >= len(text) or length >= 200) and not (set(unit) & set('|"<') and count < 20)
    else:  # Rules, padding and lists of zeros are long without being loops.
        is_loop = length >= (100 if unit.isalnum() else 400) and length * 2 >= len(text)
    if not is_loop:
        return None
    first = start  # The unit was cut at any place, so quote it from where the repeats begin.
    while first and text[first - 1] == text[first - 1 + period]:
        first -= 1
    return text[first : first + period], count, (start, end)


def _repeated_sentence(text: str) -> _Loop | None:
    """A loop whose turns differ a little, as the items of a numbered list do."""
    for sentence, count in Counter(_SENTENCE.findall(text)).most_common(1):
        if count >= 5 and count * len(sentence) * 5 >= 2 * len(text) and "```" not in text:
            return sentence, count, (text.find(sentence), text.rfind(sentence) + len(sentence))
    return None


def _repeated_item(text: str) -> _Loop | None:
    """A numbered list whose last items are all the same, however short."""
    items = list(_NUMBERED_ITEM.finditer(text))
    same = list(takewhile(lambda item: item[1] == items[-1][1], reversed(items)))
    return (same[0][1], len(same), (same[-1].start(), same[0].end())) if len(same) >= _FEWEST_ITEMS else None
