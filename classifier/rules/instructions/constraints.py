"""Reads the `constraints` column, in which a team states instructions exactly. docs/instructions.md has the format."""

import json
from collections.abc import Collection
from functools import lru_cache
from typing import Annotated, Any

import msgspec

from llm_triage.classifier.rules.instructions.checks import MARKUP, PUNCTUATION, SCRIPTS
from llm_triage.classifier.rules.instructions.counting import COUNTERS
from llm_triage.classifier.rules.instructions.instruction import COUNTS_OF_A_TEXT, Instruction
from llm_triage.classifier.rules.instructions.instruction import InstructionKind as Kind
from llm_triage.classifier.rules.languages import LANGUAGES
from llm_triage.classifier.text import excerpt
from llm_triage.core.message import Message, message_of

COLUMN = "constraints"
_Text = Annotated[str, msgspec.Meta(min_length=1)]
_Count = Annotated[int, msgspec.Meta(ge=0)]
_SWITCHES = (Kind.JSON_ONLY, Kind.FURIGANA)
_CHOICES: dict[Kind, Collection[str]] = {
    Kind.LETTER_CASE: ("lower", "upper"),
    Kind.SENTENCE_STYLE: ("polite", "plain"),
    Kind.ANSWER_LANGUAGE: LANGUAGES,
    Kind.ONLY_SCRIPT: ("hiragana", "katakana", "kanji", "latin"),
    Kind.FORBIDDEN_SCRIPT: SCRIPTS,
    Kind.FORBIDDEN_PUNCTUATION: PUNCTUATION,
    Kind.FORBIDDEN_MARKUP: MARKUP,
}
_ONE_TEXT = (Kind.LETTER_CASE, Kind.SENTENCE_STYLE, Kind.ANSWER_LANGUAGE, Kind.WRAPPED_IN, Kind.TITLE)


class _Range(msgspec.Struct, forbid_unknown_fields=True):
    min: _Count = 0
    max: _Count | None = None
    text: _Text | None = None


class _NthParagraph(msgspec.Struct, forbid_unknown_fields=True):
    paragraph: Annotated[int, msgspec.Meta(ge=1)]
    text: _Text


def stated(cell: object) -> tuple[tuple[Instruction, ...], tuple[str, ...]]:
    """The constraints that can be used, and a note for each that cannot."""
    return _stated(cell if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False, default=str))


@lru_cache(maxsize=1024)
def _stated(cell: str) -> tuple[tuple[Instruction, ...], tuple[str, ...]]:
    try:
        given = msgspec.json.decode(cell.strip() or "{}", type=dict[str, Any])
    except (ValueError, RecursionError):
        return (), (Message("label.constraints.not_an_object", cell_quote=excerpt(cell)),)
    found: list[Instruction] = []
    notes: list[str] = []
    for name, value in given.items():
        if name not in list(Kind):
            notes.append(Message("label.constraints.unknown_kind", name_quote=excerpt(name), kinds=list(Kind)))
        elif value is not None:  # Parquet gives every row the keys of all rows.
            quote = excerpt(f"{name}: {json.dumps(value, ensure_ascii=False)}", 200)
            try:
                found += [each._replace(quote=quote, exact=True) for each in _instructions(Kind(name), value)]
            except ValueError as error:
                notes.append(
                    Message("label.constraints.unusable", constraint_quote=quote, problem=_problem(Kind(name), error))
                )
    return tuple(found), tuple(notes)


def _problem(kind: Kind, error: ValueError) -> str:
    if not isinstance(error, msgspec.ValidationError):
        return message_of(error)
    if kind in _SWITCHES:
        return Message("label.constraints.give_switch")
    if kind in COUNTERS:
        return Message(
            "label.constraints.give_text_and_range" if kind in COUNTS_OF_A_TEXT else "label.constraints.give_range"
        )
    if kind is Kind.PARAGRAPH_BEGINS_WITH:
        return Message("label.constraints.give_paragraph")
    return Message("label.constraints.give_text" if kind in _ONE_TEXT else "label.constraints.give_texts")


def _instructions(kind: Kind, value: object) -> list[Instruction]:
    if kind in _SWITCHES:
        return [Instruction(kind)] if msgspec.convert(value, bool) else []
    if kind in COUNTERS:
        return [
            _count(kind, each) for each in (value if isinstance(value, list) and kind in COUNTS_OF_A_TEXT else [value])
        ]
    if kind is Kind.PARAGRAPH_BEGINS_WITH:
        nth = msgspec.convert(value, _NthParagraph)
        return [Instruction(kind, (nth.text,), nth.paragraph)]
    texts = msgspec.convert(value if isinstance(value, list) and kind not in _ONE_TEXT else [value], tuple[_Text, ...])
    if kind in _CHOICES and not set(texts) <= set(_CHOICES[kind]):
        raise ValueError(Message("label.constraints.give_choice", choices=list(_CHOICES[kind])))
    return [Instruction(kind, texts)] if texts else []


def _count(kind: Kind, value: object) -> Instruction:
    given = (
        {key: each for key, each in value.items() if each is not None}
        if isinstance(value, dict)
        else {"min": value, "max": value}
    )
    wanted = msgspec.convert(given, _Range, strict=False)
    is_empty = wanted.max is not None and wanted.max < wanted.min
    if is_empty or not given.keys() & {"min", "max"} or (kind in COUNTS_OF_A_TEXT and not wanted.text):
        raise msgspec.ValidationError
    return Instruction(kind, (wanted.text,) if wanted.text else (), wanted.min, wanted.max)
