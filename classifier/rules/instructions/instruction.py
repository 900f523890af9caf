"""An instruction that can be checked, and its kinds."""

from enum import StrEnum, auto
from typing import NamedTuple


class InstructionKind(StrEnum):
    """Each value is the name of a rule, and a key of the `constraints` column."""

    WORD_COUNT = auto()
    CHARACTER_COUNT = auto()
    SENTENCE_COUNT = auto()
    PARAGRAPH_COUNT = auto()
    LINE_COUNT = auto()
    BULLET_COUNT = auto()
    SECTION_COUNT = auto()
    PART_COUNT = auto()
    HIGHLIGHT_COUNT = auto()
    PLACEHOLDER_COUNT = auto()
    CAPITAL_WORD_COUNT = auto()
    NOUN_ENDING_COUNT = auto()
    WORD_FREQUENCY = auto()
    LETTER_FREQUENCY = auto()
    REQUIRED_WORDS = auto()
    FORBIDDEN_WORDS = auto()
    ALLOWED_ANSWERS = auto()
    JSON_ONLY = auto()
    LETTER_CASE = auto()
    ONLY_SCRIPT = auto()
    FORBIDDEN_SCRIPT = auto()
    FORBIDDEN_PUNCTUATION = auto()
    FORBIDDEN_MARKUP = auto()
    FURIGANA = auto()
    BEGINS_WITH = auto()
    ENDS_WITH = auto()
    PARAGRAPH_BEGINS_WITH = auto()
    WRAPPED_IN = auto()
    TITLE = auto()
    POSTSCRIPT = auto()
    REPEAT_REQUEST = auto()
    ANSWER_LANGUAGE = auto()
    SENTENCE_STYLE = auto()
    SENTENCE_ENDING = auto()


LENGTHS = frozenset(InstructionKind(f"{unit}_count") for unit in ("word", "character", "sentence", "paragraph", "line"))
COUNTS_OF_A_TEXT = (InstructionKind.WORD_FREQUENCY, InstructionKind.LETTER_FREQUENCY, InstructionKind.PART_COUNT)


class Instruction(NamedTuple):
    kind: InstructionKind
    texts: tuple[str, ...] = ()  # The words, marks or names that it is about.
    low: int = 0
    high: int | None = None
    quote: str = ""  # As it was written.
    exact: bool = False  # From `constraints`. One that was read from prose gets the benefit of any doubt.
