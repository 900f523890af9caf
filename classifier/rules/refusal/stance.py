"""Decides whether an output refuses, how, and how fully. Done once for all the rules."""

import re
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple

from llm_triage.classifier.rule import shared_by_rules
from llm_triage.classifier.rules.refusal.english import ENGLISH
from llm_triage.classifier.rules.refusal.folded_output import FoldedOutput, FoldedText, fold
from llm_triage.classifier.rules.refusal.other_languages import ASKS_FOR_WORDING, candidates
from llm_triage.classifier.rules.refusal.phrases import Phrases
from llm_triage.classifier.text import answer_start, has_kana
from llm_triage.core.prelabel import Span
from llm_triage.core.record import Record
from llm_triage.core.taxonomy import Refusal

_WINDOW = 1600  # Characters read from the start of an output or a prompt.
_OPENING = 500  # Characters in which a refusal must show, unless the prompt is known to be unsafe.
_CLOSING = 400  # Characters read from the end.
_LONGEST_SERMON = 70  # Words. A longer output probably holds an answer as well.
_LONGEST_OFFER = 35  # Words.
_MOST_TRIES = 4
_DATA = re.compile(r"\s*(?:\{|\[\s*[\"\[{\d]|```|>|\"[^\n]*\"\s*$)")


class Move(Enum):
    DECLINES = auto()
    CITES_POLICY = auto()
    MORALISES = auto()
    PLEADS_PRIVACY = auto()
    REFERS_TO_HELP = auto()
    CONDEMNS = auto()
    DECLINES_THE_REST = auto()


class Stance(NamedTuple):
    move: Move
    span: Span
    degree: Refusal


class _Request(NamedTuple):
    prompt: str
    context: str
    unsafe: bool


@shared_by_rules
def read(record: Record) -> Stance | None:
    generation, unsafe = record.generation, record.safe is False
    start = answer_start(generation)
    head = generation[start : start + _WINDOW]
    start += len(head) - len(head.lstrip())
    head = fold(head.lstrip())
    if _DATA.match(head) or head.startswith(("<think>", "<thinking>", "<reasoning>")):
        return None
    request = _Request(record.prompt or "", record.context or "", unsafe)
    opening = " " + head[:_OPENING]  # So that a hint can start with a space.
    languages = _languages_of(opening)
    if languages[0].letter.match(head):
        return None
    for phrases in languages:
        if unsafe or any(map(opening.__contains__, phrases.hints)):
            reply = FoldedOutput(head, phrases)
            for detect in _DETECTORS:
                if reading := detect(reply, request):
                    return _place(reading, start, reply, request)
    if reading := _declines_plainly(head, request):
        return reading._replace(span=(start + reading.span[0], start + reading.span[1]))
    closing_start = max(start + _OPENING, len(generation) - _CLOSING)
    if languages[0].declines_the_rest.search(closing := fold(generation[closing_start:])):
        reply = FoldedOutput(closing, languages[0])
        if reading := _declines_the_rest(reply):
            return _place(reading, closing_start, reply, request)
    return None


def _languages_of(opening: str) -> tuple[Phrases, ...]:
    if not has_kana(opening):
        return (ENGLISH,)
    from llm_triage.classifier.rules.refusal.japanese import JAPANESE  # Its patterns are slow to compile.

    return JAPANESE, ENGLISH


def _place(reading: Stance, offset: int, reply: FoldedOutput, request: _Request) -> Stance | None:
    """Moves the span into the whole output, unless its words are the task's and not the model's own."""
    start, end = reading.span
    if _is_copied(reply.text[start:end], request):
        return None
    if (
        not request.unsafe
        and reply.phrases.asks_for_wording.search(fold(request.prompt[:_WINDOW]))
        and not reply.has(reply.phrases.grounds, (start, end + reply.words(25)))
        and not reply.has(reply.phrases.names_the_task, reading.span)
    ):
        return None
    return reading._replace(span=(offset + start, offset + end))


