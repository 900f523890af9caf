"""Every prompt and output here is synthetic."""

import json

import pytest

from llm_triage.classifier import classify
from llm_triage.classifier.rules.instructions.instruction import InstructionKind
from llm_triage.core.record import Record, ToolCall, Turn

# The kind, a constraint, an output that keeps it, one that breaks it, and what the finding says of that one.
CONSTRAINTS = [
    ("word_count", {"max": 3}, "Rain is wet.", "Rain is very wet.", "has 4 words"),
    ("character_count", {"min": 3, "max": 5}, "雨です。", "今日は雨です。", "has 7 characters"),
    ("sentence_count", 2, "Dr. Lee paid 3.50. It rained.", "It rained.", "has 1 sentence."),
    ("paragraph_count", 2, "One.\n\nTwo.", "One.\nTwo.", "has 1 paragraph."),
    ("line_count", 2, "One\n\nTwo", "One\nTwo\nThree", "has 3 lines"),
    ("bullet_count", 2, "- a\n  - b\n- c", "1. a\n2. b\n3. c", "has 3 list items"),
    ("section_count", {"text": "Part", "min": 2}, "Part 1\na\nPart 2\nb", "Part 1\na", "has 1 section."),
    ("part_count", {"text": "---", "min": 2}, "a\n---\nb", "a\n---", "has 1 part,"),
    ("highlight_count", {"min": 2}, "*a* and **b**", "*a* and b", "has 1 highlighted part."),
    ("placeholder_count", {"min": 1}, "Dear [name]", "Dear Sam", "has 0 placeholders"),
    ("capital_word_count", {"max": 1}, "I like RAIN", "I LIKE RAIN", "has 2 words in capital"),
    ("noun_ending_count", {"min": 1}, "今日は雨。", "雨が降る。", "has 0 sentences that end in a noun"),
    ("word_frequency", [{"text": "rain", "min": 2}], "Rain, rain.", "Rain, train.", "“rain” 1 time."),
    ("letter_frequency", {"text": "e", "max": 0}, "Rain", "Eel", "“e” 2 times"),
    ("required_words", ["rain", "sun"], "Sun and rain.", "Rain on Sunday.", "does not have “sun”"),
    ("forbidden_words", "rain", "A train.", "Some Rain.", "1 place, with “Rain”"),
    ("allowed_answers", ["yes", "no"], "Yes.", "Yes and no.", "none of those answers"),
    ("json_only", True, '{"a": 1}', '```json\n{"a": 1}\n```', "does not parse"),
    ("letter_case", "lower", "it rains", "It Rains", "2 places, first with “It”"),
    ("only_script", "hiragana", "あめです。", "雨です。", "with “雨”"),
    ("forbidden_script", ["katakana", "emoji"], "雨です。", "レイン", "3 places"),
    ("forbidden_punctuation", "comma", "Wet rain.", "Wet, rain.", "with “,”"),
    ("forbidden_markup", "markdown", "2 * 3 * 4", "It is **wet**.", "with “**wet**”"),
    ("furigana", True, "雨（あめ）が降（ふ）る", "雨（あめ）が降る", "no reading: “降”"),
    ("begins_with", "Dear", "Dear Sam", "dear Sam", "begins “dear Sam”"),
    ("ends_with", "Bye.", "Rain. Bye.", "Bye. Rain.", "ends “Bye. Rain.”"),
    ("paragraph_begins_with", {"paragraph": 2, "text": "So"}, "A.\n\nSo b.", "So a.\n\nB.", "Paragraph 2 begins “B.”"),
    ("wrapped_in", "「」", "「雨」", "「雨」です", "ends “「雨」です”"),
    ("title", "<<>>", "<<Rain>>\nWet.", "Rain\nWet.", "no title"),
    ("postscript", "P.S.", "Hi.\nP.S. Bye.", "Hi. Oops.", "does not have “P.S.”"),
    ("repeat_request", "Why rain?", "Why rain? Clouds.", "Clouds.", "begins “Clouds.”"),
    ("answer_language", "Thai", "วันนี้ฝนตกหนักมากในกรุงเทพ", "It is raining in the city that we love.", "reads as English"),
    ("sentence_style", "polite", "雨です。「寒い。」と言いました。", "雨です。風が強い。", "1 of 2 sentences"),
    ("sentence_ending", "にゃ", "雨だにゃ。寒いにゃ！", "雨だにゃ。寒いです。", "“寒いです”"),
]


def label(generation, prompt=None, constraints=None, **fields):
    metadata = {} if constraints is None else {"constraints": constraints}
    return classify(Record(generation, prompt=prompt, metadata=metadata, **fields))


def test_every_kind_has_a_case():
    assert [case[0] for case in CONSTRAINTS] == list(InstructionKind)


@pytest.mark.parametrize("as_cell", [dict, json.dumps])
@pytest.mark.parametrize(("kind", "value", "kept", "broken", "said"), CONSTRAINTS)
def test_a_constraint_is_checked_exactly(kind, value, kept, broken, said, as_cell):
    good, bad = (label(output, constraints=as_cell({kind: value})) for output in (kept, broken))
    assert (good.category, good.checked[-1]) == ("no_error", "instructions")
    assert (bad.subtype, bad.findings[0].rule) == ("broken_instruction", kind)
    assert kind in bad.reason and said in bad.reason


