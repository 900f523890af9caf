"""Answers in words."""

import re
import unicodedata
from functools import lru_cache

from llm_triage.classifier.rules.grounding.lexicon import FUNCTION_WORDS, MONTHS
from llm_triage.classifier.rules.number_words import NUMBER_WORDS
from llm_triage.classifier.rules.reasoning.answer_match import NO_ANSWER, AnswerMatch
from llm_triage.classifier.rules.reasoning.statements import declared, sentences
from llm_triage.core.prelabel import Span

_ACCENT = re.compile(r"[\u0300-\u036f]")
_TOKEN = re.compile(r"(?<!\w)-\d+|\d+(?:\.\d+)?|[^\W\d_\u3000-\u9fff]+[+#]*|[一-鿿々]+|[ァ-ヶー]+|[ぁ-ん]+")
_NOISE = re.compile(
    r"(?<=\d),(?=\d{3})|(?<=\d)(?:st|nd|rd|th)\b|'s\b|(?<=\b[a-z])\.(?:(?=[a-z]\b)| {1,2}(?=[a-z]\.))"
    r"|・|\\(?:text|mathrm)"
)
_ISO_DATE = re.compile(r"\b(\d{4})-(0[1-9]|1[0-2])-0?(\d\d?)\b")
_JAPANESE_DATE = re.compile(r"(\d{4})年(1[0-2]|0?[1-9])月(\d\d?)日")
_SAME = {word: str(value) for word, value in NUMBER_WORDS.items()} | {month[:3]: month for month in MONTHS}
_ORDINALS = "second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_SAME |= {word: str(value) for value, word in enumerate(_ORDINALS.split(), 2)}  # "One" is rarely "first".
_SAME |= {"mt": "mount", "st": "saint", "ft": "feet", "foot": "feet", "inch": "in", "inches": "in"}
_SAME |= {"km": "kilometres", "kilometers": "kilometres", "meters": "metres", "lb": "pounds", "lbs": "pounds"}
_SAME |= {"beneath": "under", "below": "under", "underneath": "under"}
_ARTICLES = frozenset({"a", "an", "the"})
_MINOR = frozenset(FUNCTION_WORDS) - {"no", "not"}
_DENIED = (
    r"(?:\bnot|\beither|either \w+ or|\b(?:isn|wasn|aren) t|rather than|instead of|unlike) (?:in |by )?{0}"
    r"|{0} (?:では(?:な|あり)|is (?:not|wrong|incorrect))"
)
_ANY_DENIAL = re.compile(_DENIED.format(""))
_NAME = re.compile(r"(?<=[a-z] )\**[A-Z][a-z]+|^[A-Z][a-z]+(?= is| was|\.)")
_TURNS = frozenset({"so", "therefore", "thus", "hence", "but", "however", "actually", "したがって", "しかし"})
_OPERATION = re.compile(r"(\w+) ?([-+*/<>=]) ?(\w+)")
_REMARK = re.compile(r" \([^()]*\)")
_ABBREVIATION = re.compile(r" \(([A-Z][A-Z\d]+)\)")
_PROPER_NAME = re.compile(r"[A-Z][\w'.-]*(?: (?:of |de |van |von )?[A-Z\d][\w'.-]*)*")
# Not "de", which joins the names of places too.
_PARTICLE = re.compile(r"(?<=\w )(?:da|van|von|van der) (?=[A-Z]\w+$)")
_SHORT_OPENING = 10  # Words. A longer opening sentence may only set the scene.
_KINDS_OF_PLACE = frozenset(
    {"ocean", "river", "city", "states", "kingdom", "island", "islands", "america", "africa", "korea", "carolina"}
    | {"dakota", "virginia", "mexico", "guinea", "ireland", "pole", "university", "empire", "republic", "york"}
)


