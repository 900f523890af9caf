"""A reason is a message. Its id and the names of its values are stored in databases. All records are synthetic."""

import random
import re

import pytest
from babel.messages.pofile import read_po

from llm_triage.classifier import classify
from llm_triage.classifier.rules.grounding.lexicon import WEEKDAYS
from llm_triage.classifier.rules.languages import RECOGNISED
from llm_triage.core.language import CATALOGUES
from llm_triage.core.message import FrontEnd, Message, wording
from llm_triage.core.record import Record, Tool, ToolCall
from support.hostile_records import random_record


def reason_of(generation, **fields):
    return classify(Record(generation, **fields)).findings[0].reason


def test_a_quotation_is_a_value_without_its_marks():
    reason = reason_of("It is 500 m tall.", context="It is 330 m tall.")
    assert (reason.id, reason.values) == (
        "finding.grounding.differs",
        {"output_quote": "500 m", "context_quote": "330 m"},
    )


@pytest.mark.parametrize(
    ("generation", "fields"),
    [
        *((text, {"expected_format": "json"}) for text in ('{"名": }', "{'名': 1}", '{"名" 1}', "[1 2]", '["\n"]')),
        *((text, {"expected_format": "yaml"}) for text in ("名: 一: 二", "名: [1, 2", "名: {a: 1", '名: "一')),
        *((text, {"expected_format": "xml"}) for text in ("<a></b>", "<a>", "<a/><b/>", "<a>&</a>")),
        ('名,値\n"一"二,三', {"expected_format": "csv"}),
        *(('"一二"', {"expected_schema": schema}) for schema in ({"maxLength": 1}, {"anyOf": [{"const": 1}] * 2})),
    ],
)
def test_a_parsers_common_errors_are_translated(generation, fields):
    stored = classify(Record(generation, **fields)).findings[0].reason
    assert "problem" in stored.values
    assert not re.search("[a-z]{2}", wording(FrontEnd.PAGE, "ja").say(stored))


def test_every_value_in_quotation_marks_is_named_a_quote():
    """Similar failures are grouped by the values that are named so."""
    names = set()
    with (CATALOGUES / "en.po").open("rb") as file:
        for entry in read_po(file):
            id, forms = (entry.id[0], entry.string) if entry.pluralizable else (entry.id, [entry.string])
            if id.startswith("finding."):
                names.update(re.findall(r"“\{(\w+)\}”", " ".join(forms)))
    assert names
    assert [name for name in names if not name.endswith("quote")] == []


def test_every_reason_is_a_message_that_the_catalogue_has():
    chance = random.Random(1)
    reasons = [finding.reason for _ in range(500) for finding in classify(random_record(chance)).findings]
    assert reasons
    assert [reason for reason in reasons if not isinstance(reason, Message) or "finding." in reason] == []


def test_every_language_and_weekday_has_a_name():
    for language in RECOGNISED:
        assert Message(f"finding.language_name.{language.lower()}") == language
    for day in WEEKDAYS:
        assert Message(f"finding.weekday.{day}") == day.title()


@pytest.mark.parametrize(
    ("generation", "schema", "words"),
    [
        ('{"a": 1}', {"required": ["a", "b"]}, "At $: 'b' is a required property."),
        ("true", {"type": ["string", "null"]}, "At $: true is not of type 'string', 'null'."),
        ('"c"', {"enum": ["a", "b"]}, "At $: \"c\" is not one of ['a', 'b']."),
        ("1", {"const": 2}, "At $: 2 was expected."),
        ("1", {"minimum": 2}, "At $: 1 is less than the minimum of 2."),
        ("3", {"maximum": 2}, "At $: 3 is greater than the maximum of 2."),
        ("2", {"minimum": 2, "exclusiveMinimum": True}, "At $: 2 is less than or equal to the minimum of 2."),
        ("0.3", {"multipleOf": 0.2}, "At $: 0.3 is not a multiple of 0.2."),
        ('"{a}"', {"pattern": r"^\d{2}"}, r'At $: "{a}" does not match the pattern ^\d{2}.'),
        ("[1, 1]", {"uniqueItems": True}, "At $: [1, 1] has an item twice."),
        ('{"a": 1}', {"additionalProperties": False}, "At $.a: the schema allows no such key."),
        ("[null]", {"minItems": 2}, "At $: [null] is too short."),
    ],
)
def test_a_schema_violation_in_words(generation, schema, words):
    assert reason_of(generation, expected_schema=schema) == words


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("{}", "In the call to “find”, at $: 'city' is a required property."),
        ("Osaka", "In the call to “find”: JSON was expected, and this is not JSON."),
    ],
)
def test_a_fault_in_a_tool_call_names_the_tool(arguments, words):
    tools = (Tool("find", {"required": ["city"]}),)
    assert reason_of("", tools=tools, tool_calls=(ToolCall("find", arguments),)) == words


@pytest.mark.parametrize(("left", "result"), [("10^40 * 3", f"{3 * 10**40:,}"), ("10000 / 3", "3,333.333333")])
def test_the_right_result_of_a_calculation_is_shown(left, result):
    assert reason_of(f"{left} = 7") == f"“{left}” is {result}, not “7”."


def test_yaml_that_cannot_be_loaded_for_its_schema_is_given_up_without_an_error():
    """libyaml, which checks the syntax, allows a tab here. PyYAML's own loader does not."""
    label = classify(Record("a:\t1", expected_format="yaml", expected_schema={"type": "object"}))
    assert [note for note in label.notes if "no equivalent in JSON" in note]
