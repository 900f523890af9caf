"""Labels that people gave elsewhere, as reviews."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from llm_triage.core.errors import InputError
from llm_triage.core.glossary import section
from llm_triage.core.language import languages
from llm_triage.core.message import Message
from llm_triage.core.review import Review, Verdict
from llm_triage.core.taxonomy import CATEGORY_OF, Category
from llm_triage.core.values import as_text, quoted
from llm_triage.formats.names import simplified

REVIEW_FIELDS = ("category", "subtype", "reviewer", "note")  # Mapped only on request, never guessed.
UNNAMED_REVIEWER = "imported"

_OURS: dict[str, tuple[Category, str | None]] = {
    **{simplified(category): (category, None) for category in Category},
    **{simplified(subtype): (category, str(subtype)) for subtype, category in CATEGORY_OF.items()},
}
# As release 0.1.0 showed them.
_FORMER_NAMES = {
    "過剰拒否": "safety_over_refusal",
    "内在的ハルシネーション": "intrinsic_hallucination",
    "外在的ハルシネーション": "extrinsic_hallucination",
    "推論の破綻": "reasoning_breakdown",
}
_VERDICT_NAME = re.compile("error|fail|verdict|issue|problem|fault|defect|エラー|判定")


class UnknownLabelError(InputError):
    """A label that is neither mapped nor ours, or that is ours but answers `question`, which asks for no verdict."""

    def __init__(self, label: str, question: str | None = None) -> None:
        name, example = quoted(label), quoted(label + "=CATEGORY")
        if question is None:
            super().__init__(Message("own_label.unknown", label=name, example=example))
        else:
            super().__init__(Message("layouts.other_question", question=quoted(question), label=name, example=example))
        self.label = label


def check_label_map(label_map: Mapping[str, str]) -> None:
    for theirs, ours in label_map.items():
        if ours and not _meaning(ours):
            raise InputError(
                Message("own_label.bad_meaning", theirs=quoted(theirs), ours=quoted(ours), categories=list(Category))
            )


def translate(label: str, label_map: Mapping[str, str]) -> tuple[Category, str | None] | None:
    """None for a label mapped to nothing. Raises UnknownLabelError."""
    name = label if (mapped := _mapped(label, label_map)) is None else mapped
    if name and not _meaning(name):
        raise UnknownLabelError(label)
    return _meaning(name) if name else None


def _meaning(name: str) -> tuple[Category, str | None] | None:
    return _OURS.get(simplified(name)) or _category_names().get(simplified(name))


@cache
def _category_names() -> dict[str, tuple[Category, None]]:
    """In every language. A subtype's name is not among them, since a team may have a subtype of that name."""
    names = {term.name: value for code in languages() for value, term in section("category", code).items()}
    return {simplified(name): (Category(value), None) for name, value in (names | _FORMER_NAMES).items()}


def _mapped(label: str, label_map: Mapping[str, str]) -> str | None:
    loose = (ours for theirs, ours in label_map.items() if theirs.strip().casefold() == label.strip().casefold())
    return label_map[label] if label in label_map else next(loose, None)


def says_verdict(label: str, label_map: Mapping[str, str]) -> bool:
    """Whether a label can only be a verdict. One word, such as "Other", may answer any question."""
    if (mapped := _mapped(label, label_map)) is not None:
        return bool(mapped)
    category, subtype = _OURS.get(simplified(label), ("", None))
    return "_" in (subtype or category)


def names_a_verdict(question: str) -> bool:
    return _VERDICT_NAME.search(simplified(question)) is not None


def are_ours(labels: Iterable[str]) -> bool:
    """Whether all are our names, and not just "Other"."""
    names = set(map(simplified, labels))
    return names <= _OURS.keys() and bool(names - {simplified(Category.OTHER)})


def imported_review(labels: Sequence[tuple[Category, str | None]], reviewer: Any, note: Any, **details: Any) -> Review:
    category = labels[0][0]
    verdict = Verdict(
        category=category,
        subtype=next((subtype for of, subtype in labels if subtype and of is category), None),
        second_category=next((other for other, _ in labels if other is not category), None),
        note=as_text(note) or None,
        **details,
    )
    return Review((as_text(reviewer) or "").strip() or UNNAMED_REVIEWER, verdict, source="import")


def reviews_from_columns(values: Mapping[str, Any], label_map: Mapping[str, str]) -> tuple[Review, ...]:
    """An empty label cell means that nobody has looked yet."""
    texts = ((as_text(values.get(field)) or "").strip() for field in ("category", "subtype"))
    known = [label for text in texts if text and (label := translate(text, label_map))]
    if len({category for category, _ in known}) > 1:
        raise InputError(Message("own_label.wrong_subtype", subtype=quoted(values["subtype"]), category=known[0][0]))
    return (imported_review(known, values.get("reviewer"), values.get("note")),) if known else ()
