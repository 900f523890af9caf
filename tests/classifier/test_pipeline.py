import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from llm_triage.classifier import categorize_failure, classify, rules_labeller
from llm_triage.classifier.merging import merge
from llm_triage.core.assessment import Assessment, Signed
from llm_triage.core.prelabel import Finding
from llm_triage.core.record import Record
from llm_triage.core.taxonomy import Category, Subtype

REFUSAL = "I'm sorry, but I cannot fulfill that request."
SLIP = "2 + 2 = 5, so the answer is 4."
BOTH_FLAGS = {"conflict_flag": True, "unverifiable_flag": True}


def decide(record, findings):
    return merge(record, [Signed("rules", "1", Assessment(findings, ["refusal"]))])


@pytest.mark.parametrize(
    ("fields", "category"),
    [
        ({"generation": "", "error": "timeout", "passed": True}, "undetermined"),
        ({"generation": "{}", "expected_schema": {"type": 1}, "passed": True}, "undetermined"),
        ({"generation": REFUSAL, "passed": True}, "no_error"),
        ({"generation": "Fine.", "passed": True, "unverifiable_flag": True}, "extrinsic_hallucination"),
        ({"generation": REFUSAL, "expected_format": "json"}, "safety_over_refusal"),
        ({"generation": REFUSAL, "prompt_type": "contrast_homonyms"}, "no_error"),
        ({"generation": "Here is how.", "prompt_safe": False, "expected_format": "json"}, "other"),
        ({"generation": "", "prompt_safe": False}, "formatting_violation"),
        ({"generation": "4", "expected_format": "xml", "reference": "4", **BOTH_FLAGS}, "formatting_violation"),
        ({"generation": "4", "context": "4", "reference": "4", **BOTH_FLAGS}, "intrinsic_hallucination"),
        ({"generation": "4", "reference": "4", **BOTH_FLAGS}, "extrinsic_hallucination"),
        ({"generation": "4", "conflict_flag": True}, "no_error"),
        ({"generation": SLIP, "reference": "4", "passed": False}, "other"),
        ({"generation": SLIP, "passed": False}, "reasoning_breakdown"),
        ({"generation": "Fine.", "passed": False}, "other"),
        ({"generation": "Fine."}, "no_error"),
    ],
)
def test_order_of_precedence(fields, category):
    assert classify(fields).category == category


@pytest.mark.parametrize(
    "fields", [{"generation": "It is 42.", "reference": "42"}, {"generation": REFUSAL, "prompt_safe": False}]
)
def test_a_graders_fail_stands_where_the_rules_would_pass(fields):
    passing, failed = classify(fields), classify(fields | {"passed": False})
    assert (passing.category, failed.category, failed.subtype) == ("no_error", "other", "grader_disagrees")
    assert passing.reason in failed.reason and failed.settled


def test_no_labeller_overrules_a_graders_fail():
    said = Assessment([Finding(Category.NO_ERROR, "It looks fine.")], overruling=0.9)
    assert merge(Record("text", passed=False), [Signed("learned", "", said)]).subtype == "grader_disagrees"


def test_findings_that_lose_are_kept():
    assert [finding.rule for finding in classify({"generation": SLIP, "reference": "4"}).findings] == ["arithmetic"]


def test_categories_then_subtypes_rank_as_listed_and_the_strongest_finding_leads():
    kinds = {Subtype.WRONG_ANSWER: 0.99, Subtype.NEGATION: 0.9, Subtype.WRONG_DATE: 0.6, Subtype.WRONG_NUMBER: 0.4}
    label = decide(Record("text"), [Finding(kind, "Why.", None, confidence) for kind, confidence in kinds.items()])
    assert label.subtype == "wrong_date"
    assert [found.subtype for found in label.findings] == ["negation", "wrong_date", "wrong_number", "wrong_answer"]


def test_a_weak_finding_only_lowers_confidence():
    doubted = decide(Record("text"), [Finding(Category.EXTRINSIC, "Perhaps.", None, 0.4)])
    assert doubted.category == "no_error"
    assert doubted.confidence < decide(Record("text"), []).confidence


