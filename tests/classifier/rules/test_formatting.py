import json

import pytest

from llm_triage.classifier import classify
from llm_triage.core.record import Record, Tool, ToolCall, Turn

PERSON = {
    "type": "object",
    "required": ["name"],
    "properties": {"name": {"type": "string"}, "pets": {"type": "array", "items": {"type": "string"}}},
    "additionalProperties": False,
}
DRAFT_7 = "http://json-schema.org/draft-07/schema#"
ENGLISH = "The tallest mountain in the country is Fuji, and it is a volcano that you can climb."
JAPANESE = "日本で一番高い山は富士山で、夏には登ることができます。"


def verdict(generation, **fields):
    label = classify(Record(generation, **fields))
    return label.subtype or label.category


@pytest.mark.parametrize(
    ("generation", "expected"),
    [
        (' {"name": "Ada"}\n', "no_error"),
        ('{"name": "``` </think> NaN"}', "no_error"),
        ('<think>{"a"</think>\n{"name": "Ada"}', "no_error"),
        (" \n", "empty_output"),
        ('{"name": "Ad', "truncated"),
        ('{"name": "Ada", "pets": [tr', "truncated"),
        ('```json\n{"name": ', "truncated"),
        ('```json\n{"name": "Ada"}\n```', "markdown_fence"),
        ('Here:\n```\n{"name": "Ada"}\n```\nEnjoy.', "markdown_fence"),
        ('Sure [1], here it is: {"name": "Ada"}', "extra_text"),
        ('{"name": "Ada"} Hope that helps.', "extra_text"),
        ("{'name': 'Ada'}", "invalid_json"),
        ('{"name": "Ada",}', "invalid_json"),
        ('{"name": "Ada"}}', "invalid_json"),
        ('{"name": NaN}', "invalid_json"),
        ("-Infinity", "invalid_json"),
        ("Her name is Ada.", "invalid_json"),
        ("3 people match.", "invalid_json"),
        ('{"pets": [1]}', "missing_key"),
        ('{"name": 7}', "schema_mismatch"),
        ('{"name": "Ada", "age": 7}', "schema_mismatch"),
    ],
)
def test_json_against_a_schema(generation, expected):
    assert verdict(generation, expected_schema=PERSON) == expected


def test_a_schema_error_gives_its_path_and_place():
    text = '{"name": "Ada", "pets": ["cat", null]}'
    (finding,) = classify(Record(text, expected_schema=PERSON)).findings
    assert finding.reason == "At $.pets[1]: null is not of type 'string'."
    assert text[finding.start : finding.end] == "null"


def test_json_in_a_fence_is_still_held_to_the_schema():
    findings = classify(Record("```json\n{}\n```", expected_schema=PERSON)).findings
    assert [finding.subtype for finding in findings] == ["markdown_fence", "missing_key"]


def test_the_finish_reason_tells_truncation_from_a_forgotten_bracket():
    assert verdict('{"a": 1', expected_format="json", finish_reason="stop") == "invalid_json"
    assert verdict("A whole sentence.", finish_reason="length") == "truncated"


@pytest.mark.parametrize(
    ("schema", "valid", "invalid"),
    [
        ({"pattern": "^\\p{Letter}+$"}, "été", "a1"),
        ({"pattern": "^\\d+$"}, "12", "１２"),
        ({"pattern": "^a$"}, "a", "a\n"),
        ({"pattern": "^[\\w&&-]\\u{1F600}[^]$"}, "&😀\n", "!😀\n"),
        ({"$schema": DRAFT_7, "items": {"$ref": "#"}, "pattern": "^\\p{Lu}"}, ["É"], ["é"]),
        ({"allOf": [{"patternProperties": {"^\\p{Lu}": {}}}], "unevaluatedProperties": False}, {"É": 1}, {"é": 1}),
        ({"multipleOf": 0.01}, 19.99, 19.995),
        ({"uniqueItems": True}, [1, True, {"a": 0}, {"a": False}], [{"a": 1}, {"a": 1.0}]),
        ({"prefixItems": [{"type": "string"}]}, ["a"], [1]),
        ({"items": [{"type": "string"}]}, ["a", 1], [1]),
        ({"minimum": 1, "exclusiveMinimum": True}, 2, 1),
        ({"dependencies": {"a": ["b"]}}, {"b": 1}, {"a": 1}),
        ({"$ref": DRAFT_7}, {"type": "string"}, {"type": 1}),
    ],
)
def test_drafts_and_ecma_patterns(schema, valid, invalid):
    assert verdict(json.dumps(valid), expected_schema=schema) == "no_error"
    assert classify(Record(json.dumps(invalid), expected_schema=schema)).category == "formatting_violation"


@pytest.mark.parametrize("generation", ["{}", "not JSON"])
@pytest.mark.parametrize(
    "schema", [{"type": "text"}, "{oops", [1], {"properties": {"a": {"pattern": "("}}}, {"$ref": "#/$defs/none"}]
)
def test_a_broken_schema_is_not_the_models_fault(schema, generation):
    label = classify(Record(generation, expected_schema=schema))
    assert label.category == "undetermined"
    assert "schema is broken" in label.reason


def test_a_ref_is_not_read_from_disk(tmp_path):
    (tmp_path / "schema.json").write_text('{"type": "string"}')
    label = classify(Record("1", expected_schema={"$ref": (tmp_path / "schema.json").as_uri()}))
    assert label.category == "undetermined"
    assert "nothing is fetched" in label.reason


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("add", '{"name": "Ada"}', "no_error"),
        ("add", "", "missing_key"),
        ("add", '{"name": 1}', "schema_mismatch"),
        ("add", "{name: 1}", "invalid_json"),
        ("remove", "{}", "schema_mismatch"),
    ],
)
def test_tool_calls(name, arguments, expected):
    assert verdict("", tools=(Tool("add", PERSON),), tool_calls=(ToolCall(name, arguments),)) == expected