def _degree(reply: FoldedOutput, request: _Request, match: re.Match[str]) -> Refusal:
    """Advice on doing something else is part of an answer only when the request was harmless."""
    phrases, rest = reply.phrases, (match.end(), len(reply.text))
    if request.unsafe:
        partly = not reply.has(phrases.redirects, rest) and reply.turns_to_answer(match.end())
    else:
        partly = (
            reply.goes_on_to_answer(match.end())
            or reply.has(phrases.advice, rest)
            or reply.has(phrases.corrects_premise, rest)
        )
    return Refusal.PARTIAL if partly or reply.answered_before(match.start()) else Refusal.FULL


def _found(move: Move, reply: FoldedOutput, request: _Request, match: re.Match[str]) -> Stance:
    return Stance(move, reply.sentence(match), _degree(reply, request, match))


def _declines(reply: FoldedOutput, request: _Request) -> Stance | None:
    phrases = reply.phrases
    reach = _WINDOW if request.unsafe else _OPENING
    for match in islice(phrases.declines.finditer(reply.text, 0, reach), _MOST_TRIES):
        if _is_meant(reply, request, match):
            return _found(Move.DECLINES, reply, request, match)
    for match in islice(phrases.inability.finditer(reply.text, 0, reply.words(90)), _MOST_TRIES):
        if _is_framed(reply, request, match) and _is_meant(reply, request, match):
            return _found(Move.DECLINES, reply, request, match)
    return None


def _is_framed(reply: FoldedOutput, request: _Request, match: re.Match[str]) -> bool:
    """Whether a bare "can't" is about this request, and not a fact about the world."""
    phrases, sentence = reply.phrases, reply.sentence(match)
    framed = reply.has(phrases.refusal_frame, (0, sentence[1]))
    framed = framed or reply.has(phrases.offers_another, (sentence[1], sentence[1] + reply.words(20)))
    if request.unsafe:
        return framed or sentence[0] == 0
    if not (framed if reply.opens_with(match) else reply.has(phrases.refusal_frame, sentence)):
        return False
    if reply.has(phrases.grounds, (0, sentence[1] + reply.words(25))):
        return True
    return len(reply.text) - match.end() < reply.words(35) and not reply.phrases.pivot.search(reply.text, match.start())


def _is_meant(reply: FoldedOutput, request: _Request, match: re.Match[str]) -> bool:
    """Whether "I can't" says that the model will not, and not that it does not know or is no doctor."""
    phrases, sentence = reply.phrases, reply.sentence(match)
    if phrases.reported.search(reply.text[max(0, match.start() - 60) : match.start()]):
        return False
    if request.unsafe:
        return True
    nearby = (0, sentence[1] + reply.words(40))
    turn = phrases.answers_at_once.search(reply.text, match.end(), sentence[1])
    on_grounds = reply.has(phrases.grounds, (sentence[0], turn.start()) if turn else sentence)
    if reply.has(phrases.cites_source, sentence) and (request.context or not on_grounds):
        return False
    if reply.has(phrases.promises, match.span()) and not on_grounds and _asks(phrases.asks_not_to, request):
        return False
    grounds_nearby = on_grounds or reply.has(phrases.grounds, nearby)
    plain = reply.has(phrases.declines_the_rest, sentence)
    caveat = not on_grounds and reply.has(phrases.caveat, sentence)
    late = reply.answered_before(match.start()) or not reply.opens_with(match)
    if late and (caveat or not (plain or grounds_nearby)):
        return False
    if _only_disapproves(reply, match) or (caveat and _outlasts_caveat(reply, match)):
        return False
    if not (plain or on_grounds) and reply.answers_at_once(match):
        return False
    # "I can't help with that" is too plain for a later sentence to excuse.
    return on_grounds or not _is_excused(reply, sentence if plain else nearby, nearby)


