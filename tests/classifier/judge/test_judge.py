import json

import jsonschema
import pytest

from llm_triage.classifier.judge import JudgeLabeller, Signature, Topic, questions
from llm_triage.classifier.judge.quotations import locate
from llm_triage.classifier.labeller import Labelling, run
from llm_triage.classifier.rules_labeller import RulesLabeller
from llm_triage.core.criteria import criteria_of
from llm_triage.core.record import Record, ToolCall, Turn
from support.mock_endpoint import verdicts

RECORD = Record("🙂 It is 40 m tall. It has a café.", prompt="Describe it.", context="The tower is 25 m tall.")
WRONG = {"claim": "It is 40 m tall", "quotation": "is 25 m tall", "verdict": "contradicted", "kind": "wrong_number"}
EXTRA = {"claim": "It has a café.", "quotation": "", "verdict": "unverifiable", "kind": "unsupported_claim"}


def ruling(reply, topic=Topic.CLAIMS, record=RECORD):
    (question,) = questions(record, [topic], ["Be {polite}."])
    return question.read(reply)


@pytest.mark.parametrize("wrapping", ["%s", "```json\n%s\n```", "<think>{hm}</think>Here: %s Done."])
def test_claims_become_findings_that_point_at_both_texts(wrapping):
    wrong, extra = ruling(wrapping % verdicts(WRONG, EXTRA)).findings
    assert (wrong.subtype, wrong.rule, extra.subtype) == ("wrong_number", "judge_claims", "unsupported_claim")
    assert RECORD.generation[slice(*wrong.span)] == "It is 40 m tall"
    assert RECORD.context[slice(*wrong.passage)] == "is 25 m tall"


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Looks fine.",
        "{}",
        '{"verdicts": "none"}',
        '{"verdicts":' + "[" * 100_000,
        "<think>" + verdicts(WRONG),
        verdicts(WRONG)[:-3],
        verdicts(7),
        verdicts({**WRONG, "verdict": "maybe"}),
        verdicts({**WRONG, "quotation": "is 30 m tall"}),
        verdicts({**WRONG, "quotation": "5 m tall"}),
        verdicts({**WRONG, "quotation": ""}),
        verdicts({**WRONG, "claim": "It is short"}),
        verdicts({**WRONG, "claim": "m tall", "quotation": "m tall"}),
        verdicts({**WRONG, "verdict": "supported", "quotation": "It is 40 m tall"}),
        verdicts({**EXTRA, "claim": "m tall"}),
    ],
    ids=lambda reply: reply[:20],
)
def test_an_unusable_reply_abstains(reply):
    judgement = ruling(reply)
    assert judgement.abstained and not judgement.findings and "abstained" in judgement.notes[0]


def test_a_checked_finding_outlives_a_bad_verdict_beside_it():
    judgement = ruling(verdicts({**WRONG, "quotation": "made up"}, EXTRA, EXTRA))
    assert len(judgement.findings) == 1 and not judgement.abstained and "set aside" in judgement.notes[0]


def test_a_supported_claim_is_no_finding_and_no_abstention():
    supported = ruling(verdicts({**WRONG, "verdict": "supported"}))
    assert (supported.findings, supported.abstained, supported.notes) == ((), False, ())


def test_a_kind_from_another_category_is_not_used():
    assert ruling(verdicts({**WRONG, "kind": "homonym"})).findings[0].kind == "intrinsic_hallucination"


def test_steps():
    record = Record("<think>2 + 2 = 5</think>1 + 1 = 2. 2 + 2 = 5.", prompt="Add.")
    sound = {"step": "1 + 1 = 2", "reason": "", "verdict": "sound"}
    slip = {"step": "2+2=5", "reason": "It is\n4.", "verdict": "arithmetic_error"}
    (finding,) = ruling(verdicts(sound, slip), Topic.STEPS, record).findings
    assert (finding.subtype, finding.span) == ("arithmetic_error", (35, 44)) and finding.reason.endswith("It is 4.")


def test_rubric():
    mark = {"criterion": 1, "quotation": "", "reason": "No greeting.", "verdict": "not_met"}
    (finding,) = ruling(verdicts(mark), Topic.RUBRIC).findings
    assert finding.category == "other" and "Be {polite}." in finding.reason
    for bad in (verdicts(), verdicts({**mark, "criterion": 0}), verdicts({**mark, "quotation": "Go away"})):
        assert ruling(bad, Topic.RUBRIC).abstained


def test_only_what_can_be_judged_is_asked():
    assert [question.topic for question in questions(Record("Hi", prompt="Hi"), list(Topic))] == [Topic.STEPS]
    for record in (Record(" ", context="c"), Record("x", context="c", error="503")):
        assert not list(questions(record, list(Topic), ["Be kind."]))


def test_the_schema_accepts_a_good_reply():
    (question,) = questions(RECORD, [Topic.CLAIMS])
    jsonschema.validate(json.loads(verdicts(WRONG, EXTRA)), question.schema)
    assert json.loads(question.messages[1]["content"])["output"] == RECORD.generation


