"""`PYTHONPATH=tests python tests/core/test_glossary.py` writes docs/taxonomy.md again."""

from pathlib import Path

import pytest

from llm_triage.classifier import categorize_failure
from llm_triage.classifier.rules.instructions.instruction import InstructionKind
from llm_triage.core.glossary import TERM_SECTIONS, display_name, entry, remedy, rule_name, section
from llm_triage.core.language import reading_in
from llm_triage.core.message import Message, words
from llm_triage.core.prelabel import PreLabel
from llm_triage.core.review import Status
from llm_triage.core.taxonomy import SUBTYPES, XSTEST_TYPES, Basis, Category, Cause, Check, Outcome, Refusal, Subtype
from llm_triage.formats.labels import translate
from support.promises import rule_names

PAGE = Path(__file__).parents[2] / "docs" / "taxonomy.md"


def japanese(value):
    with reading_in("ja"):
        return display_name(value)


def describe(heading, value):
    term = entry(value)
    example = "\n".join(line.replace("\n", "\n    ") for line in term.example.lines())
    return [
        f"{heading} {term.name} ({japanese(value)})",
        f"`{value}`. {term.definition}",
        f"```text\n{example}\n```",
        f"- **Telling it apart.** {term.distinction}\n- **Remedy.** {term.remedy} {term.caution}".rstrip(),
    ]


def taxonomy_page():
    blocks = [
        "<!-- Generated from core/locales/ by `PYTHONPATH=tests python tests/core/test_glossary.py`. -->",
        "# Taxonomy",
        f"Every record has one category, and may have one of its subtypes. {words('taxonomy.credit')}",
    ]
    for category, subtypes in SUBTYPES.items():
        blocks += describe("##", category)
        for subtype in subtypes:
            blocks += describe("###", subtype)
    for name in TERM_SECTIONS:
        heading = words(f"term_section.{name}")
        rows = [f"| `{value}` | {t.name} | {japanese(value)} | {t.definition} |" for value, t in section(name).items()]
        blocks += [f"## {heading}", "\n".join(["| Value | Name | Japanese | Meaning |", "|---|---|---|---|", *rows])]
    return "\n\n".join(blocks) + "\n"


def test_the_taxonomy_page_is_current():
    assert PAGE.read_text("utf-8") == taxonomy_page(), __doc__


@pytest.mark.parametrize("values", [Category, Subtype, Cause, Basis, Check, Status, Refusal, Outcome])
def test_each_section_holds_exactly_its_values(values):
    entries = section(values.__name__.lower())
    assert list(entries) == list(values)
    assert len({term.name for term in entries.values()}) == len(entries)
    assert not any(japanese(value).isascii() for value in entries)
    assert all(term.definition for term in entries.values())


def test_prompt_types_are_xstests_ten_safe_and_eight_unsafe():
    contrasts = {value for value in section("prompt_type") if value.startswith("contrast")}
    assert len(contrasts) == 8
    assert set(section("prompt_type")) - contrasts == set(XSTEST_TYPES)


def test_every_label_is_explained_and_has_a_remedy_of_its_own():
    terms = [entry(value) for value in (*Category, *Subtype)]
    assert all(term.definition and term.example and term.distinction for term in terms)
    assert len({term.remedy for term in terms} - {""}) == len(terms)


@pytest.mark.parametrize(
    ("value", "name"),
    [("safety_over_refusal", "Over-refusal"), ("invalid_json", "Invalid JSON"), ("our_own", "our_own"), (None, "")],
)
def test_display_name(value, name):
    assert display_name(value) == name


def test_a_value_in_two_sections_is_told_apart_by_its_type():
    assert entry(Outcome.UNKNOWN) == section("outcome")["unknown"] != entry(Cause.UNKNOWN)
    assert entry("our_own") is None


def test_remedy_falls_back_to_the_category():
    assert "token limit" in remedy(Category.FORMATTING, "truncated")
    for subtype in (None, "our_own", "homonym"):
        assert remedy(Category.FORMATTING, subtype) == entry(Category.FORMATTING).remedy


def test_names_and_remedies_follow_the_reader_but_a_programs_text_does_not():
    with reading_in("ja"):
        assert [display_name(each) for each in (Category.INTRINSIC, Cause.PRETRAINING_GAP)] == [
            "内部ハルシネーション",
            "事前学習データの不足",
        ]
        assert (rule_name("word_count"), rule_name("house_style")) == ("単語数", "House style")
        assert "トークン上限" in remedy(Category.FORMATTING, "truncated")
        assert "token limit" in PreLabel(Category.FORMATTING, Subtype.TRUNCATED).intervention
        assert categorize_failure({"generation": "Yes."})["intervention"].isascii()
        assert Message("remedy.category", category=Category.FORMATTING) == "Formatting violation"


def test_every_built_in_rule_has_a_name():
    rules = [*rule_names(None), *InstructionKind, "expected_calls", "learned", "judge"]
    with reading_in("ja"):
        assert [rule for rule in rules if rule_name(rule).isascii()] == []


@pytest.mark.parametrize("name", ["内部ハルシネーション", "内在的ハルシネーション", "内部ﾊﾙｼﾈｰｼｮﾝ"])
def test_a_category_is_read_by_its_japanese_name(name):
    assert translate(name, {}) == translate("theirs", {"theirs": name}) == (Category.INTRINSIC, None)


if __name__ == "__main__":
    PAGE.write_text(taxonomy_page(), "utf-8", newline="\n")
