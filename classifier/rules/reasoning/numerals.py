"""Numbers as people write them in an answer."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from llm_triage.classifier.rule import GaveUpError
from llm_triage.classifier.rules.number_words import (
    FIRST_KANJI,
    KANJI_DIGITS,
    KANJI_SCALES,
    NUMBER_WORDS,
    SCALE_WORDS,
    parse_number,
)
from llm_triage.core.message import Message
from llm_triage.core.prelabel import Span

MAX_DIGITS = 300
_DIGITS = r"(?:\d{1,3}(?:(?:,|\{,\}|\\,|,\\!| (?=000))\d{3})+(?!\d)|\d++)(?:\.\d++)?|\.\d++"

# One character for one, so that spans still fit the original.
_NARROW = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | str.maketrans("−–\u3000\xa0\u202f’", "--   '")
_WIDE = re.compile(f"[{''.join(map(chr, _NARROW))}]+")  # Translating a whole text is several times slower.
_VULGAR = {"½": Fraction(1, 2), "⅓": Fraction(1, 3), "⅔": Fraction(2, 3), "¼": Fraction(1, 4), "¾": Fraction(3, 4)}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6, "eighth": 8, "tenth": 10}
_SCALES = SCALE_WORDS | {"k": 1000}

_NUMERAL = re.compile(
    r"(?=[-\d.\\½⅓⅔¼¾nmマ])(?P<minus>(?<![\w)%])-(?:\\?[$€£¥])?|(?<=[ぁ-ん])-|\bnegative |マイナス)?(?:"
    r"(?P<japanese>(?:\d[\d,.]{0,12}+[千百]?[万億兆]|\d[千百])(?:\d[\d,]{0,5}+[千百]?[万億]?){0,4})"
    r"|(?P<below>\d{1,9})分の(?P<above>\d{1,9})"
    r"|(?:(?P<whole>\d{1,9}) ?)?(?:\\[dt]?frac ?(?:\{(?P<top>-?\d{1,30})\}\{(?P<bottom>\d{1,30})\}|(?P<pair>\d\d))"
    r"|(?P<vulgar>[½⅓⅔¼¾]))"
    r"|(?:(?P<units>\d{1,9}) (?:and )?(?=\d{1,3}/))?(?P<over>\d{1,30})(?:/| / )(?P<under>\d{1,30})(?![\d/]|[.,]\d)"
    rf"|(?<![A-Za-z_^])(?<!\^\{{)(?<![\d.])(?P<digits>{_DIGITS})"
    r"(?:(?:[eE]| ?(?:[x×*]|\\times|\\cdot) ?10\^\{?)(?P<exponent>[-+]?\d{1,2})\}?)?"
    rf"(?: (?P<scale>{'|'.join(SCALE_WORDS)})\b|(?P<k>[kK])\b)?"
    r")(?P<percent> ?\\?%| per ?cent\b|パーセント)?"
)
_WORD = "|".join(sorted([*NUMBER_WORDS, *SCALE_WORDS], key=len, reverse=True))
_SPELLED = re.compile(
    rf"\b(?P<words>(?:{_WORD})(?:(?:[ -]|(?<=hundred) and |(?<=thousand) and )(?:{_WORD})\b){{0,12}})"
    rf"(?:[ -](?P<part>{'|'.join(_PARTS)})s?)?\b|\bhalf\b"
    rf"|(?P<kanji>[〇{FIRST_KANJI}][{KANJI_DIGITS}{KANJI_SCALES}]{{0,20}})",
    re.IGNORECASE,
)
_NOT_DIGITS = re.compile(r"[^\d.]")


class Numeral(NamedTuple):
    value: Fraction | int
    span: Span
    decimals: int = 0
    percent: bool = False
    scale: int = 1  # `value` is already multiplied by it.

    def equals(self, other: "Numeral") -> bool:
        """Allows a percentage for its fraction, and a rounding to two places or more that stays within 5%."""
        if self.value == other.value or self.value == other.value * self.scale:  # "3 million", asked in millions.
            return True
        if not (self.percent or other.percent or self.decimals or other.decimals):
            return False
        pairs = [(self.value, other.value)]
        if self.percent != other.percent:
            pairs.append((self.value, other.value * 100) if self.percent else (self.value * 100, other.value))
        places = min((n.decimals for n in (self, other) if n.decimals), default=0)
        is_rounding = self.decimals != other.decimals and places >= (1 if self.percent or other.percent else 2)
        slack = Fraction(1, 2 * 10**places) if is_rounding else 0
        return any(abs(Fraction(mine - theirs)) <= min(slack, abs(Fraction(theirs)) / 20) for mine, theirs in pairs)


def narrow(text: str) -> str:
    """Full-width and typographic characters as their ASCII twins."""
    return text if text.isascii() else _WIDE.sub(lambda run: run[0].translate(_NARROW), text)


def numerals(text: str, start: int, end: int) -> list[Numeral]:
    """Those in figures; only if there are none, those in words."""
    if end - start < 20 and text[start:end].isdecimal():
        return [Numeral(int(text[start:end]), (start, end))]
    found = [numeral for match in _NUMERAL.finditer(text, start, end) if (numeral := _figure(match))]
    return found or list(spelled(text, start, end))


def _figure(match: re.Match[str]) -> Numeral | None:
    decimals, scale = 0, 1
    value: Fraction | int
    if digits := match["digits"]:
        if len(digits) > MAX_DIGITS:
            raise GaveUpError(Message("finding.gave_up.number_too_long", limit=MAX_DIGITS))
        digits = _NOT_DIGITS.sub("", digits)
        decimals = len(digits.partition(".")[2])
        value = Fraction(digits) if decimals else int(digits)
        scale = _SCALES.get((match["scale"] or match["k"] or "").lower(), 1)
        if match["exponent"] or scale > 1:
            value, decimals = value * scale * Fraction(10) ** int(match["exponent"] or 0), 0
    elif match["japanese"]:
        value, _ = parse_number(match["japanese"])
    elif match["vulgar"]:
        value = int(match["whole"] or 0) + _VULGAR[match["vulgar"]]
    else:
        parts = match["pair"] or match.group("above", "top", "over", "below", "bottom", "under")
        top, bottom = filter(None, parts)
        if not int(bottom):
            return None
        value = int(match["whole"] or match["units"] or 0) + Fraction(int(top), int(bottom))
    return Numeral(-value if match["minus"] else value, match.span(), decimals, bool(match["percent"]), scale)


def spelled(text: str, start: int, end: int) -> Iterator[Numeral]:
    for match in _SPELLED.finditer(text, start, end):
        if written := match["kanji"] or match["words"]:
            value, _ = parse_number(written)
            yield Numeral(Fraction(value, _PARTS.get((match["part"] or "").lower(), 1)), match.span())
        else:
            yield Numeral(Fraction(1, 2), match.span())