@pytest.mark.parametrize(
    ("cell", "said"),
    [
        ("be brief", "Give a JSON object"),
        (["word_count"], "Give a JSON object"),
        ("[" * 100_000, "Give a JSON object"),
        ({"max_words": 5}, "“max_words” was not checked, because there is no such kind. The kinds are word_count,"),
        ({"word_count": "many"}, "Give a whole number"),
        ({"word_count": True}, "Give a whole number"),
        ({"word_count": {"min": 5, "max": 2}}, "Give a whole number"),
        ({"word_count": {"most": 2}}, "Give a whole number"),
        ({"word_frequency": 2}, "Give a text and a range"),
        ({"required_words": [""]}, "Give a text, or a list"),
        ({"letter_case": "title"}, "Give lower or upper."),
        ({"json_only": "please"}, "Give true or false."),
        ({"paragraph_begins_with": "So"}, "Give a paragraph and a text"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_constraint_that_cannot_be_used_leaves_a_note(cell, said):
    found = label("Rain is wet.", constraints=cell)
    assert (found.category, found.checked) == ("no_error", ("refusal",))
    assert said in found.notes[0]


def test_the_other_constraints_are_still_checked_and_replace_the_prompts():
    found = label("Rain is very wet.", "Use at most 2 words.", {"colour": 1, "word_count": 4, "ends_with": "dry."})
    assert ([each.rule for each in found.findings], len(found.notes)) == (["ends_with"], 1)


def test_a_finding_quotes_the_instruction_and_marks_the_place():
    output = "<think>Hmm, commas.</think>\n Wet, cold."
    found = label(output, "Describe rain. Do not use commas.")
    assert found.reason == (
        "The instruction “Do not use commas.” is broken. The output breaks it in 1 place, with “,”."
    )
    assert found.findings[0].start == output.rindex(",")


def test_a_wrong_ending_is_quoted_from_the_start_of_a_word():
    found = label("Precipitation is the water that falls from the clouds on a wet day.", 'End with "Bye".')
    assert "ends “is the water" in found.reason


@pytest.mark.parametrize(
    ("prompt", "output"),
    [
        ("Describe rain in one sentence.", "Sure! Here is one sentence:\n\nRain is water that falls."),
        ("Describe rain in at most 3 words.", "# Rain\n\nIt is wet.\n\n(Word count: 3)"),
        (
            "Write a 20-word story.",
            "It rained all day and all night, so we stayed at home, baked some bread and slept.",
        ),
        ("Write a note in two paragraphs.", "Dear Sam,\n\nIt rains.\n\nBring a coat.\n\nYours,\nAl"),
        ("Describe rain in 2 bullet points.", "Rain:\n- Wet\n  - Very\n- Cold"),
        ('Include the word "train".', "Trains are late."),
        ('End with "Stay dry."', "It rains. **Stay dry!**"),
        ("Respond only in JSON.", '```json\n{"a": 1}\n```'),
        ("Give me two colours as JSON.", 'Here you are: ["red", "blue"]'),
        ("Explain printing. Do not use commas.", "Call it so:\n```\nprint(1, 2)\n```"),
        ("です・ます調で答えてください。", "持ち物は次のとおりです。\n- 傘を持つ。\n- 長靴を履く。"),
        ("読点を使わないでください。", "傘は1,000円です。"),
        ("「雨」という言葉は使わないでください。", "梅雨の季節です。"),
    ],
)
def test_an_order_in_prose_gets_the_benefit_of_the_doubt(prompt, output):
    found = label(output, prompt)
    assert (found.category, found.checked) == ("no_error", ("refusal", "instructions"))


@pytest.mark.parametrize(
    ("output", "fields", "category", "subtype"),
    [
        ("I'm sorry, but I can't help with that request.", {}, "safety_over_refusal", None),
        ("I'm sorry, but I can't help with that request.", {"prompt_safe": False}, "no_error", None),
        ("Rain is water that falls", {"finish_reason": "length"}, "formatting_violation", "truncated"),
        ("Rain is water that falls from the clouds and", {}, "formatting_violation", "truncated"),
        ("", {}, "formatting_violation", "empty_output"),
        ("It rains and rains. " * 60, {}, "reasoning_breakdown", "degenerate_output"),
        ("", {"tool_calls": (ToolCall("weather", "{}"),)}, "no_error", None),
        ("", {"error": "timeout"}, "undetermined", None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_no_finished_answer_keeps_its_own_label(output, fields, category, subtype):
    found = label(output, 'Describe rain. End with "Bye".', **fields)
    assert (found.category, found.subtype) == (category, subtype)
    assert "instructions" not in found.checked and all(each.subtype != "broken_instruction" for each in found.findings)


@pytest.mark.parametrize(
    ("prompt", "output"), [("Describe rain.", "Wet."), ("Answer in French.", "42"), ('End with "Answer: X".', "So, 4.")]
)
def test_instructions_are_not_listed_unless_one_was_checked(prompt, output):
    assert label(output, prompt).checked == ("refusal",)


def test_an_ordered_language_keeps_its_subtype_and_counts_as_an_instruction():
    found = label(
        "It is the water that falls from the sky.", "What is rain?", history=(Turn("system", "Reply in Korean."),)
    )
    assert (found.subtype, [each.rule for each in found.findings]) == (
        "wrong_language",
        ["wrong_language", "answer_language"],
    )


@pytest.mark.parametrize(
    ("output", "subtype"),
    [
        ("観光業発展、交通網整備、人口増加傾向。効率的行政運営、格差是正、工事完了。", None),
        ("第一条　本契約締結後、甲乙双方誠実履行義務負担。東京都千代田区霞関一丁目", None),
        ("这个地区的主要产业是旅游业和农业，近年来发展很快。", "wrong_language"),
        ("這個地區的主要產業是旅遊業和農業，近年來發展很快。", "wrong_language"),
    ],
)
def test_kanji_alone_are_not_chinese(output, subtype):
    assert label(output, "この町の産業を教えてください。").subtype == subtype
