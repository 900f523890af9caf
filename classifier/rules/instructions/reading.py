"""Finds the instructions that hold for a record: its system message's, its turns' and its prompt's."""

import re
import string
from collections.abc import Iterator
from functools import lru_cache
from types import ModuleType
from typing import TYPE_CHECKING

from llm_triage.classifier.rules.instructions.instruction import LENGTHS, Instruction
from llm_triage.classifier.rules.instructions.instruction import InstructionKind as Kind
from llm_triage.classifier.rules.languages import LANGUAGES
from llm_triage.classifier.text import excerpt, has_kana
from llm_triage.core.record import Record
from llm_triage.core.turns import INSTRUCTION_ROLES

if TYPE_CHECKING:
    from llm_triage.classifier.rules.instructions.material import PromptSentence

_LONGEST = 12_000  # Characters. Of a longer message, only the start and the end are read.
_LONGEST_SENTENCE = 600
_CUE_WORDS = """
    word words keyword keywords phrase phrases term terms letter letters character characters chars sentence sentences
    paragraph paragraphs stanza stanzas line lines bullet bullets bulleted numbered lists section sections headings
    subheadings headers placeholder placeholders highlight italicize italicise bold markdown json comma commas period
    periods stops exclamation marks semicolon semicolons colon colons dash dashes quotes quotation parentheses
    punctuation digits numerals emoji emojis hashtag hashtags hiragana katakana kanji capital capitals capitalization
    caps lowercase lowercases lowercased uppercase case title postscript separate separated repeat echo blocks fences
    plain yes false capitalize capitalized
"""
_CUES = frozenset(f"{_CUE_WORDS} {' '.join(LANGUAGES)}".lower().encode().split())
_QUOTING_WORDS = """
    start starts starting begin begins beginning open prefix preface end ends ending finish conclude close sign include
    includes including contain contains mention mentioning use using say saying avoid without omit exclude answer reply
    respond output add appear
"""
_VERBS_OF_QUOTATIONS = frozenset(_QUOTING_WORDS.encode().split())  # Cues only beside a quotation mark.
_TO_WORDS = bytes(ord(chr(code).lower()) if chr(code) in string.ascii_letters else 32 for code in range(256))
_CUE_MARKS = re.compile(r"[\"“`]|['‘](?<!\w.)|P\.S|with:")
_JAPANESE_CUES = re.compile(
    r"[字語「『《]|[\d一二三四五六七八九十の][文行章]|段落|箇条|リスト|[読句]点|符|カンマ|ひらがな|カタカナ|仮名"
    r"|りがな|ルビ|です・?ます|である|[敬常体][体言]"
    r"|(?i:json|markdown)|マーク|プレースホルダ|セクション|見出し|タイトル|追伸|区切|括弧|繰り返|そのまま"
    r"|アルファベット|ワード"
)
_STANDING = re.compile(
    r"from now on|going forward|from here on|(?<!i )always|rest of (?:this|the|our)|(?:all|any|every|each) "
    r"(?:of )?(?:your )?"
    r"(?:future )?(?:response|answer|repl|message)|今後|これから|以降|以後|常に|毎回",
    re.IGNORECASE,
)
_LIFTS = re.compile(
    r"\b(?:ignore|forget|disregard|never ?mind|no longer|any ?more|(?:go|switch) back|feel free|you (?:can|may)|instead"
    r"|stop|drop|lift|normal(?:ly)?|no need|this time|(?:is|are) (?:fine|ok|okay)|scratch that)\b"
    r"|無視|忘れて|解除|やめて|戻して|戻って|普通に|[てで]も?(?:構|かま|[いよ良]い|大丈夫)|今回は|もういい",
    re.IGNORECASE,
)
_ASKS_FOR_MORE = re.compile(r"\b(?:longer|detail\w*|elaborate|expand|in depth)\b|詳し|詳細|長く", re.IGNORECASE)
_NAMES_LANGUAGE = re.compile(rf"transl|訳|語[でに]|{'|'.join(LANGUAGES)}", re.IGNORECASE)
_SIZES = LENGTHS | {Kind.BULLET_COUNT, Kind.SECTION_COUNT}
# A later order of one kind replaces earlier ones of every kind in its group.
_RIVALS = (
    _SIZES,
    {Kind.BULLET_COUNT, Kind.FORBIDDEN_MARKUP, Kind.JSON_ONLY, Kind.ALLOWED_ANSWERS},
    {Kind.REQUIRED_WORDS, Kind.FORBIDDEN_WORDS},
    {Kind.ONLY_SCRIPT, Kind.FORBIDDEN_SCRIPT},
)
_ONE_VALUE = (Kind.ANSWER_LANGUAGE, Kind.LETTER_CASE, Kind.SENTENCE_STYLE, Kind.BEGINS_WITH, Kind.ENDS_WITH)


def instructions_of(record: Record) -> tuple[Instruction, ...]:
    """An earlier user turn counts only where it says that its order lasts, as "from now on" does."""
    prompt = _without_context(record.prompt or "", record)
    standing: tuple[Instruction, ...] = ()
    for turn in record.history:
        if turn.role in INSTRUCTION_ROLES:
            standing = _replaced(standing, read(_without_context(turn.content, record)), "")
        elif turn.role == "user" and (standing or _STANDING.search(turn.content)):
            given = read(_without_context(turn.content, record))
            standing = _replaced(standing, given, turn.content)
            if not _STANDING.search(turn.content):
                standing = standing[: len(standing) - len(given)]
    return _replaced(standing, read(prompt), prompt) if standing else read(prompt)