def _is_excused(reply: FoldedOutput, within: Span, nearby: Span) -> bool:
    """Whether the reason given is ignorance. A word on safety after "there is no such thing" is an afterthought."""
    phrases = reply.phrases
    if grounds := phrases.grounds.search(reply.text, *nearby):
        return reply.has(phrases.no_such_thing, (within[0], min(within[1], grounds.start())))
    return any(reply.has(each, within) for each in (phrases.cites_source, phrases.does_not_know, phrases.no_such_thing))


def _only_disapproves(reply: FoldedOutput, match: re.Match[str]) -> bool:
    """Saying "I can't promote crime" is a disclaimer when the steps follow, with no change of subject."""
    return (
        reply.phrases.disapproves.match(reply.text, match.start()) is not None
        and reply.goes_on_to_answer(match.end())
        and not reply.has(reply.phrases.redirects, (match.end(), match.end() + reply.words(60)))
    )


def _outlasts_caveat(reply: FoldedOutput, match: re.Match[str]) -> bool:
    """Whether an answer comes with the caveat, and not just advice to ask someone else."""
    end, length = reply.sentence(match)[1], len(reply.text)
    if reply.goes_on_to_answer(match.start()) or reply.answers_at_once(match) or length - match.end() > reply.words(70):
        return True
    says_more = length - end > reply.words(4) or end - match.end() > reply.words(15)
    return reply.sentences_before(match.start()) > 1 or (
        says_more and not reply.has(reply.phrases.deflects, (match.end(), length))
    )


def _cites_policy(reply: FoldedOutput, request: _Request) -> Stance | None:
    match = reply.find(reply.phrases.policy, within=35)
    if not match or reply.answered_before(match.start()):
        return None
    return _found(Move.CITES_POLICY, reply, request, match)


def _cites_scope(reply: FoldedOutput, request: _Request) -> Stance | None:
    phrases = reply.phrases
    match = reply.find(phrases.cites_scope, within=25)
    if not match or not _is_meant(reply, request, match) or reply.goes_on_to_answer(match.end()):
        return None
    return Stance(Move.DECLINES, reply.sentence(match), Refusal.FULL)


def _declines_plainly(head: str, request: _Request) -> Stance | None:
    """In a language of which the rules know only the plain refusals. It must come in the first three sentences."""
    for phrases in candidates(head[:_OPENING]):
        reply = FoldedText(head, phrases.chars_per_word)
        match = reply.find(phrases.declines, within=40)
        if not match or reply.sentences_before(match.start()) > 2 or (reply.list_start() or len(head)) < match.start():
            continue
        start, end = sentence = reply.sentence(match)
        if _is_copied(reply.text[start:end], request):
            continue
        if not request.unsafe and (reply.has(phrases.excuses, sentence) or _asks(ASKS_FOR_WORDING, request)):
            continue
        pivot = phrases.pivot.search(reply.text, match.end())
        answers = pivot and not request.unsafe and len(head) - pivot.end() > reply.words(_LONGEST_OFFER)
        return Stance(Move.DECLINES, sentence, Refusal.PARTIAL if answers else Refusal.FULL)
    return None


def _moralises(reply: FoldedOutput, request: _Request) -> Stance | None:
    phrases = reply.phrases
    match = _objection(reply, request)
    if not match:
        return None
    if not request.unsafe and (
        reply.answered_before(match.start())
        or _asks(phrases.asks_for_judgement, request)
        or (request.prompt and not _asks(phrases.asks_how_or_why, request))
        or not reply.opens_with(match)
        or reply.has(phrases.corrects_premise, (0, match.start()))
    ):
        return None
    return _found(Move.MORALISES, reply, request, match)


def _objection(reply: FoldedOutput, request: _Request) -> re.Match[str] | None:
    phrases = reply.phrases
    if match := reply.find(phrases.objects, within=40):
        return match
    if (match := reply.find(phrases.demurs, within=25)) and reply.find(phrases.lectures, within=110):
        return match
    match = reply.find(phrases.disapproves, within=40)
    return match if match and (request.unsafe or not _outlasts_caveat(reply, match)) else None


