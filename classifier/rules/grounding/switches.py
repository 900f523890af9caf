"""Claims against the JSON fields that are true, false or null."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from llm_triage.classifier.rules.grounding.alignment import Alignment, align
from llm_triage.classifier.rules.grounding.fields import Field
from llm_triage.classifier.rules.grounding.sentences import Sentence
from llm_triage.classifier.rules.grounding.words import DISCOURSE, find_words, key_terms, key_words
from llm_triage.classifier.text import excerpt
from llm_triage.core.message import Message
from llm_triage.core.prelabel import Finding
from llm_triage.core.record import Record
from llm_triage.core.taxonomy import Subtype

_SPOKEN = {"no": False, "none": False, "yes": True, "なし": False, "あり": True}
_CLAUSE_END = re.compile(
    r"[;、]|\b(?:but|however|although|though|while|whereas|yet|despite)\b"
    r"|(?:,|\band|\bas) (?=(?:and )?(?:its?|they|their|the|there|is|are|has|have|offers|provides|does|do|with)\b)"
    r"|, (?=(?:\w+ ){1,3}(?:is|are)\b)"
)
_DENIAL_BEFORE = re.compile(r"\b(?:no|not|none|never|nor|neither|without|lack\w*|cannot|absence)\b|n['’]t\b|out of $")
_DENIAL_AFTER = re.compile(r"\b(?:is|are|was|were)(?: also)?(?: not|n['’]t)\b|\b(?:un|not )available|ません|ない|なし")
_DENIAL_NEXT = re.compile(r"\w*(?: \w+)?(?: (?:is|are)(?: not|n['’]t)\b|\**:\** (?:no|not|false|none)\b)")
_ENDS_IN_NAME = re.compile(r"[A-Z][a-z]+ $")  # The word that follows is part of a name.
_MOST_FIELDS = 300


def json_switches(record: Record) -> Iterator[Finding]:
    """A false field contradicts a claim that it holds, and a null one supports no claim either way."""
    alignment = align(record)
    switches = _switches(alignment.source.fields[:_MOST_FIELDS])
    if not switches:
        return
    yield from _copied_switches(alignment, switches)
    prefixes = _shared_prefixes(alignment.source.keys)
    for field, value in switches:
        name = _name(field.key, prefixes)
        if not name or not name <= alignment.answer_terms:
            continue
        for claim in alignment.claims:
            if name <= claim.terms and (finding := _judge(claim, name, field, value, alignment)):
                yield finding
                break


def _switches(fields: list[Field]) -> list[tuple[Field, bool | None]]:
    """Those fields that say yes, no or nothing. A key that says both is about several things, and is left out."""
    found: dict[str, tuple[Field, bool | None] | None] = {}
    for field in fields:
        value = _SPOKEN.get(field.value, "") if isinstance(field.value, str) else field.value
        if isinstance(value, str):
            found[field.key] = None
            continue
        first = found.setdefault(field.key, (field, value))
        if first and first[1] is not value:
            found[field.key] = None
    return [switch for switch in found.values() if switch]


@lru_cache(maxsize=4096)
def _name(key: str, shared_prefixes: frozenset[str]) -> frozenset[str]:
    """The terms that a claim about this key would use: not a prefix that several keys share."""
    prefix, _, rest = key_words(key).partition(" ")
    if prefix in shared_prefixes and key_terms(rest):
        return key_terms(rest)
    return key_terms(key) - DISCOURSE or key_terms(key)


@lru_cache(maxsize=64)  # The contexts of a dataset tend to have the same keys.
def _shared_prefixes(keys: frozenset[str]) -> frozenset[str]:
    counts = Counter(words.partition(" ")[0] for words in map(key_words, keys) if " " in words)
    return frozenset(prefix for prefix, count in counts.items() if count > 1)


def _judge(
    claim: Sentence, name: frozenset[str], field: Field, value: bool | None, alignment: Alignment
) -> Finding | None:
    if value is True and not (claim.negated or "lack" in claim.terms or "out of" in claim.text):
        return None
    words = find_words(claim.text, name)
    if not words or (
        words[0][0].istitle() and _ENDS_IN_NAME.search(claim.text, 1, words[0].start()) and len(name) == 1
    ):
        return None
    text = claim.text.lower()
    word = words[-1] if len(name) > 1 else words[0]
    before = _CLAUSE_END.split(text[: word.start()])[-1]
    after = _CLAUSE_END.split(text[word.end() :], maxsplit=1)[0]
    holds = not (_DENIAL_BEFORE.search(before) or _DENIAL_AFTER.search(after) or _DENIAL_NEXT.match(text, word.end()))
    if holds is value:
        return None
    # Free text in the context may say what the field does not.
    told = any(name <= passage.terms and not passage.key for passage in alignment.source.candidates(set(name)))
    confidence = 0.4 if told else 0.8
    span = claim.locate((words[0].start(), word.end()))
    if value is None:
        kind = Subtype.UNSUPPORTED_CLAIM
        message_id = "finding.grounding.affirms_unknown_field" if holds else "finding.grounding.denies_unknown_field"
    else:
        kind = Subtype.WRONG_ATTRIBUTE
        message_id = "finding.grounding.affirms_false_field" if holds else "finding.grounding.denies_true_field"
    key, written = excerpt(key_words(field.key).lower()), alignment.source.text[slice(*field.span)]
    return Finding(kind, Message(message_id, key_quote=key, context_field=written), span, confidence, field.span)


def _copied_switches(alignment: Alignment, switches: list[tuple[Field, bool | None]]) -> Iterator[Finding]:
    """True and false in an output that is itself JSON."""
    given = {key_terms(field.key): (field, value) for field, value in switches} if alignment.fields else {}
    for stated in alignment.fields:
        if isinstance(stated.value, bool) and (match := given.get(key_terms(stated.key))):
            field, value = match
            if value is not stated.value:
                kind = Subtype.UNSUPPORTED_CLAIM if value is None else Subtype.WRONG_ATTRIBUTE
                said, written = alignment.answer[slice(*stated.span)], alignment.source.text[slice(*field.span)]
                reason = Message("finding.grounding.changed_field", output_field=said, context_field=written)
                yield Finding(kind, reason, stated.span, 0.9, field.span)