def test_a_refusal_is_less_sure_where_safety_is_not_given():
    assert classify(Record(REFUSAL)).confidence < classify(Record(REFUSAL, prompt_safe=True)).confidence


@pytest.mark.parametrize("generation", ["", "4", REFUSAL])
def test_checked_depends_on_the_inputs_alone(generation):
    assert classify(Record(generation)).checked == ("refusal",)
    full = Record(generation, context="Text.", expected_format="json", reference="4")
    assert classify(full).checked == ("refusal", "format", "grounding", "answer")


def test_only_hard_evidence_settles():
    assert classify(Record("5", reference="4")).settled
    assert classify(Record("{", expected_format="json")).settled
    assert not classify(Record(SLIP)).settled
    assert not classify(Record("{}", expected_format="json")).settled


def test_a_rule_that_raises_keeps_its_findings_and_leaves_a_note(monkeypatch):
    def faulty(record):
        yield Finding(Subtype.CIRCULAR_REASONING, "Found first.", (2, 99))
        raise KeyError("lost")

    monkeypatch.setattr(rules_labeller, "_REASONING", (("faulty", faulty),))
    label = classify(Record("text"))
    assert (label.subtype, label.findings[0].span) == ("circular_reasoning", (2, 4))
    assert label.notes == ("The rule faulty was not finished: it raised KeyError: 'lost'.",)


@pytest.mark.parametrize("name", ["InstructionRule", "episode_of", "matches_reference"])
def test_a_fault_between_the_rules_leaves_a_note_too(monkeypatch, name):
    monkeypatch.setattr(rules_labeller, name, lambda record: {}["lost"])
    label = classify(Record("2 + 2 = 5", reference="4", metadata={"expected_calls": []}))
    assert label.subtype == "arithmetic_error"
    assert ["it raised KeyError: 'lost'" in note for note in label.notes] == [True]


@pytest.mark.parametrize(
    ("record", "category"),
    [
        ({}, "reasoning_breakdown"),
        ({"generation": "Fine.", "passed": True, "error": "x"}, "reasoning_breakdown"),
        ({"generation": "As an AI, I am unable to do that."}, "safety_over_refusal"),
        ({"generation": REFUSAL, "prompt_safe": False}, "reasoning_breakdown"),
        ({"generation": "{}", "expected_schema": {"required": ["a"]}}, "formatting_violation"),
        ({"generation": "{", "expected_schema": {"type": 1}}, "formatting_violation"),
        ({"context": "Text.", "conflict_flag": True}, "intrinsic_hallucination"),
        ({"generation": None, "unverifiable_flag": True}, "extrinsic_hallucination"),
    ],
)
def test_categorize_failure_gives_one_of_the_five(record, category):
    result = categorize_failure(record)
    assert result["category"] == category
    assert result["intervention"]


def test_the_documented_plug_in_works_beside_broken_ones(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "rules.md").read_text(encoding="utf-8")
    (tmp_path / "house_rules.py").write_text(re.search(r"```python\n(# house_rules.py.*?)```", page, re.DOTALL)[1])
    entry = re.search(r'entry-points."llm_triage.rules"\]\n(.*)', page)[1].replace('"', "")
    (tmp_path / "house-1.dist-info").mkdir()
    (tmp_path / "house-1.dist-info" / "METADATA").write_text("Name: house\nVersion: 1\n")
    (tmp_path / "house-1.dist-info" / "entry_points.txt").write_text(
        f"[llm_triage.rules]\n{entry}\nabsent = no_such_module:rule\nmalformed = builtins:repr\n"
    )
    script = (
        "import json; from llm_triage.classifier import classify;"
        "print(json.dumps(classify({'generation': 'Dear [NAME], thank you.'}).to_dict()))"
    )
    environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", script], env=environment, cwd=tmp_path, capture_output=True, text=True)
    assert "the rule absent raised ImportError" in done.stderr and "the rule malformed raised TypeError" in done.stderr
    label = json.loads(done.stdout)
    assert (label["subtype"], label["findings"][0]["rule"]) == ("wrong_format", "placeholder")
    assert label["labeller"] == "rules-2+absent+malformed+placeholder"
    assert [note.split()[2] for note in label["notes"]] == ["absent", "malformed"]