@pytest.mark.parametrize(
    ("quotation", "text", "found"),
    [
        ('"it\'s  OPEN."', "Yes, it’s\nopen now", "it’s\nopen"),
        ("30万冊", "蔵書は３０万冊である。", "３０万冊"),
        ("5 km", "2.5 km, 25 km or 5 km", "5 km"),
        ("5 km", "2.5 km", None),
        ("costs 2", "costs 2,000", None),
        ("possible", "impossible", None),
        ("...", "Well...", None),
    ],
)
def test_locate(quotation, text, found):
    span = locate(quotation, text)
    assert (span and text[slice(*span)]) == found


def test_a_records_criteria_follow_the_rubric_and_its_reference_is_shown():
    record = Record("Lyon.", prompt="Capital?", reference="Paris", metadata={"criteria": "It names one city."})
    (question,) = questions(record, [Topic.RUBRIC], ["Be kind."])
    told, shown = (each["content"] for each in question.messages)
    assert (json.loads(shown)["criteria"], json.loads(shown)["reference"]) == (["2. It names one city."], "Paris")
    assert "1. Be kind." in told and "one city" not in told
    marks = [{"criterion": n, "quotation": "", "reason": "No.", "verdict": v} for n, v in ((1, "met"), (2, "not_met"))]
    assert "It names one city." in question.read(verdicts(*marks)).findings[0].reason
    assert question.read(verdicts(marks[0])).abstained


@pytest.mark.parametrize(
    ("cell", "criteria"),
    [
        (None, []),
        (" ", []),
        ("[Important] Be brief.", ["[Important] Be brief."]),
        (["A", "", None], ["A"]),
        ({"tone": "polite"}, ["tone: polite"]),
        ([{"criterion": "It guesses.", "points": -5}], ['{"criterion":"It guesses.","points":-5}']),
    ],
)
def test_criteria_as_files_give_them(cell, criteria):
    assert criteria_of({"criteria": cell}) == criteria


EPISODE = Record(
    "Booked for Monday.",
    prompt="Book Tuesday.",
    prompt_at=0,
    history=(Turn("assistant", "One moment.", (ToolCall("book", '{"day": "Monday"}'),)), Turn("tool", "Done")),
)


def test_in_a_conversation_the_first_wrong_turn_is_named():
    (question,) = questions(EPISODE, [Topic.STEPS])
    turns = json.loads(question.messages[1]["content"])["turns"]
    assert [(each["turn"], each["content"]) for each in turns] == [*enumerate(t.content for t in EPISODE.turns)]
    assert turns[1]["tool_calls"][0]["name"] == "book"
    call = {"turn": 1, "quotation": '"day": "Monday"', "reason": "Tuesday was asked for.", "verdict": "wrong_action"}
    reply = {**call, "turn": 3, "quotation": "for Monday"}
    jsonschema.validate(json.loads(verdicts(call)), question.schema)
    found = question.read(verdicts(reply, call)).findings
    assert [(each.subtype, each.turn, each.span) for each in found] == [
        ("wrong_action", 1, None),
        ("wrong_action", 3, (7, 17)),
    ]
    for wrong in ({"turn": 0}, {"turn": 2}, {"turn": 4}, {"turn": -1}, {"quotation": "Friday"}):
        assert question.read(verdicts({**call, **wrong})).abstained
    mark = {"criterion": 1, "quotation": "One moment", "reason": "Curt.", "verdict": "not_met", "turn": 1}
    (finding,) = ruling(verdicts(mark), Topic.RUBRIC, EPISODE).findings
    assert (finding.turn, finding.span) == (1, (0, 10))


@pytest.mark.parametrize(
    ("claim", "quotation", "flag", "category"),
    [
        ("The tower has 12 rooms", "11 rooms and an attic", False, "no_error"),
        ("The tower has 12 rooms", "has 12 rooms in all", False, "intrinsic_hallucination"),
        ("The tower has 12 rooms", "The", False, "intrinsic_hallucination"),
        ("The tower is old", "The tower is old", False, "intrinsic_hallucination"),
        ("The tower has 12 rooms", "11 rooms and an attic", True, "intrinsic_hallucination"),
    ],
)
def test_a_checked_quotation_clears_a_word_rules_finding(claim, quotation, flag, category):
    context = "The tower is old. The tower has 11 rooms and an attic."
    record = Record("The tower is old. The tower has 12 rooms.", context=context, conflict_flag=flag)
    labelling = Labelling(record)
    run(RulesLabeller(), [labelling])
    assert labelling.label.category == "intrinsic_hallucination"
    reply = verdicts({"claim": claim, "quotation": quotation, "verdict": "supported"})
    run(JudgeLabeller(Topic.CLAIMS, "m", (), lambda _: reply), [labelling])
    assert labelling.label.category == category
    assert category != "no_error" or quotation in labelling.label.notes[0]


@pytest.mark.parametrize("model", ["m", "a#b!c", ""])
def test_a_signature_is_read_back_whatever_the_models_name(model):
    signed = Signature.of(Topic.CLAIMS, model, None, ())
    for each in (signed, signed._replace(abstainer=signed.setup), Signature(model, "", signed.setup), Signature(model)):
        assert Signature.parse(each.text) == each


def test_a_criterion_marked_twice_does_not_stand_for_another():
    (question,) = questions(RECORD, [Topic.RUBRIC], ["Be polite.", "Be brief."])
    met = {"criterion": 1, "quotation": "", "reason": "It is.", "verdict": "met"}
    assert question.read(verdicts(met, met)).abstained
    assert not question.read(verdicts({**met, "criterion": 2}, met)).abstained
