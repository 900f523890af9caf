"""Groups texts by the words that they share."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from llm_triage.core.message import Message
from llm_triage.core.stored import StoredRecord

MOST_GROUPS = 5
SMALLEST_GROUP = 3
_LEAST_LIKENESS = 0.2  # The mean cosine between two groups that are joined.
_BOILERPLATE = 0.9  # A word in more of the texts than this tells none of them apart.
_WORDS_SHOWN = 4
_CHARACTERS = 400
_STEM_LENGTH = 6
_NEGATED_VERB = re.compile(r"(?<![a-z])[a-z]+n['’]t")  # Else "don't" would give the word "don".
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
# Numbers are left out. Japanese and Chinese have no spaces, so runs of katakana or ideographs stand for words,
# and so does one ideograph with an ending that is no particle.
_WORD = re.compile(
    r"[\u30a1-\u30fc]{2,}|[\u3400-\u9fff]{2,4}|[\u3400-\u9fff](?:(?![がをにはのでともへや])[ぁ-ん]){1,3}"
    rf"|[^\W\d_{_UNSPACED}]{{3,}}"
)


class Group(NamedTuple):
    members: list[int]  # Positions among the texts, the most typical first.
    words: tuple[str, ...]  # What most members have and other texts lack. Empty for the texts that fit no group.


def groups(texts: Sequence[str], most: int = MOST_GROUPS, boilerplate: float = _BOILERPLATE) -> list[Group]:
    """The largest groups, then one of all the texts that are left. Every text is in exactly one."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer

    plain = (_NEGATED_VERB.sub("", text.lower()) for text in texts)
    spelled = [set(_WORD.findall(text)) - ENGLISH_STOP_WORDS - {"did", "does"} for text in plain]
    # Forms of one word count as the most common of them.
    uses = Counter(word for own in spelled for word in own)
    usual = {_stem(word): word for word in sorted(uses, key=lambda word: (uses[word], word))}
    words = [{usual[_stem(word)] for word in own} for own in spelled]
    everywhere = Counter(word for own in words for word in own)
    telling = [[word for word in own if everywhere[word] <= boilerplate * len(texts)] for own in words]
    if len(texts) < SMALLEST_GROUP or not any(telling):
        return [Group(list(range(len(texts))), ())] if texts else []
    vectors = TfidfVectorizer(analyzer=list).fit_transform(telling)
    # Rounded, so that ties fall the same way whatever order the words were added in.
    likeness = (vectors @ vectors.T).toarray().round(9)
    tree = linkage(squareform(np.clip(1 - likeness, 0, 1), checks=False), "average")
    cluster = fcluster(tree, 1 - _LEAST_LIKENESS, "distance")

    def typical_first(members: Sequence[int]) -> list[int]:
        closeness = likeness[np.ix_(members, members)].sum(axis=1)
        return [members[place] for place in np.argsort(-closeness, kind="stable")]

    found = []
    for number, size in Counter(cluster.tolist()).most_common(most):
        members = np.flatnonzero(cluster == number).tolist()
        inside = Counter(word for member in members for word in telling[member])
        shared = [word for word, having in inside.items() if 2 * having >= size]
        shared.sort(key=lambda word: (-(inside[word] ** 2) / everywhere[word], word))
        if size >= SMALLEST_GROUP and shared:
            found.append(Group(typical_first(members), tuple(shared[:_WORDS_SHOWN])))
    rest = sorted(set(range(len(texts))).difference(*(group.members for group in found)))
    return [*found, Group(typical_first(rest), ())] if rest else found


def by_prompt(stored: Iterable[StoredRecord]) -> list[list[StoredRecord]]:
    """Each prompt's records. They share its words, which must not make them a group."""
    found = defaultdict(list)
    for each in stored:
        found[each.record.prompt_id or each.record.input_digest() or each.key].append(each)
    return list(found.values())


def failure_text(stored: StoredRecord) -> str:
    """What was asked, and what was wrong with the answer."""
    record, category = stored.record, stored.label.category
    finding = next((each for each in stored.pre_label.findings if each.category == category), None)
    evidence = record.generation
    if finding and finding.span:
        in_turn = dict(enumerate(record.turns)).get(record.reply_turn if finding.turn is None else finding.turn)
        evidence = in_turn.content[slice(*finding.span)] if in_turn else ""
    parts = (record.prompt or "", evidence, " ".join(_quotations(finding.reason)) if finding else "")
    return "\n".join(part[:_CHARACTERS] for part in parts)


def _quotations(reason: object) -> Iterator[str]:
    """The values of a reason whose names end in `quote`. The rest is the rule's own wording."""
    if isinstance(reason, tuple):
        for part in reason:
            yield from _quotations(part)
    elif isinstance(reason, Message):
        for name, value in reason.values.items():
            yield from (str(value),) if name.endswith("quote") else _quotations(value)


def _stem(word: str) -> str:
    return re.sub(r"(?<=[a-z]{4})(?:ing|e[ds]|s|e)$", "", word)[:_STEM_LENGTH]
