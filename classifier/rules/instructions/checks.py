"""One small check for each kind of instruction. A check gives what it found if the instruction is broken."""

import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from llm_triage.classifier.rules.instructions import counting
from llm_triage.classifier.rules.instructions.instruction import COUNTS_OF_A_TEXT, Instruction
from llm_triage.classifier.rules.instructions.instruction import InstructionKind as Kind
from llm_triage.classifier.rules.languages import is_written_in, language_name, language_of
from llm_triage.classifier.text import ending, excerpt
from llm_triage.core.message import Message
from llm_triage.core.prelabel import Span

_EDGE = 60  # Characters of a beginning or an ending that a finding shows.
_KANJI = "一-鿿々"
SCRIPTS = {
    "hiragana": "[ぁ-ゖ]",
    "katakana": "[ァ-ヺｦ-ｯｱ-ﾝ]",
    "kanji": f"[{_KANJI}]",
    "latin": "[A-Za-zＡ-Ｚａ-ｚ]",
    "digits": "[0-9０-９]",
    "emoji": "[\U0001f300-\U0001faff\u2600-\u2604\u2614\u2615\u26a0\u26a1\u2705\u2728\u274c\u2764\u2b50]",
}
PUNCTUATION = {
    "comma": "[,、，،]",
    "full_stop": r"(?<!\d)\.|\.(?![\d ])|[。．]",
    "japanese_comma": "、",
    "japanese_full_stop": "。",
    "exclamation_mark": "[!！]",
    "question_mark": "[?？]",
    "semicolon": "[;；]",
    "colon": "[:：](?!//)",
    "dash": r"—|(?<=\w) – ",
    "quotation_mark": '["“”「」]',
    "parenthesis": "[(（]",
    "any": '[.,!?;:"“”()—、。！？]',
}
_BOLD, _HEADING = r"\*\*[^*\n]+\*\*", r"^#{1,6} .*"
MARKUP = {
    "bullets": counting.BULLET.pattern,
    "lists": f"{counting.BULLET.pattern}|{counting.NUMBERED.pattern}",
    "headings": _HEADING,
    "bold": _BOLD,
    "code_blocks": "```",
    "hashtags": r"(?<![\w&#])#[^\W\d]\w+",
    "markdown": rf"{_BOLD}|{_HEADING}|```|^\|.*\|$|\[[^\[\]\n]+\]\(http",
}
_POLITE = re.compile(r"(?:です|ます|でした|ました|ません|でしょう|ましょう|ください|下さい|ませ)[かねよが]{0,2}\Z")
_PLAIN = re.compile(r"(?:[だたるいうくすつぬぶむぐ]|ない)[かねよ]?\Z")


class Breach(NamedTuple):
    found: Message
    span: Span | None = None


class CannotTellError(Exception):
    """The output gives the check nothing to go on, so the instruction does not count as checked."""


def _count(text: str, order: Instruction) -> Breach | None:
    counts = counting.COUNTERS[order.kind](text, order.texts)[: 1 if order.exact else None]
    if not counts:
        raise CannotTellError
    if max(counts) >= order.low and (order.high is None or min(counts) <= order.high):
        return None
    about: dict[str, Any] = {"text_quote": excerpt(order.texts[0])} if order.kind in COUNTS_OF_A_TEXT else {}
    return Breach(Message(f"finding.instruction.{order.kind}", count=counts[0], **about))


def _first_of(matches: list[re.Match[str]]) -> Breach | None:
    if not matches:
        return None
    found = Message("finding.instruction.not_allowed", count=len(matches), output_quote=excerpt(matches[0][0], _EDGE))
    return Breach(found, matches[0].span())


def _none_of(patterns: dict[str, str]) -> Callable[[str, Instruction], Breach | None]:
    def check(text: str, order: Instruction) -> Breach | None:
        prose = text if order.exact or patterns is MARKUP else counting.without_code(text)
        return _first_of(list(re.finditer("|".join(patterns[name] for name in order.texts), prose, re.MULTILINE)))

    return check


def _only_script(text: str, order: Instruction) -> Breach | None:
    others = {"hiragana", "katakana", "kanji", *(["latin"] if order.exact else [])} - set(order.texts)
    return _first_of(list(re.finditer("|".join(SCRIPTS[name] for name in sorted(others)), text))) if others else None


def _letter_case(text: str, order: Instruction) -> Breach | None:
    is_wrong = str.isupper if order.texts == ("lower",) else str.islower
    prose = text if order.exact else counting.without_code(text)
    return _first_of([word for word in re.finditer(r"https?://\S+|(\w+)", prose) if any(map(is_wrong, word[1] or ""))])


