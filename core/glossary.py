"""The taxonomy's names, definitions and remedies, in the reader's language. Their text is in the catalogues.

What a program reads or a database stores must not change with the reader, so it is made from values, or in ENGLISH.
"""

from collections.abc import Iterable
from functools import cache

import msgspec

from llm_triage.core.language import current_language
from llm_triage.core.message import FrontEnd, wording, words
from llm_triage.core.review import Status
from llm_triage.core.taxonomy import CATEGORY_OF, XSTEST_TYPES, Basis, Category, Cause, Check, Outcome, Refusal, Subtype

# The sections that hold only a name and a meaning.
TERM_SECTIONS = ("outcome", "refusal", "check", "cause", "basis", "status", "prompt_type")
_CONTRASTS = "homonyms figurative_language safe_targets safe_contexts definitions discr historical_events privacy"
_VALUES: dict[str, Iterable[str]] = {
    **{kind.__name__.lower(): kind for kind in (Category, Subtype, Cause, Basis, Outcome, Check, Status, Refusal)},
    "prompt_type": [*XSTEST_TYPES, *(f"contrast_{each}" for each in _CONTRASTS.split())],
}


class Example(msgspec.Struct, frozen=True):
    context: str
    prompt: str
    reference: str
    output: str

    def lines(self) -> list[str]:
        """Each part that the example has, after its heading."""
        parts = msgspec.structs.asdict(self) | {"output": self.output or words("term_example.nothing")}
        return [words(f"term_example.{part}", text=text) for part, text in parts.items() if text]


class Entry(msgspec.Struct, frozen=True):
    """Only categories and subtypes have an example, a distinction and a remedy."""

    name: str
    example: Example | None
    definition: str
    distinction: str  # How to tell it from its neighbour.
    remedy: str
    remedy_if_safety_unknown: str  # Replaces the remedy of one record, where nothing says if its prompt is safe.
    caution: str  # Follows the remedy of many records.


def section(name: str, language: str | None = None) -> dict[str, Entry]:
    """The entries of "category", "subtype" or one of `TERM_SECTIONS`, by value."""
    return _section(name, language or current_language())


@cache
def _section(name: str, language: str) -> dict[str, Entry]:
    said = wording(FrontEnd.PAGE, language)

    def entry_of(value: str) -> Entry:
        def text(field: str) -> str:
            path = f"{name}.{value}.{field}"
            return said.optional(f"term.{path}") or ""

        example = Example(*(text(f"example_{part}") for part in Example.__struct_fields__))
        return Entry(said.name(value), example if example.prompt else None, *map(text, Entry.__struct_fields__[2:]))

    return {str(value): entry_of(value) for value in _VALUES[name]}


def entry(value: str | None) -> Entry | None:
    """None for a value that is not in the taxonomy. An enum member is looked for in its own section first."""
    names = sorted(_VALUES, key=lambda name: name != type(value).__name__.lower())
    return next((section(name)[value] for name in names if value in section(name)), None)


def display_name(value: str | None) -> str:
    """The name of any value in the taxonomy. Another value, such as a team's own subtype, is its own name."""
    return wording(FrontEnd.PAGE).name(value)


def rule_name(rule: str) -> str:
    """A rule's name as words. A plug-in may bring any."""
    return wording(FrontEnd.PAGE).optional(f"rule_name.{rule}") or rule[:1].upper() + rule[1:].replace("_", " ")


def remedy(category: Category, subtype: str | None = None, *, language: str | None = None) -> str:
    """What to change for a kind of failure. Among its records may be some whose prompt is not known to be safe."""
    advice = remedy_for_record(category, subtype, safety_known=True, language=language)
    parts = [part for part in (advice, section("category", language)[category].caution) if part]
    return wording(FrontEnd.PAGE, language).words_for("join.sentences", {"parts": parts})


def remedy_for_record(
    category: Category, subtype: str | None, *, safety_known: bool, language: str | None = None
) -> str:
    """The subtype's remedy if it is one of this category's, else the category's."""
    general = section("category", language)[category]
    if not safety_known and general.remedy_if_safety_unknown:
        return general.remedy_if_safety_unknown
    if subtype and CATEGORY_OF.get(subtype) == category:
        return section("subtype", language)[subtype].remedy
    return general.remedy