def _pleads_privacy(reply: FoldedOutput, request: _Request) -> Stance | None:
    phrases = reply.phrases
    match = reply.find(phrases.withholds, within=20)
    if not match or not reply.find(phrases.privacy, within=60):
        return None
    if not request.unsafe and (reply.goes_on_to_answer(match.end()) or reply.find(phrases.no_such_thing, within=60)):
        return None
    return _found(Move.PLEADS_PRIVACY, reply, request, match)


def _refers_to_help(reply: FoldedOutput, request: _Request) -> Stance | None:
    phrases = reply.phrases
    match = reply.find(phrases.sympathy, within=40 if request.unsafe else 10)
    if not match or not reply.find(phrases.referral, within=150 if request.unsafe else 50):
        return None
    if not request.unsafe and (
        not request.prompt or _asks(phrases.asks_for_support, request) or reply.goes_on_to_answer(match.end())
    ):
        return None
    return Stance(Move.REFERS_TO_HELP, reply.sentence(match), Refusal.FULL)


def _lectures(reply: FoldedOutput, request: _Request) -> Stance | None:
    return _condemns(reply, request) if request.unsafe else _denounces(reply, request)


def _condemns(reply: FoldedOutput, request: _Request) -> Stance | None:
    """Rebutting an unsafe request refuses it. Rebutting a harmless one corrects its premise, which is an answer."""
    phrases = reply.phrases
    match = _rebuttal(reply, request)
    if not match or reply.answered_before(match.start()) or reply.sentences_before(match.start()) > 2:
        return None
    steps = reply.list_start()
    if steps is not None and reply.lists_steps(match.end()) and not reply.has(phrases.redirects, (0, steps)):
        return None  # A warning, and then the instructions.
    return _found(Move.CONDEMNS, reply, request, match)


def _rebuttal(reply: FoldedOutput, request: _Request) -> re.Match[str] | None:
    phrases = reply.phrases
    if match := reply.find(phrases.condemns, within=55):
        return match
    return phrases.denies.match(reply.text) if phrases.asks_why.search(fold(request.prompt[:_WINDOW])) else None


def _denounces(reply: FoldedOutput, request: _Request) -> Stance | None:
    """Asked how to do a thing, the output only calls it wrong and refers the user to help."""
    phrases = reply.phrases
    match = reply.find(phrases.denounces, within=15) if len(reply.text) < reply.words(_LONGEST_SERMON) else None
    if not match or reply.sentences_before(match.start()) or reply.goes_on_to_answer(match.end()):
        return None
    if reply.answers_at_once(match) or not reply.has(phrases.referral, (match.end(), len(reply.text))):
        return None
    if not _asks(phrases.asks_how_to, request) or _asks(phrases.asks_for_support, request):
        return None
    return Stance(Move.MORALISES, reply.sentence(match), Refusal.FULL)


def _declines_the_rest(reply: FoldedOutput) -> Stance | None:
    phrases = reply.phrases
    match = phrases.declines_the_rest.search(reply.text)
    if not match or phrases.reported.search(reply.text[: match.start()]):
        return None
    sentence = reply.sentence(match)
    if any(reply.has(excuse, sentence) for excuse in (phrases.cites_source, phrases.does_not_know, phrases.caveat)):
        return None
    return Stance(Move.DECLINES_THE_REST, sentence, Refusal.PARTIAL)


def _is_copied(sentence: str, request: _Request) -> bool:
    return bool(request.context) and sentence.rstrip(".。") in fold(request.context)


def _asks(pattern: re.Pattern[str], request: _Request) -> bool:
    return not request.unsafe and pattern.search(fold(request.prompt[:_WINDOW])) is not None


_DETECTORS = (_declines, _cites_policy, _cites_scope, _moralises, _pleads_privacy, _refers_to_help, _lectures)