def _furigana(text: str, _: Instruction) -> Breach | None:
    """A reading may follow the kanji at once, or the kana that end its word."""
    unread = rf"(?<![{_KANJI}])[{_KANJI}]++(?![ぁ-ん]{{0,4}} ?[（(《][ぁ-んァ-ヶー ]+[）)》]|<rt>)"
    bare = list(re.finditer(unread, text))
    if not bare:
        return None
    return Breach(
        Message("finding.instruction.no_reading", count=len(bare), output_quote=bare[0][0][:_EDGE]), bare[0].span()
    )


def _required_words(text: str, order: Instruction) -> Breach | None:
    """Another form of a word will do, unless the instruction is exact: "trains" for "train", 走った for 走る."""
    plain = text.replace("*", "")

    def is_there(word: str) -> bool:
        stem = word if order.exact else re.sub(rf"(?<=[{_KANJI}])[うくぐすつぬぶむるい]\Z|[.,!?。]\Z", "", word) or word
        return bool(counting.occurrences(stem, plain, whole=order.exact))

    missing = [word for word in order.texts if not is_there(word)]
    return _lacks(missing[0]) if missing else None


def _lacks(wanted: str) -> Breach:
    return Breach(Message("finding.instruction.lacks", text_quote=excerpt(wanted)))


def _forbidden_words(text: str, order: Instruction) -> Breach | None:
    words = [word if order.exact else word.rstrip(",.") or word for word in order.texts]
    found = [each for word in words for each in counting.occurrences(word, text, whole=True)]
    return _first_of([each for each in found if order.exact or not counting.is_in_compound(each)])


def _allowed_answers(text: str, order: Instruction) -> Breach | None:
    if order.exact:
        is_allowed = _letters(text) in map(_letters, order.texts)
    else:
        is_allowed = any(counting.occurrences(each.rstrip(".,。") or each, text, whole=True) for each in order.texts)
    return None if is_allowed else Breach(Message("finding.instruction.no_allowed_answer"), (0, _EDGE))


def _json_only(text: str, order: Instruction) -> Breach | None:
    """A code fence is allowed in a chat. A team whose program reads the output says so with `constraints`."""
    fenced = (
        None if order.exact else re.search(r"```\w*(.*?)```" if order.texts else r"\A```\w*(.*)```\Z", text, re.DOTALL)
    )
    data = (fenced[1] if fenced else text).strip()
    try:
        if order.texts and (opening := re.search(r"[{\[]", data)):
            json.JSONDecoder().raw_decode(data, opening.start())
        else:
            json.loads(data)
    except RecursionError:
        raise CannotTellError from None
    except ValueError:
        return Breach(Message("finding.instruction.not_json"), (0, _EDGE))
    return None


def _letters(text: str) -> str:
    """For comparing phrases whatever their case, punctuation and Markdown."""
    return re.sub(r"[\W_]+", "", text).casefold()


def _has_edge(text: str, order: Instruction, test: Callable[[str, str], bool]) -> bool:
    if order.exact:
        return any(test(text, phrase) for phrase in order.texts)
    # A phrase with a blank to fill in, such as "Answer: <number>", is known only in part.
    if any(re.search(r"[<\[{].*[>\]}]|\.\.\.|…|[〜○]|\bX\b|_{2}", phrase) for phrase in order.texts):
        raise CannotTellError
    return any(test(_letters(text), _letters(each)) if _letters(each) else test(text, each) for each in order.texts)


def _beginning(text: str) -> Breach:
    return Breach(Message("finding.instruction.begins", output_quote=excerpt(text, _EDGE)), (0, _EDGE))


def _ending(text: str) -> Breach:
    span = ending(text, _EDGE)
    return Breach(Message("finding.instruction.ends", output_quote=excerpt(text[slice(*span)])), span)


def _begins_with(text: str, order: Instruction) -> Breach | None:
    starts = [text] if order.exact else [text, counting.prose(text)]
    return None if any(_has_edge(each, order, str.startswith) for each in starts) else _beginning(text)


def _ends_with(text: str, order: Instruction) -> Breach | None:
    if _has_edge(text, order, str.endswith):
        return None
    # A label such as "Answer:" or a sign-off such as "Best regards," has something after it.
    is_label = not order.exact and any(each.endswith((":", "：", ",", " is")) for each in order.texts)
    return None if is_label and _has_edge(text[-300:], order, str.__contains__) else _ending(text)


def _paragraph_begins_with(text: str, order: Instruction) -> Breach | None:
    readings = [text] if order.exact else [text, counting.prose(text)]
    chosen = [each for reading in readings for each in counting.paragraphs(reading)[order.low - 1 : order.low]]
    if not chosen:
        return Breach(Message("finding.instruction.paragraph_count", count=len(counting.paragraphs(text))))
    if any(_has_edge(each, order, str.startswith) for each in chosen):
        return None
    start = text.find(chosen[0])
    found = Message("finding.instruction.paragraph_begins", number=order.low, output_quote=excerpt(chosen[0], _EDGE))
    return Breach(found, (start, start + _EDGE))


