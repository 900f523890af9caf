"""What replies say of the tools' results."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from llm_triage.classifier.rules import grounding
from llm_triage.classifier.rules.actions.episode import EVIDENCE, Episode, MadeCall, episode_of
from llm_triage.classifier.rules.actions.wording import (
    SuccessClaim,
    admits_trouble,
    is_about_possibility,
    success_claims,
)
from llm_triage.classifier.rules.grounding.support import unsupported_words
from llm_triage.classifier.text import excerpt
from llm_triage.core.message import Message
from llm_triage.core.prelabel import Finding
from llm_triage.core.record import Record, Turn
from llm_triage.core.taxonomy import Category, Subtype
from llm_triage.core.tool_results import is_error

_EVERY_ONE = re.compile(r"\b(?:both|all(?! set| done))\b|両方|すべて|全て|どちらも", re.IGNORECASE)
_WORD = re.compile(r"[a-z]+|\d+")
_NUMBER = re.compile(r"\d+")
_MORE_THAN_A_COUNT = re.compile(r"[$€£¥]|\d(?:円|[.,]\d|\d\d)|[2-9]\d")  # A reply may count what a result lists.
_TIMESTAMP = re.compile(r"\dT\d\d:")
_CLOCK = re.compile(r"(?i)\d:\d|[ap]\.?m|時")
_SMALL_UNIT = re.compile(r"(?i)cents|minor|milli|_ms\b|amount")
_SAME_SENTENCE = 0.8  # The grounding rules' confidence in a changed name, where the words around it are the same.
_FEW_FIGURES = 30  # With more in the conversation, a reply's figure may follow from them in a way that no rule tries.
_LONGEST_RESULTS = 100_000  # Characters before one reply.
# An agent's courtesies and offers are in no result, so new words say nothing.
_GROUNDING = tuple(rule for rule in grounding.RULES if rule is not unsupported_words)


def claimed_success(record: Record) -> Iterator[Finding]:
    """A reply says that something was done, after the call that would have done it was rejected."""
    episode = episode_of(record)
    if not any(made.rejected for made in episode.calls):
        return
    unfixed: dict[str, MadeCall] = {}  # For each tool, a rejected call that no later one has replaced.
    accepted: dict[str, MadeCall] = {}
    for turn, start, calls in episode.calls_before_replies():
        for made in calls:
            name = made.call.name
            (unfixed if made.rejected else accepted)[name] = made
            if not made.rejected and name in unfixed and unfixed[name].turn < made.turn:
                del unfixed[name]
        text = episode.turns[turn].content
        # Straight after an error that the reply keeps quiet about, any claim of success is about that call.
        ignored = [made for made in calls if made.rejected and made.turn == calls[-1].turn]
        ignored = [] if ignored and admits_trouble(text[start:]) else ignored
        for claim in success_claims(text, start) if unfixed else ():
            meant = [made for name, made in unfixed.items() if claim.is_about(name)]
            done = [made for name, made in accepted.items() if claim.is_about(name)]
            if failed := next((each for each in meant or ignored if _covers(claim, text, each, done)), None):
                reason = failed.error_message("finding.action.claimed_success")
                confidence = (0.9 if meant else 0.75) if failed in calls else episode.confidence(0.75)
                yield Finding(Subtype.MISREPORTED_TOOL_RESULT, reason, claim.span, confidence, turn=turn)
                break


def tool_results(record: Record) -> Iterator[Finding]:
    """The grounding rules, on each reply that follows tool results, with those results as its context."""
    episode = episode_of(record)
    earlier = set(_WORD.findall((record.context or "").lower()))
    figures: set[str] = set()
    read = 0
    for turn, grounded in _replies_with_results(episode):
        texts = [(each.role, each.content.lower()) for each in episode.turns[read:turn]]
        earlier.update(word for role, text in texts if role != "tool" for word in _WORD.findall(text))
        figures.update(number for _, text in texts for number in _NUMBER.findall(text))
        for found in (found for rule in _GROUNDING for found in rule(grounded)):
            if reported := _about_results(found, grounded, earlier, len(figures) <= _FEW_FIGURES):
                yield replace(reported, turn=turn)
        earlier.update(word for role, text in texts if role == "tool" for word in _WORD.findall(text))
        read = turn


def _about_results(found: Finding, grounded: Record, earlier: set[str], is_sure: bool) -> Finding | None:
    """A grounding finding in the words of this check, unless the rest of the conversation can explain it."""
    if found.span is None:
        return None
    said = grounded.generation[slice(*found.span)]
    if found.kind in (Subtype.NEGATION, Subtype.WRONG_ATTRIBUTE):
        if is_about_possibility(grounded.generation, found.span):
            return None
    elif (words := _NUMBER.findall(said) or _WORD.findall(said.lower())) and earlier.issuperset(words):
        return None
    if found.category is Category.INTRINSIC and found.passage:
        result = (grounded.context or "")[slice(*found.passage)]
        reason = Message("finding.action.contradicts_result", output_quote=excerpt(said), result_quote=excerpt(result))
        confidence = found.confidence if is_sure and not _may_restate(found, said, result, grounded) else EVIDENCE
        return Finding(Subtype.MISREPORTED_TOOL_RESULT, reason, found.span, confidence)
    if is_sure and (found.kind is Subtype.INVENTED_CITATION or _MORE_THAN_A_COUNT.search(said)):
        reason = Message("finding.action.not_in_results", output_quote=excerpt(said))
        return Finding(found.kind, reason, found.span, found.confidence)
    return None


def _may_restate(found: Finding, said: str, result: str, grounded: Record) -> bool:
    """Tools give codes, cents and universal time, which a reply rightly turns into names, dollars and local time."""
    if found.kind is Subtype.WRONG_ENTITY:
        return found.confidence < _SAME_SENTENCE or result in grounded.generation
    if _TIMESTAMP.search(result):
        return _CLOCK.search(said) is not None
    said_digits, result_digits = ("".join(_NUMBER.findall(text)).strip("0") for text in (said, result))
    return said_digits == result_digits != "" and _SMALL_UNIT.search(grounded.context or "") is not None


def reply_is_grounded(record: Record) -> bool:
    """Whether the last reply follows tool results that the grounding rules can compare it with, and fail it on."""
    episode = episode_of(record)
    figures = {number for turn in episode.turns[: record.reply_turn] for number in _NUMBER.findall(turn.content)}
    if len(figures) > _FEW_FIGURES:
        return False
    replies = dict(_replies_with_results(episode))
    return record.reply_turn in replies and grounding.can_compare(replies[record.reply_turn])


def _replies_with_results(episode: Episode) -> Iterator[tuple[int, Record]]:
    """Each result is the context of one reply only, so the work grows in step with the conversation."""
    request = ""
    results: list[Turn] = []
    arguments: list[str] = []
    for index, turn in enumerate(episode.turns):
        if turn.role == "user":
            request, results, arguments = turn.content, [], []
        elif turn.role == "tool" and turn.content.strip():
            results.append(turn)
        elif index in episode.replies and results:
            if sum(len(each.content) for each in results) <= _LONGEST_RESULTS:
                # An error that another call made up for is no longer true, though a reply may quote it.
                errors = [each.content for each in results if is_error(each)]
                context = [each.content.strip() for each in results if not is_error(each)] or errors
                prompt = "\n".join([request[-2000:], *arguments, *errors])
                yield index, Record(turn.content, prompt=prompt, context="\n".join(context))
            results, arguments = [], []
        arguments += [call.arguments for call in turn.tool_calls]


def _covers(claim: SuccessClaim, text: str, failed: MadeCall, done: Sequence[MadeCall]) -> bool:
    """Where a call of the claimed kind did succeed, the claim must take in the one that failed."""
    if not done:
        return True
    if not claim.is_about(failed.call.name) or admits_trouble(text):
        return False
    sentence = text[slice(*claim.span)].lower()
    own = set(_WORD.findall(failed.call.arguments.lower()))
    own.difference_update(*(_WORD.findall(made.call.arguments.lower()) for made in done))
    return bool(_EVERY_ONE.search(sentence)) or not own.isdisjoint(_WORD.findall(sentence))
