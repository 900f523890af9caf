"""Days and hours against a weekly schedule in a JSON context."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from llm_triage.classifier.rules.grounding.alignment import align
from llm_triage.classifier.rules.grounding.lexicon import WEEKDAYS
from llm_triage.classifier.rules.grounding.quantities import CLOCK, HALF_DAY, WEEKDAY, Quantity
from llm_triage.classifier.rules.grounding.schedule import Opening
from llm_triage.classifier.rules.grounding.sentences import Sentence
from llm_triage.classifier.text import excerpt
from llm_triage.core.message import Message
from llm_triage.core.prelabel import Finding, Span
from llm_triage.core.record import Record
from llm_triage.core.taxonomy import Subtype

_DAY_GROUPS = re.compile(
    r"(?P<all>(?:seven|7) days (?:a|per|of the) week|every ?day|daily|毎日)"
    r"|(?P<work>weekdays?|平日)|weekends?|週末|土日",
    re.IGNORECASE,
)
_THROUGH = re.compile(r" ?(?:to|through|thru|until|till|から|[-–〜～~]) ?")
_OPEN = re.compile(r"\b(?:open|operat|hours)|営業", re.IGNORECASE)
_SHUT = re.compile(r"closed|except|休", re.IGNORECASE)
_VARIES = re.compile(r"\b(?:vary|varie|differ|extended|later|earlier|longer|shorter|most)", re.IGNORECASE)


class _Mention(NamedTuple):
    """A run of days, or of times, in a sentence."""

    span: Span
    days: list[int]
    times: list[Quantity]

    @property
    def is_every_day(self) -> bool:
        """As by "daily". A range lists its ends more than once, so its length says nothing."""
        return self.days == list(range(len(WEEKDAYS)))


def opening_hours(record: Record) -> Iterator[Finding]:
    """Hours given for a run of days must hold on each of them."""
    alignment = align(record)
    if not (schedule := alignment.source.schedule):
        return
    for claim in alignment.claims:
        if claim.is_numeric or "day" in claim.terms:
            yield from islice(_conflicts(claim, schedule, alignment.source.text), 1)


def _conflicts(claim: Sentence, schedule: dict[int, Opening], context: str) -> Iterator[Finding]:
    says_open = _OPEN.search(claim.text) is not None
    if not says_open and len(claim.quantities) < 2:
        return
    mentions = _mentions(claim)
    if not mentions or not (says_open or any(len(mention.times) > 1 for mention in mentions)):
        return
    whole = min(day.span[0] for day in schedule.values()), max(day.span[1] for day in schedule.values())
    if len(mentions) % 2 and len(mentions) > 1 and mentions[0].is_every_day:
        mentions = mentions[1:]  # "Open daily, from 9 to 5 on weekdays".
    pairs = [
        (one, other) if one.days else (other, one) for one, other in zip(mentions[::2], mentions[1::2], strict=False)
    ]
    is_qualified = claim.negated or _SHUT.search(claim.text)
    for mention in mentions if not is_qualified else ():
        for day in mention.days:
            if day not in schedule or not schedule[day].times:
                said, weekday = excerpt(claim.text[slice(*mention.span)]), Message(f"finding.weekday.{WEEKDAYS[day]}")
                reason = Message("finding.grounding.no_hours_on_day", output_quote=said, weekday=weekday)
                yield Finding(Subtype.WRONG_DATE, reason, claim.locate(mention.span), 0.8, whole)
    for place, (days, times) in enumerate(pairs):
        excepted = {day for later in mentions[2 * place + 2 :] for day in later.days}
        if len(mentions) == 2 and (is_qualified or _VARIES.search(claim.text)):
            continue
        for day in days.days:
            opening = schedule.get(day)
            if opening and day not in excepted and not all(_is_among(time, opening.times) for time in times.times):
                span = min(days.span[0], times.span[0]), max(days.span[1], times.span[1])
                said, field = excerpt(claim.text[slice(*span)]), context[slice(*opening.span)]
                reason = Message("finding.grounding.other_hours", output_quote=said, context_field=field)
                yield Finding(Subtype.WRONG_DATE, reason, claim.locate(span), 0.8, opening.span)
    every_time = tuple(time for day in schedule.values() for time in day.times)
    for mention in mentions if says_open else ():
        if len(mention.times) > 1 and not all(_is_among(time, every_time) for time in mention.times):
            reason = Message("finding.grounding.unknown_hours", output_quote=excerpt(claim.text[slice(*mention.span)]))
            yield Finding(Subtype.WRONG_DATE, reason, claim.locate(mention.span), 0.7, whole)


def _is_among(time: Quantity, times: tuple[int, ...]) -> bool:
    return not times or time.value in times or (time.step == HALF_DAY and time.value + HALF_DAY in times)


def _mentions(claim: Sentence) -> list[_Mention]:
    parts = [_Mention(q.span, [int(q.value)], []) for q in claim.quantities if q.measure == WEEKDAY]
    parts += [_Mention(q.span, [], [q]) for q in claim.quantities if q.measure == CLOCK]
    for group in _DAY_GROUPS.finditer(claim.text):
        named = range(7) if group["all"] else range(5) if group["work"] else range(5, 7)
        parts.append(_Mention(group.span(), list(named), []))
    runs: list[_Mention] = []
    for part in sorted(parts, key=lambda part: part.span):
        if not runs or bool(runs[-1].days) != bool(part.days) or _starts_anew(runs, part, claim.text):
            runs.append(part)
            continue
        last = runs[-1]
        days = last.days + part.days
        if part.days and _THROUGH.fullmatch(claim.text, last.span[1], part.span[0]):
            days += [(last.days[-1] + ahead) % 7 for ahead in range((part.days[0] - last.days[-1]) % 7)]
            days.append(part.days[0])
        elif last.is_every_day and not part.is_every_day:
            days = part.days  # "Every day: Monday to Friday from 9" narrows itself.
        runs[-1] = _Mention((last.span[0], part.span[1]), days, last.times + part.times)
    return runs


def _starts_anew(runs: list[_Mention], part: _Mention, text: str) -> bool:
    """In "9 to 5 on Monday, and on Sunday from 10" the two days belong to different hours."""
    gap = text[runs[-1].span[1] : part.span[0]]
    return len(runs) % 2 == 0 and (len(gap) > len(", and ") or len(runs[-1].times) >= 2)