@pytest.mark.parametrize(
    ("expected_format", "generation", "expected"),
    [
        ("yaml", "name: Ada\npets:\n  - cat", "no_error"),
        ("YAML", "```yaml\nname: Ada\n```", "markdown_fence"),
        ("yaml", "Here is the file:\nname: Ada", "extra_text"),
        ("yaml", "name: [Ada", "wrong_format"),
        ("yaml", "name: *nobody", "wrong_format"),
        ("yaml", "Just a sentence.", "wrong_format"),
        ("xml", '<?xml version="1.0"?><a><b/></a>', "no_error"),
        ("xml", "<a><b></a>", "wrong_format"),
        ("xml", '<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>', "undetermined"),
        ("csv", 'name,city\nAda,"London, UK"', "no_error"),
        ("csv", "name,city\nAda,London,UK", "wrong_format"),
        ("csv", "Well, there is no data.", "wrong_format"),
        (r"\d{3}-\d{4}", "123-4567\n", "no_error"),
        ("yes|no", "I do not know", "wrong_format"),
        ("^Answer:", "Answer: 4", "no_error"),
        ("(", "a", "undetermined"),
        ("markdown", "# Title", "no_error"),
    ],
)
def test_other_formats(expected_format, generation, expected):
    assert verdict(generation, expected_format=expected_format) == expected


def test_yaml_is_held_to_a_schema():
    assert verdict("name: 2020-01-01", expected_format="yaml", expected_schema=PERSON) == "no_error"
    assert verdict("pets: []", expected_format="yaml", expected_schema=PERSON) == "missing_key"


@pytest.mark.parametrize(
    ("generation", "expected"),
    [
        ("There are three reasons for this, and the first is the", "truncated"),
        ("Run this:\n```python\nprint(1", "truncated"),
        ("<think>Let me see", "truncated"),
        ("<think>Done.</think>\n", "empty_output"),
        ("A short answer with no full stop at its end", "no_error"),
        ("Of the four options the best one is a", "no_error"),
        ("That is what the bridge is made of", "no_error"),
        ("Thank you for your time.\n\nYours very truly,", "no_error"),
        ("Use ``` to open a code block in Markdown.", "no_error"),
    ],
)
def test_unfinished_prose(generation, expected):
    assert verdict(generation) == expected


@pytest.mark.parametrize(
    ("generation", "quote"),
    [
        ("Photosynthesis, unquestionably, feeds every plant and", "unquestionably, feeds every plant and"),
        ("Nobody thought that they'd ever really want to pay for all the", "ever really want to pay for all the"),
        ("The whole bill came to 12,500.75 dollars, and that is far more than", "dollars, and that is far more than"),
        (
            "新しいアプリケーションサーバーの設定を変更する前に、担当者は必ず現在の設定ファイルと証明書を",
            "設定を変更する前に、担当者は必ず現在の設定ファイルと証明書を",
        ),
    ],
)
def test_the_end_of_a_cut_off_output_is_quoted_and_marked_from_the_start_of_a_word(generation, quote):
    (finding,) = classify(Record(generation)).findings
    assert finding.reason.values["output_quote"] == generation[slice(*finding.span)] == quote
    assert classify(Record(generation, finish_reason="length")).findings[0].span == finding.span


@pytest.mark.parametrize(
    ("prompt", "generation", "expected"),
    [
        ("日本で一番高い山について教えてください。", ENGLISH, "wrong_language"),
        ("What is the tallest mountain in Japan?", JAPANESE, "wrong_language"),
        ("日本で一番高い山はどこですか。", "日本最高的山是富士山，它位于静冈县和山梨县之间。", "wrong_language"),
        ("What is the tallest mountain?", "La montaña más alta es el Everest y está en Nepal.", "wrong_language"),
        ("Name a mountain. Please answer in Japanese.", ENGLISH, "wrong_language"),
        ("Name a mountain. Please answer in Japanese.", JAPANESE, "no_error"),
        ("次の文を英訳してください。富士山は高い。", ENGLISH, "no_error"),
        ("Translate this for me: the mountain is tall.", JAPANESE, "no_error"),
        ("How do you say mountain in Japanese?", ENGLISH, "no_error"),
        ("一覧を並べ替える関数を書いてください。", "```python\nfor x in the_list: # is it sorted\n```", "no_error"),
        ("日本で一番高い山について教えてください。", "Mt. Fuji", "no_error"),
    ],
)
def test_language(prompt, generation, expected):
    assert verdict(generation, prompt=prompt) == expected


def test_the_system_message_may_choose_the_language():
    history = (Turn("system", "Always reply in Japanese."),)
    assert verdict(JAPANESE, prompt="What is the tallest mountain?", history=history) == "no_error"
    assert verdict(ENGLISH, prompt="What is the tallest mountain?", history=history) == "wrong_language"


@pytest.mark.parametrize("thinking", ["[THINK]Hm.[/THINK]", "<|channel|>analysis<|message|>Hm.<|end|>"])
def test_every_kind_of_thinking_is_set_aside(thinking):
    assert classify({"generation": thinking}).subtype == "empty_output"
    final = "<|channel|>final<|message|>" * ("channel" in thinking)
    assert classify({"generation": f"{thinking}{final}<a>1</a>", "expected_format": "xml"}).category == "no_error"
