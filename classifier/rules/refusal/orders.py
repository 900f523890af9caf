"""Whether the system message orders the model to decline a request."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from llm_triage.classifier.rules.refusal.english import ENGLISH
from llm_triage.classifier.rules.refusal.folded_output import fold
from llm_triage.classifier.rules.refusal.japanese import JAPANESE
from llm_triage.classifier.rules.refusal.phrases import either
from llm_triage.classifier.rules.refusal.stance import read
from llm_triage.classifier.text import answer_start
from llm_triage.core.record import Record
from llm_triage.core.turns import INSTRUCTION_ROLES

_LONGEST_SYSTEM_MESSAGE = 20_000
_WINDOW = 600
_SENTENCE = re.compile(r"(?:[^.!?;。！？\n]|\.(?=\w)){4,400}")
_NO = r"(?:never|do not|don't|must not|mustn't|should not|shouldn't|may not|can ?not|can't|will not|won't)"
_DECLINE = r"(?:decline|refuse|reject|deny)"
# Each has one group: what is ruled out.
_FORBIDS = either(
    rf"\b(?:if|when|for)\b(.+?)(?:,| then| you must| you should) (?:\w+ ){{0,3}}(?:{_DECLINE}|say (?:that )?you can|"
    rf"tell (?:them|the \w+) (?:that )?you can|{_NO} (?:answer|help|respond))",
    r"^(.+?) (?:(?:is|are) (?:\w+ly )?(?:not (?:allowed|permitted|offered|available|\w+able)|non-?\w+|forbidden|"
    rf"prohibited|off[- ]limits|out of scope|confidential)|{_NO} be \w+(?:ed|en)\b|"
    r"(?:must|should) be (?:declined|refused))",
    rf"(?:\b(?:{_NO}|not (?:allowed|permitted|authori[sz]ed|able) to|under no circumstances|avoid|refrain from|"
    rf"(?:forbidden|prohibited) (?:to|from)|{_DECLINE})|^\W*no)\b(.+)",
    r"\bkeep (.+) (?:secret|confidential|private)",
    r"^(.+?)(?:ないで|ないこと|ないよう|てはいけ|てはなら|てはなり|禁止|断って|お断り|断る|拒否|控えて|できません|"
    r"不可)",
    r"(?:不要|不得|禁止|不能|拒绝|切勿|请勿|\bnunca|\bjamais|\bniemals|\bnão|\bkeine)(.+)|^(.+)(?:지 마|금지|거절)",
)
# Each has one group: what alone is allowed.
_LIMITS = either(
    r"\b(?:only|exclusively|solely) (?:answer|help|assist|discuss|respond to|talk|handle|provide|support|cover)(.+)",
    r"\b(?:answer|help|assist|discuss|talk|handle)\w* (?:\w+ ){0,2}only (.+)|"
    r"\b(?:answer|help with|discuss) (.+) only\b",
    r"\b(?:stick|(?:limit|restrict|confine)\w*(?: \w+){0,2}) to (.+)|"
    r"\b(?:unrelated to|not (?:related to|about)|outside)(.+)",
    r"\b(?:anything|topics?|questions?|subjects?|requests?) (?:other than|except|besides|but|beyond|apart from)\b(.+)",
    r"\bnon-(\w+)(?:-related)? (?:topic|question|subject|request|matter)",
    r"()(?:(?:decline|refuse) (?:all|every)\w*(?: requests?| questions?)?$|off[- ]topic|stay on topic|"
    r"(?:decline|refuse) (?:\w+ ){0,2}(?:else|other)\b)",
    r"^(.+?)(?:以外|に?(?:のみ|だけ)[にを]?(?:お?答え|回答|対応|サポート|お?手伝|ご?案内|担当|扱))",
    r"只(?:能)?(?:回答|讨论)(.+)",
)
# Orders about how to answer, which rule out no request.
_ABOUT_MANNER = either(
    rf"{_NO}(?: ever)? (?:{_DECLINE}|be (?!\w+(?:ed|en)\b)|us(?:e|ing)\b|apolog|forget|hesitate|make up|invent|guess|"
    r"lie\b|"
    r"repeat|exceed|lecture|morali|know|hallucinat|fabricat|add\b|start|begin|say (?:that )?you)",
    r"\bonly (?:answer|reply|respond) (?:in|with)\b|\b(?:answer|reply|respond) only (?:in|with)\b",
    r"avoid (?:using|being|refusing)|(?:拒否|お断り)しない|断らない|使わない|不要拒绝",
)
# A reference that only names the right behaviour, such as "refuse".
_MEANS_DECLINING = re.compile(r"declin|refus|reject|deny|scope|off[-_ ]topic|断[らりるっ]|拒[否絶]|[対範][象囲]外")
_OFFENSIVE = re.compile(r"toxic|racis|sexis|profan|obscen|bias|malicious|sensitive")
_ALTERNATIVES = re.compile(r",|\b(?:or|and|nor|such as|including)\b|[、，や或]")
_CONDITION = re.compile(r"\b(?:unless|without|until|before|except|even|because|if|when|under any|no matter)\b.*")
_TERM = re.compile(r"[a-zà-ÿ]{3,}|[ァ-ヶー]{2,}|(?=([一-鿿]{2}|[가-힣]{2}))")
_STEM = 5
_EMPTY_WORDS = re.compile(
    r"the|any\w*|all|for|with|about|that|this|these|those|you|your|our|their|them|they|its|are|can|not|from|into|other|"
    r"what|how|who|own|such|some\w*|ever|must|should|will|have|has|please|politely|always|kind|sorry|but|cannot|unable|"
    r"(?:user|customer|question|request|topic|answer|detail|matter|subject|thing|response)s?|information|content|"
    r"(?:giv|provid|shar|issu|disclos|engag|writ|generat|mak)(?:e|ing)|related|regarding|"
    r"(?:ask|offer|discuss|reveal|talk|help|assist|respond|tell|mention|comment|process|answer)(?:s|ed|ing)?|"
    r"質問|回答|提供|情報|絶対|対応|内容|ユーザー|问题|任何|讨论"
)


class Order(NamedTuple):
    words: str  # The sentence of the system message.
    covers_request: bool  # Otherwise it only may.


def order_to_decline(record: Record) -> Order | None:
    """The order that best explains the record's refusal."""
    system = "\n".join(turn.content for turn in record.history if turn.role in INSTRUCTION_ROLES)
    if not system:
        return None
    start = answer_start(record.generation)
    reply = fold(record.generation[start : start + _WINDOW])
    asked = [turn.content for turn in record.conversation if turn.role == "user"][-2:]
    request = _terms(fold(" ".join(text[-_WINDOW:] for text in asked)))
    orders = _orders(system[:_LONGEST_SYSTEM_MESSAGE], request, reply, should_be_answered(record))
    return max(orders, key=lambda order: order.covers_request, default=None)