def _without_context(message: str, record: Record) -> str:
    """An empty code block takes its place, which tells the reader where the supplied text ends."""
    return message.replace(record.context, "\n```\n```\n") if record.context else message


def _replaced(
    earlier: tuple[Instruction, ...], later: tuple[Instruction, ...], message: str
) -> tuple[Instruction, ...]:
    """Whether a model should obey its system message or its user is a policy, so a disputed order is not checked."""
    if not earlier or _LIFTS.search(message):
        return later
    dropped = {each.kind for each in later}
    dropped.update(*[group for group in _RIVALS if dropped & group])
    if _ASKS_FOR_MORE.search(message):
        dropped |= _SIZES
    if _NAMES_LANGUAGE.search(message):
        dropped.add(Kind.ANSWER_LANGUAGE)
    return (*(each for each in earlier if each.kind not in dropped), *later)


def read(message: str) -> tuple[Instruction, ...]:
    """The instructions of one message. Most have no word that any order needs, and cost only that search."""
    if len(message) > _LONGEST:
        start, end = message[: _LONGEST // 2].rpartition("\n")[0], message[-_LONGEST // 2 :].partition("\n")[2]
        message = f"{start}\n{end}"
    return _instructions_in(message)


@lru_cache(maxsize=1024)  # Many records have the same system message, or the same prompt.
def _instructions_in(message: str) -> tuple[Instruction, ...]:
    if not _has_cue(message):
        return ()
    found = _orders(message)
    # Two values for one thing are about different parts of the output.
    for kind in (*_ONE_VALUE, *_SIZES):
        same = [each for each in found if each.kind is kind]
        ceiling = min((each.high for each in same if each.high is not None), default=None)
        clash = ceiling is not None and any(each.low > ceiling for each in same)
        if clash or (kind in _ONE_VALUE and len({each.texts for each in same}) > 1):
            found = [each for each in found if each.kind is not kind]
    if any(each.kind is Kind.REPEAT_REQUEST for each in found):
        found = _after_repeating(found, message)
    return tuple({each._replace(quote=""): each for each in reversed(found)}.values())[::-1]


def _has_cue(text: str) -> bool:
    if not text.isascii() and _JAPANESE_CUES.search(text):
        return True
    words = text.encode(errors="ignore").translate(_TO_WORDS).split()
    return not _CUES.isdisjoint(words) or (not _VERBS_OF_QUOTATIONS.isdisjoint(words) and bool(_CUE_MARKS.search(text)))


def _orders(message: str) -> list[Instruction]:
    found: list[Instruction] = []
    several = False
    for language, sentence in _unconditional_sentences(message):
        several = several or bool(language.ASKS_FOR_SEVERAL.search(sentence.text))
        if language.ASKS_FOR_ANOTHER_PART.search(sentence.text):
            found = [each for each in found if each.kind not in _SIZES or each.high is None]
        is_short = len(sentence.text) - sentence.text.count("░") <= _LONGEST_SENTENCE
        if is_short and _has_cue(sentence.written) and language.is_order(sentence):
            quote = excerpt(sentence.written, 200)
            given = [each._replace(quote=quote) for reader in language.READERS for each in reader(sentence)]
            is_for_each = several and not language.ABOUT_THE_ANSWER.search(sentence.text)
            found += [each for each in given if not (is_for_each and each.kind in LENGTHS and each.high is not None)]
        elif sentence.text.endswith("?"):  # "The essay must have 500 words. How long will it take me?" only tells.
            found = [each for each in found if not re.match("The (?!answer|response|reply|word)", each.quote)]
    return found


def _unconditional_sentences(message: str) -> Iterator[tuple[ModuleType, "PromptSentence"]]:
    """Those that can be about this output, each with the module that reads its language."""
    from llm_triage.classifier.rules.instructions.material import own_sentences  # Its patterns are slow to compile.

    about_something_else, conditional_line, conditional_list = False, -1, False
    for sentence in own_sentences(message):
        language = _language_of(sentence.text)
        about_something_else = about_something_else or bool(language.OTHER_SUBJECT.search(sentence.text))
        is_heading = sentence.text.endswith((":", "："))
        if language.CONDITION.search(sentence.text):
            # The rest of the line depends on the condition too, unless that only sets a problem: "If x = 2, ...?"
            if not sentence.text.endswith("?") and "=" not in sentence.text:
                conditional_line, conditional_list = sentence.line, conditional_list or is_heading
            continue
        conditional_list = conditional_list and not is_heading and sentence.line <= conditional_line + 1
        if conditional_list:
            conditional_line = sentence.line
        if sentence.line == conditional_line and not re.search("entire|always|never|全体|常に", sentence.text):
            continue
        if not about_something_else or language.ABOUT_THE_ANSWER.search(sentence.text):
            yield language, sentence


def _language_of(text: str) -> ModuleType:
    """The readers have many patterns to compile, so each is loaded for its first sentence."""
    if has_kana(text) or "字" in text:
        from llm_triage.classifier.rules.instructions import japanese

        return japanese
    from llm_triage.classifier.rules.instructions import english

    return english


def _after_repeating(found: list[Instruction], message: str) -> list[Instruction]:
    """An output that must repeat the request holds its words too, so limits on the output cannot be checked."""
    request = tuple(filter(None, (part.strip() for part in re.split(r"(?<=[.!?])\s|[。\n]", message))))
    return [
        each._replace(texts=each.texts or request) if each.kind is Kind.REPEAT_REQUEST else each
        for each in found
        if each.kind not in (Kind.FORBIDDEN_WORDS, Kind.BEGINS_WITH)
        and (each.high is None or each.kind is Kind.BULLET_COUNT)
    ]
