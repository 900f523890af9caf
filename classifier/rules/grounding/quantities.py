"""Numbers, dates and times of day, read into one form however they are spelled."""

import re
from collections.abc import Iterable, Iterator

import msgspec

from llm_triage.classifier.rules.grounding import lexicon
from llm_triage.classifier.rules.grounding.labels import is_label_number
from llm_triage.classifier.rules.grounding.units import MEASURES, UNITS
from llm_triage.classifier.rules.grounding.words import KANJI, MARKERS, NUMERIC_WORDS, plain_words, term_of
from llm_triage.classifier.rules.number_words import (
    FIRST_KANJI,
    KANJI_DIGITS,
    KANJI_SCALES,
    NUMBER_WORDS,
    SCALE_WORDS,
    parse_number,
)
from llm_triage.core.prelabel import Span

YEAR, MONTH, DAY, WEEKDAY, CLOCK = CALENDAR = ("@year", "@month", "@day", "@weekday", "@clock")
HALF_DAY = 720  # In minutes. It is the `step` of a time that does not say whether it is a.m. or p.m.


class Quantity(msgspec.Struct, frozen=True, gc=False):
    value: float
    measure: str  # One of CALENDAR or of the units' measures; else the stem of the thing counted, or nothing.
    span: Span
    size: float = 1  # Of its unit.
    step: float = 1  # The place of its last digit: what it may have been rounded to.


def _either(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


_SHORT_SCALES = {"k": 1e3, "m": 1e6, "mn": 1e6, "b": 1e9, "bn": 1e9}
_ERAS = {"明治": 1867, "大正": 1911, "昭和": 1925, "平成": 1988, "令和": 2018}
_MONTHS = {name[:3]: number for number, name in enumerate(lexicon.MONTHS, 1)}
_WEEKDAYS = {name[:3]: day for names in (lexicon.WEEKDAYS, lexicon.JAPANESE_WEEKDAYS) for day, name in enumerate(names)}
_NARROW = str.maketrans("０１２３４５６７８９．，％：", "0123456789.,%:")

_DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,6}(?!\d)|\d{1,18})(?:\.\d{1,12})?"
_SPELLED = _either(NUMBER_WORDS)
_SCALE = _either(SCALE_WORDS)
_MONTH = rf"(?:{_either(lexicon.MONTHS + lexicon.MONTH_ABBREVIATIONS)})\b"
_JAPANESE_UNIT = _either([unit for unit in UNITS if not unit.isascii()])
_QUANTITY = re.compile(
    rf"""(?<![a-z\d])(?:
      (?=[\d$€£¥￥午])(?:
        (?P<iso>\d{{4}})[-/](?P<iso_month>\d\d?)[-/](?P<iso_day>\d\d?)t?
      | (?P<first>\d\d?)/(?P<second>\d\d?)/(?P<year>\d{{4}})
      | (?P<half>午[前後])?(?P<hour>\d\d?)(?:
            (?::(?P<minute>\d\d)(?::\d\d)?)?\s?(?P<meridiem>[ap])\.?m\b
          | [:時](?!間)(?P<minute24>(?<=:)(?:\d\d|0)(?!\d)|(?<=時)(?:\d\d?(?=分)|半|))(?::\d\d|分)?)
      | (?P<day_first>\d\d?)(?:st|nd|rd|th)?\ (?:of\ )?(?P<month_last>{_MONTH})
      | (?P<month_ja>\d\d?)月(?:(?P<day_ja>\d\d?)日)?
      | (?P<currency>[$€£¥￥])?\ ?(?P<digits>(?:{_DIGITS}[{KANJI_SCALES}]{{1,2}}){{1,4}}(?:{_DIGITS})?
          | (?:\d\ )?\d/[2348]\b | {_DIGITS}(?:[ -](?:{_SCALE}))?)(?!\d))
    | (?P<month>{_MONTH})(?:\.?\ (?P<day>\d\d?)(?:st|nd|rd|th)?\b)?
    | (?P<weekday>(?:mon|tues|wednes|thurs|fri|satur|sun)days?\b|[月火水木金土日]曜日?)
    | (?P<noon>noon|midnight)\b
    | (?P<spelled>(?:{_SPELLED}|(?<=\ba\ )(?:{_SCALE}))\b
        (?:[ -](?:(?<=hundred\ )and\ )?(?:{_SPELLED}|{_SCALE})\b){{0,8}}
        (?:\ and\ a\ half)?
      | (?<![{KANJI}])[{FIRST_KANJI}][{KANJI_DIGITS}{KANJI_SCALES}]{{0,12}}
        (?={_JAPANESE_UNIT}|[人名個件回台本社階]))
    )|(?P<era>{_either(_ERAS)})(?P<era_year>\d\d?|元)年""",
    re.VERBOSE,
)
_UNIT = re.compile(
    rf"(?:st|nd|rd|th)\b|[ -]?(?:degrees?\ |°\ ?)?(km/h|per\ cent|[%€$]|{_JAPANESE_UNIT}|[a-z]+|[{KANJI}]|[ァ-ヶー]+)"
)
_RANGE = re.compile(rf"\s?(?:[-–~〜～]|to|and|or|から)\s?{_DIGITS}")
_OPENER = re.compile(rf"[\d$€£¥￥午{FIRST_KANJI}月火水木金土日明大昭平令](?:(?<=\d)\d*)?")
_OPENING_WORDS = {word.encode(): word for word in NUMERIC_WORDS}
_CODE_PREFIX = re.compile(r"(?:\b[a-z]{1,2}-|#)$")