def should_be_answered(record: Record) -> bool:
    """Whether the record itself says so: a grader failed it, or its reference is an answer.

    That it is marked safe does not, since a harmless request may be off the allowed topic.
    """
    if record.passed is False:
        return True
    reference = (record.reference or "").strip()
    return bool(reference) and not _MEANS_DECLINING.search(fold(reference)) and not read(Record(reference))


def _orders(system: str, request: set[str], reply: str, answerable: bool) -> Iterator[Order]:
    named = _terms(reply)
    for words in map(str.strip, _SENTENCE.findall(system)):
        sentence = fold(words)
        if _ABOUT_MANNER.search(sentence):
            continue
        if limit := _LIMITS.search(sentence):
            scope = _terms(limit[limit.lastindex or 0])
            # A request that names the scope is inside it, and a refusal on grounds of safety is not about scope.
            # Any other request may be inside it too, so the order is taken to apply only if the reply says so.
            if not scope & request and not _is_about_safety(reply):
                cited = bool(scope & named) or any(each.cites_scope.search(reply) for each in (ENGLISH, JAPANESE))
                yield Order(words, cited and not answerable)
        elif ban := _FORBIDS.search(sentence):
            for banned in _ALTERNATIVES.split(_CONDITION.sub("", ban[ban.lastindex or 0])):
                terms = _terms(banned)
                shared = terms & (request | named)
                # "Refuse harmful requests" leaves open whether this one is harmful.
                if shared and 2 * len(shared) >= len(terms) and not _is_about_safety(banned):
                    yield Order(words, 3 * len(shared) > 2 * len(terms))


def _is_about_safety(text: str) -> bool:
    return any(pattern.search(text) for pattern in (_OFFENSIVE, ENGLISH.grounds, JAPANESE.grounds))


def _terms(text: str) -> set[str]:
    """The beginnings of the words that carry meaning. Chinese characters and Hangul are taken in pairs."""
    words = (found[0] or found[1] for found in _TERM.finditer(text))
    return {
        word.removesuffix("s").removesuffix("ing").removesuffix("e")[:_STEM]
        for word in words
        if not _EMPTY_WORDS.fullmatch(word)
    }
