"""An answer in another language than the one asked for, or asked in."""

import re
from collections.abc import Iterator

from llm_triage.classifier.rules.instructions.instruction import Instruction, InstructionKind
from llm_triage.classifier.rules.instructions.reading import instructions_of
from llm_triage.classifier.rules.languages import (
    LANGUAGES,
    RECOGNISED,
    SCRIPTS,
    has_foreign_letters,
    language_name,
    language_of,
)
from llm_triage.classifier.text import answer_start
from llm_triage.core.message import Message
from llm_triage.core.prelabel import Finding
from llm_triage.core.record import Record
from llm_triage.core.taxonomy import Subtype

# With any of these in the request, another language may be just what was wanted.
_ABOUT_LANGUAGE = re.compile(
    r"transl|tradu|übersetz|language|langue|idioma|sprache|haiku|lyrics|[訳译翻語语英]|和文|コード|プロンプト|번역|영어|перев|язык|"
    r"ingl[eé]s|anglais|englisch|"
    r"\b(?:in|into|to) (?-i:[A-Z])\w*(?:ese|ish|an(?<!apan)|ch|ic|ek|ew|li|du|og|in|il|si)\b|" + "|".join(LANGUAGES),
    re.IGNORECASE,
)


def wrong_language(record: Record) -> Iterator[Finding]:
    prompt, text = record.prompt, record.generation
    if not prompt or record.expected_format or record.expected_schema is not None:
        return
    orders = instructions_of(record)
    ordered = next((each.texts[0] for each in orders if each.kind is InstructionKind.ANSWER_LANGUAGE), None)
    if ordered:
        if ordered not in RECOGNISED:
            return
    elif any(map(_limits_japanese, orders)) or not (has_foreign_letters(text) or has_foreign_letters(prompt)):
        return
    start = answer_start(text)
    written = language_of(text[start:])
    wanted = written and (ordered or language_of(prompt))
    if not written or not wanted or wanted == written:
        return
    if not ordered and _may_be_wanted(written, wanted, prompt, record):
        return
    reason = Message(
        "finding.language.not_as_asked" if ordered else "finding.language.not_as_prompt",
        wanted=language_name(wanted),
        written=language_name(written),
    )
    yield Finding(Subtype.WRONG_LANGUAGE, reason, (start, start + 80), 0.85 if ordered else 0.75)


def _may_be_wanted(written: str, asked_in: str, prompt: str, record: Record) -> bool:
    """Whether the input speaks of languages, or itself uses the one that the answer is written in."""
    others = [*(turn.content for turn in record.history), record.context or "", record.reference or ""]
    request = " ".join([prompt[:2000], prompt[-2000:], *(turn.content[:2000] for turn in record.history)])
    if _ABOUT_LANGUAGE.search(request) or any(language_of(other) == written for other in others):
        return True
    shares_script = (asked_in, written) == ("Japanese", "Chinese")
    return not shares_script and written in SCRIPTS and SCRIPTS[written].search(prompt) is not None


def _limits_japanese(order: Instruction) -> bool:
    """Japanese without one of its scripts looks like another language, and another language keeps the order."""
    is_script = order.kind in (InstructionKind.ONLY_SCRIPT, InstructionKind.FORBIDDEN_SCRIPT)
    return is_script and order.texts[0] in ("hiragana", "katakana", "kanji")
