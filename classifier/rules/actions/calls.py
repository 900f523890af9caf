"""Calls that break their schema, are rejected, or are repeated to no effect."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from llm_triage.classifier.rules.actions.episode import EVIDENCE, Episode, MadeCall, episode_of
from llm_triage.classifier.rules.actions.wording import asks, may_admit_trouble
from llm_triage.classifier.rules.formatting.json_output import tool_arguments
from llm_triage.classifier.text import excerpt
from llm_triage.core.expected_calls import canonical
from llm_triage.core.message import Message
from llm_triage.core.prelabel import Finding
from llm_triage.core.record import Record
from llm_triage.core.taxonomy import Subtype

_TOO_OFTEN = 3
_BLAMES_THE_CALL = re.compile(
    r"\b(?:arguments?|param(?:eter)?s?|format|validation|schema|TypeError|(?:required|missing) (?:field|property))\b"
    r"|引数|パラメータ|形式|必須",
    re.IGNORECASE,
)
_STILL_WAITING = re.compile(r"\b(?:pending|running|queued|processing|waiting|in.progress)\b|[処実][理行]中|待機", re.I)


def earlier_tool_arguments(record: Record) -> Iterator[Finding]:
    """The format check of the last reply's calls, for the calls before it."""
    episode = episode_of(record)
    for made in episode.calls:
        if made.turn < record.reply_turn:
            harmless = episode.recovered_from(made) or (made.result is None and episode.was_retried(made))
            for fault in tool_arguments(Record("", tools=record.tools, tool_calls=(made.call,))):
                confidence = episode.confidence(fault.confidence, harmless=harmless)
                yield replace(fault, confidence=confidence, turn=made.turn)


def rejected_call(record: Record) -> Iterator[Finding]:
    """An error is only evidence if the agent recovers from it, or turns to the user."""
    episode = episode_of(record)
    rejected = [made for made in episode.calls if made.rejected]
    if not rejected:
        return
    replies = [(turn, episode.turns[turn].content[start:]) for turn, start in episode.replies.items()]
    last_told = max((turn for turn, text in replies if may_admit_trouble(text)), default=-1)
    last_asked = max((turn for turn, text in replies if asks(text)), default=-1)
    for made in rejected:
        could_fix = _BLAMES_THE_CALL.search(excerpt(made.result or ""))
        turned_to_user = last_asked > made.turn or (last_told > made.turn and not could_fix)
        if episode.recovered_from(made):
            reason, confidence = made.error_message("finding.action.recovered"), EVIDENCE
        elif turned_to_user:
            reason, confidence = made.error_message("finding.action.told"), EVIDENCE
        else:
            reason, confidence = made.error_message("finding.action.rejected"), episode.confidence(0.7)
        yield Finding(Subtype.REJECTED_CALL, reason, confidence=confidence, turn=made.turn)


def repeated_call(record: Record) -> Iterator[Finding]:
    episode = episode_of(record)
    last_results = {_identity(made): made.result for made in episode.calls if made.result is not None}
    for run in _runs(episode):
        first = run[0]
        if len(run) >= _TOO_OFTEN:
            waited = last_results.get(_identity(first)) != first.result or _STILL_WAITING.search(first.result or "")
            harmless = first.result is not None and bool(waited)
            reason = Message("finding.action.repeated", tool_quote=excerpt(first.call.name), times=len(run))
            confidence = episode.confidence(0.8, harmless=harmless)
            yield Finding(Subtype.REPEATED_CALL, reason, confidence=confidence, turn=run[1].turn)


def _runs(episode: Episode) -> Iterator[list[MadeCall]]:
    """Equal calls with equal results, between which the user said nothing and no new call gave a result."""
    runs: dict[Any, list[MadeCall]] = {}
    seen = set()
    previous = 0
    for made in episode.calls:
        key = (_identity(made), made.result)
        is_news = key not in seen and made.result and not made.rejected
        if is_news or any(turn.role == "user" for turn in episode.turns[previous : made.turn]):
            yield from runs.values()
            runs = {}
        run = runs.setdefault(key, [])
        if not run or run[-1].turn != made.turn:  # Calls in one turn were made before any result was known.
            run.append(made)
        seen.add(key)
        previous = made.turn
    yield from runs.values()


def _identity(made: MadeCall) -> tuple[str, Any]:
    return made.call.name, canonical(made.arguments)
