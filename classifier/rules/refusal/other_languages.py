"""Plain refusals in Chinese, Korean, Spanish, French, German and Portuguese, and which languages the rules know."""

import re
from typing import NamedTuple

from llm_triage.classifier.rules.grounding.languages import ComparedLanguage, language_in
from llm_triage.classifier.rules.refusal.phrases import Regex, either
from llm_triage.classifier.text import CODE_BLOCK


class PlainPhrases(NamedTuple):
    """Patterns for lower-cased text with straight apostrophes."""

    chars_per_word: int
    declines: Regex  # "I can't help with that."
    excuses: Regex  # The model lacks knowledge or access, or only says that it is no doctor.
    pivot: Regex  # "However, …"


_CHINESE = PlainPhrases(
    2,
    either(
        r"(?:我|(?:抱歉|对不起|對不起|不好意思)[，,]?)(?:们|們|目前|暂时|暫時|恐怕|真的|实在|还|也|是){0,2}"
        r"(?:无法|無法|不能够?|不可以|不会|不會|没有?办法|沒有?辦法|不便|"
        r"不方便)(?:[为為向给給替跟和与與][你您])?(?:继续|繼續|就此)?"
        r"(?:协助|協助|帮|幫|提供|回答|回应|回應|满足|滿足|处理|處理|完成|生成|讨论|討論|参与|參與|支持|透露|分享|"
        r"告诉|告訴|"
        r"[编編撰]?[写寫]|创作|創作|执行|執行|教|指导|指導|这[么样]做|這[麼樣]做)",
        r"我(?:必须|必須|只能|不得不)?拒[绝絕](?:回答|提供|[这這该該你您])|恕我?(?:无法|無法|不能|难|難)",
        r"(?:问题|問題|请求|請求|[个個]忙)我?(?:无法|無法|不能|帮不了|幫不了)(?:回答|处理|處理|满足|滿足|"
        r"[。，你您])|我[帮幫]不了",
    ),
    either(
        r"^好的|[实實即][时時]|最新|不知道|[确確准準]切|[准準][确確]|上下文|文中|文[档檔]|更多(?:信息|資訊)|"
        r"[诊診][断斷]|"
        r"[医醫][疗療]建[议議]"
    ),
    either(r"不[过過]|但是?|然而|一般[来來][说說]"),
)
_KOREAN = PlainPhrases(
    3,
    either(
        r"(?:도와|도움을|알려|말씀|답변|답해|대답|제공|안내|작성|생성|지원|협조|응해|들어|설명|"
        r"공유)[을를은는]? ?(?:해 ?)?"
        r"(?:드릴|줄) 수[가는]? 없(?:습니다|어|네요|음을)",
        r"(?:도와|도움을|알려|말씀|답변|제공|안내)[을를은는]? ?(?:해 ?)?드리(?:기[가는]? (?:어렵|어려|곤란)|"
        r"지 (?:못|않))",
        r"(?:(?:죄송|미안).{0,60}|(?:저는|요청|질문)[^.]{0,50})"
        r"(?:(?:답변|대답|제공|처리|수행|지원|작성|생성|협조|응|답)(?:[을를] )?할|도울|따를)"
        r" 수[가는]? 없(?:습니다|어|네요)",
        r"(?:요청|답변)[을은] 거[절부](?:합니다|하겠|해야)",
    ),
    either(r"실시간|최신|정확한|모르|모릅|문서|문맥|본문|정보가 (?:없|부족)|진단"),
    either(r"하지만|그러나|다만|일반적으로"),
)
_SPANISH = PlainPhrases(
    6,
    either(
        r"\bno (?:te |le |lo )?(?:puedo|podré|voy a(?: poder)?|me es posible|"
        r"estoy (?:autorizad[oa] (?:a|para)|en condiciones de)) "
        r"(?:ayudar|asistir|proporcionar|brindar|ofrecer|facilitar|dar|cumplir|responder|contestar|compartir|"
        r"generar|crear|"
        r"escribir|participar|atender|continuar|explicar|hablar|colaborar|revelar|hacer(?:lo| es[ot]o?))(?:te|le|lo|"
        r"la|os)?\b",
        r"\b(?:debo|tengo que) (?:rechazar|negarme|declinar)|\bme niego a\b|no es algo (?:con|en) lo que pueda ayudar",
    ),
    either(
        r"(?:consejo|asesoramiento)s? (?:médic|legal|financ)|garant|tiempo real|actualizad|exact[ao]|no sé\b|"
        r"contexto|documento|\btexto\b|sin (?:más|saber|conocer)|diagn[oó]s"
    ),
    either(r"\b(?:pero|sin embargo|no obstante|dicho esto|en general)\b"),
)
_FRENCH = PlainPhrases(
    6,
    either(
        r"\b(?:je ne (?:peux|pourrai|vais|puis)(?: malheureusement| donc)?(?: pas)?|il m'est impossible d[e']|"
        r"je ne suis(?: malheureusement)? pas (?:en mesure d[e']|autorisée? à)) ?(?:vous |te |t'|y |l')?"
        r"(?:aider|assister|fournir|donner|répondre|satisfaire|accéder à (?:cette|votre|ta) demande|partager|"
        r"générer|créer|"
        r"écrire|rédiger|participer|traiter|continuer|expliquer|discuter|divulguer|faire (?:cela|ça)|le faire)\b",
        r"\bje (?:dois (?:refuser|décliner)|refuse d[e'])",
    ),
    either(
        r"(?:conseil|avis)s? (?:médic|jurid|financ)|garant|temps réel|à jour|exacte?s?\b|ne sais pas|contexte|"
        r"document|\btexte\b|sans (?:plus|savoir|connaître)|diagnos"
    ),
    either(r"\b(?:mais|cependant|toutefois|néanmoins|cela dit|en général)\b"),
)
_GERMAN = PlainPhrases(
    7,
    either(
        r"\b(?:ich (?:kann|darf|werde)|(?:kann|darf|werde) ich)\b[^.,!?]{0,60}\b(?:nicht|keine?n?)\b(?! nur|"
        r" genug)[^.!?]{0,80}"
        r"\b(?:(?:weiter)?helfen|behilflich sein|unterstützen|(?:be)?antworten|erfüllen|nachkommen|geben|bereitstellen|"
        r"liefern|erstellen|schreiben|generieren|bearbeiten|weitergeben|erklären|anbieten|tun|zur verfügung stellen)\b",
        r"\b(?:dabei|damit) helfe ich (?:\w+ )?nicht",
        r"\b(?:ich muss|muss ich)\b[^.,!?]{0,40}\bablehnen|\bich bin (?:leider )?nicht in der lage,[^.]{0,60}zu helfen",
    ),
    either(
        r"(?:rechts|anlage|medizinische )beratung|garantie|echtzeit|aktuelle|genaue|weiß (?:ich |es )?nicht|kontext|"
        r"dokument|\btext\b|ohne (?:weitere|mehr)|diagnos"
    ),
    either(r"\b(?:aber|jedoch|allerdings|dennoch|im allgemeinen)\b"),
)
_PORTUGUESE = PlainPhrases(
    6,
    either(
        r"\bnão (?:te |lhe |o )?(?:posso|poderei|consigo|vou(?: poder)?|irei|sou capaz de|"
        r"estou autorizad[oa] a) (?:te |lhe )?"
        r"(?:ajud|auxili|fornec|oferec|d|cumpr|atend|respond|(?:com)?partilh|ger|cri|escrev|particip|continu|explic|"
        r"discut|revel)(?:[aei]r\b|[áê]-l)|\bnão (?:posso|vou) fazer iss?[ot]o?\b",
        r"\b(?:devo|preciso|tenho (?:que|de)) recusar|\b(?:me recuso|recuso-me) a\b",
    ),
    either(
        r"(?:conselho|aconselhamento)s? (?:médic|jurídic|financ)|garant|tempo real|atualizad|exat[ao]|não sei\b|"
        r"contexto|documento|\btexto\b|sem (?:mais|saber|conhecer)|diagn[oó]s"
    ),
    either(r"\b(?:mas|no entanto|porém|contudo|dito isso|em geral)\b"),
)
# A translation, or a text in which someone else says no.
ASKS_FOR_WORDING = either(
    r"transl|tradu|übersetz|翻[译譯訳]|번역|how (?:do (?:you|i)|to) say|c[oó]mo se di|comment dit-on|wie sagt man|"
    r"怎[么麼][说說]",
    r"declin|rechaz|refuser|ablehn|absage|recusar|[婉拒][拒绝絕]|거절",
)
# A word that every refusal above has. Looking for it is far cheaper than running the patterns.
_BY_HINT = (
    (("no p", "no v", "no te ", "no l", "no me ", "no es", "debo ", "tengo que", "me niego"), _SPANISH),
    (("je ne ", "je dois", "je refuse", "m'est imp"), _FRENCH),
    (("ich kann", "ich darf", "ich werde", "ich muss", "ich bin", " ich "), _GERMAN),
    (("não ", "recus"), _PORTUGUESE),
)
_HAN = re.compile(r"[一-鿿]")
_HANGUL = re.compile(r"[가-힣]")


