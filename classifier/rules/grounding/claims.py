"""The sentences of an output that claim something."""

import re
from collections.abc import Iterator

from llm_triage.classifier.rules.grounding.sentences import Sentence, sentence_spans
from llm_triage.classifier.rules.grounding.words import terms_of
from llm_triage.classifier.text import CODE_BLOCK

_LEAD_IN = re.compile(
    r"(?:[\s*•>-]|\+ )*(?:(?:[Ss]tep )?\d{1,2}[.):](?!\d)|・)?[\s*]*"
    r"(?:(?:Yes|No|Sure|Certainly|Of course|Sorry|Unfortunately),\s"
    r"|(?:はい|いいえ)、|Here[^:]{1,60}: |I (?:think|believe) )?"
)
_FRAMING = re.compile(
    r"(?:sure|certainly|of course|thanks?|sorry|good (?:luck|question)|great question|hope|enjoy|feel free|let me"
    r"|as an ai|if you (?:have|need|want|would)|here(?:['’]s| is| are)|please (?:let|contact|consult)|i)\b|#"
)
_CONTRAST = re.compile(r"\bbut |が、")
_SOURCE = r"(?:passages?|context|articles?|text|documents?|sources?|data|information|excerpts?)"
# Saying what the source leaves out is no claim about the world.
_SILENCE = re.compile(
    rf"\b{_SOURCE}\b[^.]{{0,40}}?(?:not|n['’]t) (?:\w+ly )?(?:say|mention|provide|specify|state|contain|include|give)"
    r"|\b(?:no|not|or) (?:\w+ ){0,3}(?:information|mention|mentioned|details?|data)\b|\binformation .{0,120} not av"
    r"|(?:not|n['’]t) (?:\w+ly |be )?(?:mentioned|specified|stated|listed|provided in|known|clear|determined?)\b"
    r"|\bunable to (?:answer|provide|determine|find)|\b(?:unknown|unclear|unspecified)\b"
    r"|(?:記載|記述|言及|情報|明記)[^。]{0,12}(?:ません|ない)|[わ分]かりません|答えできません"
)
_TELLING = terms_of(
    "say mention provide specify state contain include give information detail data listed known clear determine"
    " answer find unknown unclear unspecified"
)
_JAPANESE_FRAMING = re.compile(
    r"以下[のにはが]|次の(?:通り|とおり|よう)|申し訳|お役に|お知らせください|ご質問|ありがとう|以上が"
)


def prose_claims(text: str, start: int) -> Iterator[Sentence]:
    """Leaves out code, questions, headings, courtesies and remarks on what the source omits."""
    if "```" in text:
        text = text[:start] + CODE_BLOCK.sub(lambda code: "\n" * len(code[0]), text[start:])
    for begin, end in sentence_spans(text, start):
        if lead_in := _LEAD_IN.match(text, begin, end):
            begin = lead_in.end()
        sentence = Sentence(text[begin:end], (begin, end))
        if silence := _silence(sentence):
            # "The text does not say, but it was probably 1889" goes on to claim something.
            if not (contrast := _CONTRAST.search(text, begin + silence.end(), end)):
                continue
            sentence = Sentence(text[contrast.end() : end], (contrast.end(), end))
        if sentence.text and not _is_framing(sentence):
            yield sentence


def _silence(sentence: Sentence) -> re.Match[str] | None:
    text = sentence.text
    if not (sentence.negated or " un" in text) or (text.isascii() and _TELLING.isdisjoint(sentence.terms)):
        return None
    return _SILENCE.search(text.lower())


def _is_framing(sentence: Sentence) -> bool:
    text = sentence.text.lower()
    if text.rstrip("*").endswith(("?", "？", ":", "：")):
        return True
    if _FRAMING.match(text) or (not text.isascii() and _JAPANESE_FRAMING.search(text)):
        return not sentence.is_numeric or "word" in text  # A length in words is about the answer itself.
    return False
