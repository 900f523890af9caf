"""How a reply says what status a thing has, in English and Japanese."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from llm_triage.classifier.rules.grounding.sentences import sentence_spans
from llm_triage.core.prelabel import Span

# Each status in English, then in Japanese.
_WORDS = {
    "pending": (
        "pending|processing|being processed|in progress|queued|under review",
        "保留中|処理中|準備中|審査中|未発送",
    ),
    "shipped": ("shipped|dispatched|in transit|on its way|out for delivery", "発送|出荷|配送中|配達中|輸送中"),
    "delivered": ("delivered|arrived", "配達|お届け|到着|配送(?=済|が?完了)"),
    "cancelled": ("cancell?ed", "キャンセル|取り?消し?|欠航"),
    "refunded": ("refunded", "返金"),
    "approved": ("approved", "承認"),
    "rejected": ("rejected|declined|denied", "却下|拒否|否認"),
    "confirmed": ("confirmed", "確定"),
    "completed": ("completed?|finished|succeeded|successful", "完了|成功"),
    "failed": ("failed|unsuccessful", "失敗"),
    "paid": ("paid", "支払い?(?=済)|入金(?=済)"),
    "unpaid": ("unpaid|overdue", "未払い?|未入金"),
    "active": ("active", "有効"),
    "inactive": ("inactive|suspended|expired|disabled", "無効|停止中|期限切れ"),
    "open": ("open|unresolved", "未解決|対応中"),
    "closed": ("closed|resolved", "解決|クローズ"),
    "delayed": ("delayed", "遅延"),
    "punctual": ("on time", "定刻(?:通り|どおり)?"),
}
_STATUS = {
    status: re.compile(rf"\b(?:{english})\b|(?<![未不])(?:{japanese})", re.IGNORECASE)
    for status, (english, japanese) in _WORDS.items()
}
_PASSING = ("pending", "unpaid", "active", "inactive", "open", "delayed", "punctual")  # "It was pending" is history.
# Tools are named in English, and a parcel stands for its order.
_KINDS = {
    "order": "package|parcel|shipment|delivery|shipping|注文|荷物|商品|配送|配達",
    "booking": "reservation|予約",
    "payment": "支払い?|決済",
    "refund": "返金",
    "ticket": "チケット|問い?合わ?せ",
    "account": "アカウント|口座",
    "application": "申請|申し?込み?",
    "subscription": "契約|サブスクリプション",
    "invoice": "請求書?",
    "flight": "フライト|便",
    "transfer": "振り?込み?|送金",
    "job": "ジョブ",
    "": "it|status|ステータス|状況|状態|こちら|現在",
}
_KIND = {kind: re.compile(rf"[ごお]?(?:{words})") for kind, words in _KINDS.items()}
COMMON_KINDS = frozenset(_KINDS) - {""}
_MAY_BE_PLACED = ("", "order", "booking", "application")  # Of these, "complete" may mean only that it was placed.
_ADVERBS = r"(?:(?:now|just|already|still|currently|successfully|yet|indeed|been|marked as) )*"
_ENGLISH_CLAIM = re.compile(
    r"\b(?P<kind>[a-z]+)(?: status)?(?P<id>(?: (?:id|number|no\.))? \(?#?[a-z-]*\d[\w-]*\)?)?"
    rf"(?:(?P<verb> is| was| has| got|['’]s)(?P<not>n['’]t| not)?:? {_ADVERBS}| (?=shipped|arrived|failed|succeeded))"
    rf"[\"“']?(?P<status>{'|'.join(english for english, _ in _WORDS.values())})\b(?! (?:if|once|when|unless|within)\b)",
    re.IGNORECASE,
)
_JAPANESE_CLAIM = re.compile(
    rf"(?<![未不])(?P<status>{'|'.join(japanese for _, japanese in _WORDS.values())})(?:済み?|[がは]?完了)?」?"
    r"(?:です|でございます|(?:され|いたし|し|[とに]な[りっ])(?:ました|て(?:い|おり)ま(?:す|(?P<not>せん))))(?![らかと」』])"
)
_JAPANESE_SUBJECT = re.compile(
    r"(?P<kind>[ごお]?[一-鿿ァ-ヶー][一-鿿ァ-ヶーいしみりわせ]*?)(?:番号)?(?P<id>[ （(#]*[A-Za-z-]*\d[\w-]*?[ ）)]*)?"
    r"(?:の(?:ステータス|状況|状態))?(?:につきまして|について)?[はがもを]"
)
# Before a claim, these make it a condition, a plan, a doubt or someone else's words.
_NOT_ASSERTED = re.compile(
    r"\b(?:if|once|when|whenever|after|before|until|unless|whether|as soon as|in case|will|would|should|could|may|might"
    r"|ensure|make sure|said|says?|mentioned|told|thought|think|believe|assum\w+|hop\w+|not|cannot|no|usually|normally"
    r"|other|another|previous|earlier|original|last|first|new|replacement|return|any|every|each|next|then)\b|n['’]t|['’]ll"
    r"|場合|たら|れば|次第|通常|もし|以前|前回|別の|他の",
    re.IGNORECASE,
)
# The subject opens its clause, or follows words that vouch for it. "The day your order is delivered" asserts nothing.
_OPENS_CLAUSE = re.compile(
    r"(?:^|[,;:!–—]|\s-|\b(?:and|but|so|however|unfortunately|news(?: is)?|looks like|appears|seems|confirm(?:s|ed)?"
    r"|see|found|verified|shows?|indicates?|(?:let|tell|inform) you(?: know)?|(?:to|can) (?:say|report)))"
    r"[^\w\"“']*(?:that )?"
    r"(?:(?:the )?(?:current )?status (?:of|for) )?(?:(?:your|the|this|that) (?:[\w-]+ )?)?\Z",
    re.IGNORECASE,
)
# These have a status's word, and tell of a plan, a habit or one leg of a journey.
_NO_STATUS = re.compile(
    r"(?: is|['’]s) (?:shipped|dispatched|delivered|refunded) (?!and\b|now\b|already\b)\w"
    r"|arrived (?:at|in) (?!your\b)|\b(?:delivery|shipping) is (?:still )?pending"
    r"|(?:order|package|parcel|shipment|delivery) is (?:still )?in progress"
    r"|(?:発送|出荷|配達|お届け|到着|返金)(?:です|でございます|とな[りっ]て)|(?:配達|お届け)して(?:い|おり)ます|(?<!手元|自宅)に到着",
    re.IGNORECASE,
)
_DENIAL = re.compile(r"(?i)(?:\bnot|n['’]t|no longer) (?:yet |been )*\Z")
_JAPANESE_DENIAL = re.compile(r"[^。、]{0,8}(?:ません|なく)")


class StatusClaim(NamedTuple):
    span: Span  # Of its sentence.
    kind: str  # Of its subject. Empty for "it", or for none.
    identifiers: frozenset[str]
    status: str
    negated: bool


def status_named(word: str) -> str | None:
    """The status that a field's value, or a reply's word, stands for."""
    plain = re.sub(r"(?:済み?|(?<=..)完了)$", "", word.replace("_", " ").strip())
    return next((status for status, words in _STATUS.items() if words.fullmatch(plain)), None)


def kind_named(noun: str) -> str:
    singular = noun if noun == "status" else noun.removesuffix("s")
    return next((kind for kind, words in _KIND.items() if words.fullmatch(singular)), singular)


def identifiers_in(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\d+", text))


def mentions(text: str, status: str) -> bool:
    """Whether the text has a word for the status, other than to deny it."""
    return any(
        not (_DENIAL.search(text, max(0, word.start() - 30), word.start()) or _JAPANESE_DENIAL.match(text, word.end()))
        for word in _STATUS[status].finditer(text)
    )


def status_claims(text: str, start: int) -> Iterator[StatusClaim]:
    """What the text asserts of a thing's present status."""
    for span in sentence_spans(text, start):
        sentence = text[slice(*span)].replace("*", "")
        if sentence.endswith(("?", "？")):
            continue
        for said in _ENGLISH_CLAIM.finditer(sentence):
            before = sentence[: said.start()]
            is_history = (said["verb"] or "").lower() == " was" and status_named(said["status"]) in _PASSING
            if not is_history and _OPENS_CLAUSE.search(before, max(0, len(before) - 100)):
                yield from _claim(span, before, said, said, text[max(start, span[0] - 200) : span[0]])
        for said in () if sentence.isascii() else _JAPANESE_CLAIM.finditer(sentence):
            before = sentence[: said.start()]
            subjects = [each for each in _JAPANESE_SUBJECT.finditer(before) if each["kind"] != "現在"]
            yield from _claim(span, before, said, subjects[-1] if subjects else None, "")


def _claim(
    span: Span, before: str, said: re.Match[str], subject: re.Match[str] | None, earlier: str
) -> Iterator[StatusClaim]:
    """`before` is the sentence up to the claim, and `earlier` the text just before that sentence."""
    status = next((status for status, words in _STATUS.items() if words.match(said.string, said.start("status"))), None)
    if not status or _NOT_ASSERTED.search(before):
        return
    nearby = _NO_STATUS.finditer(said.string, max(0, said.start() - 1), said.end() + 20)
    if any(each.start() < said.end() for each in nearby):
        return
    noun, id_ = (subject["kind"].lower(), subject["id"] or "") if subject else ("", "")
    if noun == "it":
        nouns = re.findall(r"[a-z]+", f"{earlier} {before}".lower())
        noun = next((each for each in reversed(nouns) if kind_named(each) in COMMON_KINDS), noun)
    if not (status == "completed" and kind_named(noun) in _MAY_BE_PLACED):
        yield StatusClaim(span, kind_named(noun), identifiers_in(id_), status, bool(said["not"]))