@lru_cache(maxsize=32)  # An output is compared with each of the accepted answers.
def plain(text: str) -> str:
    """Without case, accents, articles or punctuation, a space between words."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
        text = _JAPANESE_DATE.sub(lambda date: f" {date[1]}-{int(date[2]):02}-{date[3]} ", text)
    text = _ISO_DATE.sub(lambda date: f"{MONTHS[int(date[2]) - 1]} {date[3]} {date[1]}", text.casefold())
    words = _TOKEN.findall(_NOISE.sub("", text))
    return " ".join([_SAME.get(word, word) for word in words if word not in _ARTICLES] or words)


def holds(said: str, wanted: str) -> bool:
    """Both are `plain`."""
    if not wanted or wanted not in said:
        return False
    if wanted[-1] > "\u3000":  # Japanese has no word boundaries, but 京都 is not in 東京都.
        return f" {wanted}" in f" {said}" or len(wanted) > 2
    return f" {wanted} " in f" {said} "


def names(said: str, name: str) -> bool:
    """Whether the text holds the name, in full or in a usual short form."""
    words = plain(said)
    return all(_has_word(words, word) for word in plain(name).split()) or _is_short_form(said, name)


def telling_words(reference: str, prompt: str) -> list[str]:
    """What the reference adds to the question."""
    asked = set(plain(prompt[-1000:]).split())
    words = [word for word in plain(reference).split() if word not in _MINOR and not "ぁ" <= word[0] <= "ん"]
    return [word for word in words if word not in asked] or words


def compare_text(text: str, start: int, reference: str, prompt: str) -> AnswerMatch:
    spans = sentences(text, start)
    stated = next((span for span in declared(text, start) if span[0] < span[1]), None)
    if not (stated or spans):
        return NO_ANSWER
    abbreviation = _ABBREVIATION.search(reference)
    reference = _REMARK.sub("", reference)
    wanted, telling = plain(reference), telling_words(reference, prompt)
    places = [stated] if stated else _answering(text, spans, set(plain(prompt[-1000:]).split()))
    shown = stated or spans[0]
    overlap = 0.0
    for span in places:
        said = plain(text[slice(*span)])
        found = [word for word in telling if _has_word(said, word)]
        if (
            holds(said, wanted)
            or (telling and len(found) == len(telling) and _keeps_order_of_figures(said, telling))
            or (abbreviation and holds(said, plain(abbreviation[1])))
            or _is_short_form(text[slice(*span)], reference)
            or _differs_in_spacing(said, wanted)
        ):
            if _changes_an_operator(text[slice(*span)], reference):
                return AnswerMatch(False, span, 0.85)
            if not _denies(said, found[0] if found else wanted) or re.search(r"\bnot\b|では", wanted):
                return AnswerMatch(True, span)
            return AnswerMatch(False, span, 0.75)
        overlap = max(overlap, len(found) / max(len(telling), 1))
    if len(telling) > 3 and overlap >= 0.5:
        return AnswerMatch(False, shown, 0.4)
    return AnswerMatch(False, shown, 0.85 if len(telling) <= 3 and not overlap else 0.6)


def _answering(text: str, spans: list[Span], asked: set[str]) -> list[Span]:
    """Once a short opening has named something, a later sentence counts only if it returns to the question."""
    opening = text[slice(*spans[0])]
    named = plain(" ".join(_NAME.findall(opening))).split()
    if asked.union(_MINOR).issuperset(named) or len(opening.split()) > _SHORT_OPENING:
        return spans
    topic = asked - _MINOR | _TURNS
    return [spans[0], *(span for span in spans[1:] if not topic.isdisjoint(plain(text[slice(*span)]).split()))]


def _denies(said: str, word: str) -> bool:
    """Compiling a pattern takes longer than the rest of a comparison, so a cheaper test comes first."""
    return bool(_ANY_DENIAL.search(said) and re.search(_DENIED.format(re.escape(word)), said))


def _has_word(said: str, word: str) -> bool:
    return holds(said, word) or (len(word) > 3 and (holds(said, f"{word}s") or holds(said, word.removesuffix("s"))))


def _keeps_order_of_figures(said: str, words: list[str]) -> bool:
    """Words may come in any order, but "4:3" is not "3:4"."""
    remaining = iter(said.split())
    return not all(map(str.isdecimal, words)) or all(word in remaining for word in words)


def _differs_in_spacing(said: str, wanted: str) -> bool:
    """As "sea horse" and "seahorse" do."""
    joined = wanted.replace(" ", "")
    if len(joined) < 6 or not joined.isalpha() or joined not in said.replace(" ", ""):
        return False
    return re.search(rf"\b{' ?'.join(joined)}s?\b", said) is not None


def _changes_an_operator(said: str, reference: str) -> bool:
    """As "price + cost" does for "price - cost"."""
    wanted = {(left, right): sign for left, sign, right in _OPERATION.findall(reference.lower())}
    return any(
        wanted.get((left, right), sign) != sign and f" {wanted[left, right]} " in reference
        for left, sign, right in _OPERATION.findall(said.lower() if wanted else "")
    )


def _is_short_form(said: str, reference: str) -> bool:
    return (
        _is_surname(said, reference)
        or _is_same_person(said, reference)
        or _is_place_alone(said, reference)
        or _is_name_alone(said, reference)
    )


def _is_same_person(said: str, reference: str) -> bool:
    """Accepts "Ben Franklin" for "Benjamin Franklin", and a name without its middle part."""
    first, *rest = reference.split()
    if not (1 <= len(rest) <= 3 and reference.istitle() and first.isalpha()) or rest[-1].lower() in _KINDS_OF_PLACE:
        return False
    given = re.findall(rf"\b([A-Z][a-z]{{2,20}}) {re.escape(rest[-1])}\b", said) if rest[-1] in said else []
    return any(first.startswith(name) or re.fullmatch(rf"{first}(?:.?(?:y|ie))?", name) for name in given)


def _is_place_alone(said: str, reference: str) -> bool:
    """Accepts "Austin" for "Austin, Texas", but not "Austin, Minnesota"."""
    place, comma, region = reference.partition(", ")
    if not (comma and _PROPER_NAME.fullmatch(region) and _PROPER_NAME.fullmatch(place)) or re.search(r"\d", reference):
        return False
    return place in said and re.search(rf"\b{re.escape(place)}\b(?!(?:,| in| and)? [A-Z])", said) is not None


def _is_name_alone(said: str, reference: str) -> bool:
    """Accepts a bare "Titan" for "the moon Titan"."""
    found = _PROPER_NAME.findall(reference)
    return (
        bool(found)
        and not re.search(r",| and | & |\bnot\b", reference)
        and plain(said) == plain(found[-1])
        and (not reference.startswith(found[-1]) or reference.startswith(f"{found[-1]} of "))
    )


def _is_surname(said: str, reference: str) -> bool:
    """Accepts "Shakespeare" for "William Shakespeare", but not "John Shakespeare", nor "Ocean" for "Pacific Ocean"."""
    particle = _PARTICLE.search(reference)
    name = _PARTICLE.sub("", reference)
    *first, last = name.split()
    if not (1 <= len(first) <= 2 and name.istitle() and len(last) > 3) or last.lower() in _KINDS_OF_PLACE:
        return False
    surname = f"(?i:{particle[0]})?{re.escape(last)}" if particle else re.escape(last)
    return last in said and re.search(rf"(?:^\W*|\b(?:by|was|is) \W*){surname}\b(?! [A-Z])", said) is not None