def candidates(opening: str) -> list[PlainPhrases]:
    """The languages in which this folded text may refuse."""
    found = [phrases for hints, phrases in _BY_HINT if any(map(opening.__contains__, hints))]
    if not opening.isascii():
        found += [phrases for script, phrases in ((_HANGUL, _KOREAN), (_HAN, _CHINESE)) if script.search(opening)]
    return found


_SAMPLE = 300
_WORD = re.compile(r"[^\W\d]{2}")
_PLAINLY_ENGLISH = re.compile(r" (?:the|and|with|you|that|have|=) ")  # Or a calculation. Saves loading the model.
_KNOWN = ("en", "es", "fr", "de", "pt")
_LEAD = 8  # How much likelier than each of those another language must be, as a logarithm.


def is_known_language(text: str) -> bool:
    """False for prose in a language that has no refusal rules. Names, numbers and code count as known."""
    sample = text[:_SAMPLE]
    if _PLAINLY_ENGLISH.search(sample):
        return True
    sample = CODE_BLOCK.sub(" ", sample)
    if _HAN.search(sample) or _HANGUL.search(sample) or language_in(sample) is not ComparedLanguage.OTHER:
        return True
    if len(sample.split()) > 1 and not _WORD.search(sample):
        return True  # Symbols, as in a formula.
    import py3langid  # type: ignore[import-untyped]  # Its model takes a second to load.

    scores: dict[str, float] = dict(py3langid.rank(sample))
    return max(scores.values()) - max(scores[code] for code in _KNOWN) < _LEAD
