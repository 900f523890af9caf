"""A status that a reply states in words, against the status field of a tool's result."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from llm_triage.classifier.rules.actions.episode import MadeCall, episode_of
from llm_triage.classifier.rules.actions.status_wording import (
    COMMON_KINDS,
    StatusClaim,
    identifiers_in,
    kind_named,
    mentions,
    status_claims,
    status_named,
)
from llm_triage.classifier.text import excerpt
from llm_triage.core.message import Message
from llm_triage.core.prelabel import Finding
from llm_triage.core.record import Record
from llm_triage.core.taxonomy import Subtype
from llm_triage.core.tool_results import readable

# What cannot be so while a thing has each status. An earlier stage can: what is delivered was also shipped.
_RULED_OUT = {
    "pending": "shipped delivered cancelled refunded approved rejected completed failed closed",
    "shipped": "pending delivered cancelled",
    "delivered": "pending cancelled",
    "cancelled": "pending shipped delivered completed confirmed active punctual delayed",
    "refunded": "pending",
    "approved": "pending rejected cancelled",
    "rejected": "pending approved completed confirmed paid",
    "confirmed": "cancelled rejected",
    "completed": "pending failed",
    "failed": "pending completed approved confirmed paid delivered refunded",
    "paid": "unpaid failed",
    "unpaid": "paid",
    "active": "inactive cancelled closed",
    "inactive": "active",
    "open": "closed",
    "closed": "open pending active",
    "delayed": "punctual cancelled",
    "punctual": "delayed cancelled",
}
_STATUS_KEY = re.compile(r"(?i)(.*?)[_ ]?(?:status|state|ステータス|状態|状況)")
_ID_KEY = re.compile(r"(?i)(.*?)[_ ]?(?:id|number|番号)")
_FIELD = re.compile(r"(\w[\w ]{0,30}?) ?[:：=] ?([^\n,;、。]+)")
_LOOKS_UP = re.compile(r"(?i)get|find|look|search|list|check|fetch|track|read|query")
_NO_KIND = re.compile(
    rf"{_LOOKS_UP.pattern}|look_?up|up|status|state|details?|info|data|results?|by|id|current|tracking|tool|api"
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[^\x00-\x7f]+")
_LONGEST = 20_000  # Characters of a result.
_MOST_CLAIMS = 50  # In one reply.


class _Thing(NamedTuple):
    """Something that a result gives a status, such as an order."""

    kind: str  # Empty if nothing names it.
    identifiers: frozenset[str]
    status: str | None  # None if the rule does not know the word.
    field: str  # As it is quoted.
    rest: str  # Its other fields that hold something.


def misstated_status(record: Record) -> Iterator[Finding]:
    """A reply gives a thing a status that the results just before it rule out."""
    episode = episode_of(record)
    for turn, start, calls in episode.calls_before_replies():
        text, things = episode.turns[turn].content, _things_after(calls)
        if not things or episode.turns[turn].tool_calls:  # Its own call may be about to make it true.
            continue
        for claim in islice(status_claims(text, start), _MOST_CLAIMS):
            if (thing := _meant(claim, things)) and _contradicts(claim, text[start:], thing):
                said, field = excerpt(text[slice(*claim.span)]), excerpt(thing.field)
                reason = Message("finding.action.contradicts_result", output_quote=said, result_quote=field)
                yield Finding(Subtype.MISREPORTED_TOOL_RESULT, reason, claim.span, 0.8, turn=turn)
                break


def _contradicts(claim: StatusClaim, reply: str, thing: _Thing) -> bool:
    """A reply that also gives the true status is explaining something, and another field may bear a claim out."""
    if thing.status is None or mentions(reply, thing.status):
        return False
    if claim.negated:
        return claim.status == thing.status
    if claim.status == "approved" and "order" in (claim.kind, thing.kind) and thing.status == "pending":
        return False  # An approved order is pending until it ships.
    return claim.status in _RULED_OUT[thing.status].split() and not mentions(thing.rest, claim.status)


def _meant(claim: StatusClaim, things: Sequence[_Thing]) -> _Thing | None:
    """The one thing that the claim can be about."""
    kinds = (claim.kind, "") if claim.kind in COMMON_KINDS else (claim.kind,)
    fitting = [
        each for each in things if claim.identifiers <= each.identifiers and (not claim.kind or each.kind in kinds)
    ]
    return fitting[0] if len(fitting) == 1 else None


def _things_after(calls: Sequence[MadeCall]) -> list[_Thing]:
    """What is known once all the calls are made. Any call but a look-up may have changed what earlier ones found."""
    things: list[_Thing] = []
    for made in calls:
        if made.rejected:
            continue
        found = list(_things_in(made))
        fresh = {(each.kind, each.identifiers) for each in found}
        kept = things if _LOOKS_UP.search(made.call.name) else []
        things = [each for each in kept if (each.kind, each.identifiers) not in fresh] + found
    return things


def _things_in(made: MadeCall) -> Iterator[_Thing]:
    if made.result is None or len(made.result) > _LONGEST:
        return
    value = readable(made.result)
    if not isinstance(value, dict | list):
        fields = _FIELD.findall(made.result)
        value = dict(fields) if len(dict(fields)) == len(fields) else None
    asked = made.arguments if isinstance(made.arguments, dict) else {}
    yield from _things_under(value, _kind_in(made.call.name), asked)


def _things_under(value: Any, kind: str, asked: dict[str, Any], depth: int = 0) -> Iterator[_Thing]:
    if isinstance(value, list) and depth < 4:
        for each in value:
            yield from _things_under(each, kind, asked if len(value) == 1 else {}, depth + 1)
    elif isinstance(value, dict) and depth < 4:
        ids = [(match[1], each) for key, each in (value | asked).items() if (match := _ID_KEY.fullmatch(str(key)))]
        identifiers = identifiers_in(str([*(each for _, each in ids), *asked.values()]))
        kind = kind or next(filter(None, (_kind_in(name) for name, _ in ids)), "")
        for key, each in value.items():
            if not isinstance(each, str):
                yield from _things_under(each, _kind_in(str(key)) or kind, asked, depth + 1)
            elif (match := _STATUS_KEY.fullmatch(str(key))) and each.lower() not in ("ok", "success"):
                rest = " ".join(f"{name} {held}" for name, held in value.items() if held and name != key)
                own_kind = _kind_in(match[1]) or kind
                yield _Thing(own_kind, identifiers, status_named(each), f"{key}: {each}", rest.replace("_", " "))


def _kind_in(name: str) -> str:
    """The noun that a tool or a key is about: "order" for `get_order_status`."""
    nouns = [word.lower() for word in _WORD.findall(name) if not _NO_KIND.fullmatch(word.lower())]
    return kind_named(nouns[-1]) if nouns else ""