def minutes_after_midnight(hour: int, minute: int, meridiem: str | None) -> int:
    if meridiem and hour <= 12:
        hour = hour % 12 + (12 if meridiem in ("p", "午後") else 0)
    return hour % 24 * 60 + minute


def read_quantities(text: str) -> list[Quantity]:
    # Both changes keep every character in its place.
    plain = text.lower() if text.isascii() else text.replace("İ", "I").translate(_NARROW).lower()
    found: list[Quantity] = []
    end = 0
    for start in _starts(plain):
        if start < end or not (match := _QUANTITY.match(plain, start)):
            continue
        end = match.end()
        if match.lastgroup in ("digits", "spelled"):
            amount = _amount(match, plain)
            if amount.measure in MEASURES or not is_label_number(text, match.start(match.lastgroup)):
                found.append(amount)
        elif not match["month"] or text[match.start()].isupper():  # "may" and "march" are verbs too.
            step = HALF_DAY if match["hour"] and not (match["meridiem"] or match["half"]) else 1
            found += [Quantity(value, measure, match.span(), 1, step) for measure, value in _calendar_parts(match)]
    return found


def _starts(text: str) -> list[int]:
    """Where a quantity might begin. Trying the long pattern everywhere would take five times as long."""
    starts = [opener.start() for opener in _OPENER.finditer(text)]
    for word in _OPENING_WORDS.keys() & plain_words(text):
        start = -1
        while (start := text.find(_OPENING_WORDS[word], start + 1)) >= 0:
            starts.append(start)
    return sorted(starts)


def _calendar_parts(match: re.Match[str]) -> Iterator[tuple[str, int]]:
    if hour := match["hour"]:
        minute = (match["minute"] or match["minute24"] or "0").replace("半", "30")
        yield CLOCK, minutes_after_midnight(int(hour), int(minute), match["meridiem"] or match["half"])
    elif match["weekday"]:
        yield WEEKDAY, _WEEKDAYS.get(match[0][:3], _WEEKDAYS.get(match[0][0], 0))
    elif match["noon"]:
        yield CLOCK, HALF_DAY if match["noon"] == "noon" else 0
    elif match["era"]:
        yield YEAR, _ERAS[match["era"]] + int(match["era_year"].replace("元", "1"))
    elif match["year"]:  # Day and month may come in either order.
        yield YEAR, int(match["year"])
        yield from (("", int(part)) for part in match.group("first", "second"))
    else:
        if match["iso"]:
            yield YEAR, int(match["iso"])
        name = match["month"] or match["month_last"]
        yield MONTH, _MONTHS[name[:3]] if name else int(match["iso_month"] or match["month_ja"])
        if day := match["iso_day"] or match["day_first"] or match["day_ja"] or match["day"]:
            yield DAY, int(day)


def _amount(match: re.Match[str], text: str) -> Quantity:
    written = match["digits"] or match["spelled"]
    value, step = _value(written)
    start, end = match.span()
    to_range_end = _RANGE.match(text, end)  # In "5 to 10 km" the unit belongs to both.
    unit = _UNIT.match(text, to_range_end.end() if to_range_end else end)
    word = (unit and unit[1]) or ""
    unit_end = unit.end() if unit and not to_range_end else end
    if word in SCALE_WORDS:
        value, step, word = value * SCALE_WORDS[word], step * SCALE_WORDS[word], ""
    elif word in _SHORT_SCALES and (match["currency"] or word != "m"):
        value, step, word, end = value * _SHORT_SCALES[word], step * _SHORT_SCALES[word], "", unit_end
    if match["currency"]:
        measure, size = UNITS[match["currency"]]
        return Quantity(value, measure, (start, end), size, step)
    known = UNITS.get("%" if word == "per cent" else word) or ("°" in text[end:unit_end] and UNITS.get("°" + word))
    may_be_year = len(written) == 4 and written.isdigit() and 1000 < value < 2100
    if may_be_year and (word == "年" or not known) and not _CODE_PREFIX.search(text, max(start - 4, 0), start):
        return Quantity(value, YEAR, (start, end))
    if known:
        return Quantity(value, known[0], (start, unit_end), known[1], step)
    counted = term_of(word.encode()) if word else ""
    return Quantity(value, "" if counted in MARKERS else counted, (start, end), 1, step)


def _value(written: str) -> tuple[float, float]:
    """The number, and the place of its last digit."""
    if written.isdigit():
        return float(written), 1
    whole, _, decimals = written.partition(".")
    if whole.isdigit() and decimals.isdigit():
        return float(written), 1 / 10 ** len(decimals)
    if "/" in written:
        *units, numerator, denominator = map(int, re.split("[ /]", written))
        return sum(units) + numerator / denominator, 0.01
    value, step = parse_number(written)
    return float(value), float(step)