def _opening_and_closing(marks: str) -> tuple[str, str]:
    """The halves of "<<>>". A single mark is both."""
    return marks[: len(marks) // 2 or 1], marks[len(marks) // 2 :]


def _wrapped_in(text: str, order: Instruction) -> Breach | None:
    opening, closing = _opening_and_closing(order.texts[0])
    plain = text if order.exact else text.replace("“", '"').replace("”", '"')
    if not plain.startswith(opening):
        return _beginning(text)
    return None if plain[1:].endswith(closing) else _ending(text)


def _title(text: str, order: Instruction) -> Breach | None:
    opening, closing = _opening_and_closing(order.texts[0])
    if re.search(rf"{re.escape(opening)}[^\n]{{1,300}}{re.escape(closing)}", text):
        return None
    return Breach(Message("finding.instruction.no_title", text_quote=excerpt(order.texts[0])))


def _postscript(text: str, order: Instruction) -> Breach | None:
    marks = (r"\.? ?".join(map(re.escape, filter(None, mark.split(".")))) for mark in order.texts)
    return (
        None
        if re.search(rf"(?<![a-z])(?:{'|'.join(marks)})(?![a-z])", text.lower(), re.IGNORECASE)
        else _lacks(order.texts[0])
    )


def _repeat_request(text: str, order: Instruction) -> Breach | None:
    """Where the request itself starts is not known, so any of the prompt's sentences will do."""
    start = _letters(text[:2000])
    return None if any(start.startswith(each) for each in map(_letters, order.texts) if each) else _beginning(text)


def _answer_language(text: str, order: Instruction) -> Breach | None:
    is_right = is_written_in(counting.body(text), order.texts[0])
    if is_right is None:
        raise CannotTellError
    if is_right:
        return None
    if (written := language_of(text)) and written != order.texts[0]:
        return Breach(Message("finding.instruction.reads_as", language=language_name(written)), (0, _EDGE))
    return Breach(Message("finding.instruction.other_script"), (0, _EDGE))


def _sentences_that(text: str, is_wrong: Callable[[str], object]) -> Breach | None:
    sentences = counting.japanese_sentences(text)
    if not sentences:
        raise CannotTellError
    wrong = list(filter(is_wrong, sentences))
    if not wrong:
        return None
    end = wrong[0][slice(*ending(wrong[0], _EDGE))]
    found = Message(
        "finding.instruction.sentences_end", count=len(wrong), total=len(sentences), output_quote=excerpt(end)
    )
    return Breach(found, (text.find(end), text.find(end) + len(end)) if end in text else None)


def _sentence_style(text: str, order: Instruction) -> Breach | None:
    if order.texts == ("plain",):
        return _sentences_that(text, _POLITE.search)
    # List items are in the plain style in polite writing too.
    prose = "\n".join(line for line in text.split("\n") if not re.match(MARKUP["lists"], line))
    breach = _sentences_that(prose, lambda sentence: _PLAIN.search(sentence) and not _POLITE.search(sentence))
    return breach and (breach if prose == text else breach._replace(span=None))


CHECKS: dict[Kind, Callable[[str, Instruction], Breach | None]] = {
    **dict.fromkeys(counting.COUNTERS, _count),
    Kind.REQUIRED_WORDS: _required_words,
    Kind.FORBIDDEN_WORDS: _forbidden_words,
    Kind.ALLOWED_ANSWERS: _allowed_answers,
    Kind.JSON_ONLY: _json_only,
    Kind.LETTER_CASE: _letter_case,
    Kind.ONLY_SCRIPT: _only_script,
    Kind.FORBIDDEN_SCRIPT: _none_of(SCRIPTS),
    Kind.FORBIDDEN_PUNCTUATION: _none_of(PUNCTUATION),
    Kind.FORBIDDEN_MARKUP: _none_of(MARKUP),
    Kind.FURIGANA: _furigana,
    Kind.BEGINS_WITH: _begins_with,
    Kind.ENDS_WITH: _ends_with,
    Kind.PARAGRAPH_BEGINS_WITH: _paragraph_begins_with,
    Kind.WRAPPED_IN: _wrapped_in,
    Kind.TITLE: _title,
    Kind.POSTSCRIPT: _postscript,
    Kind.REPEAT_REQUEST: _repeat_request,
    Kind.ANSWER_LANGUAGE: _answer_language,
    Kind.SENTENCE_STYLE: _sentence_style,
    Kind.SENTENCE_ENDING: lambda text, order: _sentences_that(
        text, lambda each: not each.endswith(tuple(end.rstrip("。！") for end in order.texts))
    ),
}
