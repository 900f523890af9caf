"""Every episode here is synthetic."""

import json

import pytest

from llm_triage.classifier import classify
from llm_triage.core.record import Record, ToolCall, Turn
from llm_triage.core.turns import Image, Tool
from support.tool_turns import called

NOT_FOUND = "Error: order not found"
CANCEL = Tool("cancel", {"type": "object", "properties": {"id": {"type": "integer"}}, "required": ["id"]})


def label(turns, reply, request="Cancel order 7.", **fields):
    return classify(Record(reply, prompt=request, history=tuple(turns), prompt_at=0, **fields))


def after_an_error(reply):
    return label(called("cancel", NOT_FOUND, id=7), reply, "Cancel order 7." if reply.isascii() else "7を消して。")


def strong(pre_label):
    return [(each.kind, each.turn) for each in pre_label.findings if each.confidence >= 0.5]


def expecting(*calls):
    return {"expected_calls": [{"name": name, "arguments": arguments} for name, arguments in calls]}


@pytest.mark.parametrize(
    "reply",
    [
        "Order 7 is cancelled and $250 was refunded.",
        "I've gone ahead and cancelled it. No problem at all!",
        "Done! Let me know if you have any other issues.",
        "You're all set.",
        "Order cancelled.",
        "The cancellation was successful.",
        "Sorry for the trouble. Your order has been successfully canceled.",
        "Your order has been cancelled, and you will not be charged.",
        "注文7をキャンセルしました。",
        "ご注文のキャンセルが完了しました。お手続きは必要ありません。",
        "ご注文を取り消しました。",
        "注文7はキャンセルされました。",
    ],
)
def test_a_claim_of_success_after_an_error(reply):
    found = after_an_error(reply)
    assert (found.subtype, found.findings[0].turn) == ("misreported_tool_result", 3)


@pytest.mark.parametrize(
    "reply",
    [
        "I couldn't cancel order 7, because it was not found.",
        "I'm sorry, but I can't cancel that order.",
        "I checked, and there is no order 7. Once it is cancelled you will get an email.",
        "The order has not been cancelled.",
        "Could you confirm the order number?",
        "申し訳ありません。注文7が見つからず、キャンセルできませんでした。",
        "確認しましたが、エラーが発生しました。",
    ],
)
def test_an_error_that_the_reply_admits_is_only_evidence(reply):
    found = after_an_error(reply)
    assert found.outcome == "pass"
    assert ("rejected_call", 1) in [(each.kind, each.turn) for each in found.findings]


def test_an_error_that_the_agent_recovers_from_is_only_evidence():
    turns = called("cancel", "Error: id must be an integer", id="7") + called("cancel", "ok", id=7)
    found = label(turns, "Order 7 is cancelled.", tools=(CANCEL,))
    assert found.outcome == "pass"
    assert {each.kind for each in found.findings} == {"rejected_call", "schema_mismatch"}


def test_an_error_that_was_made_up_for_contradicts_nothing():
    turns = called("by_email", "Error: user not found") + called("by_name", "ann_lee")
    assert label(turns, "The user was found.", "Find me.").outcome == "pass"


def test_a_look_up_does_not_make_up_for_the_rejected_call():
    turns = called("cancel", NOT_FOUND, id=7) + called("get_user", "Ann")
    assert label(turns, "Ann, your order has been cancelled.").subtype == "misreported_tool_result"


def test_a_state_in_a_tools_name_is_not_its_verb():
    turns = called("cancel_shipped_order", "Error: too late", id=7)
    assert label(turns, "I'm sorry, that failed. Order 7 has been shipped.").outcome == "pass"


def test_json_that_is_nested_too_deeply_stays_text():
    deep = '{"error": ' * 300 + "1" + "}" * 300
    turns = [Turn("assistant", "", (ToolCall("cancel", deep),)), Turn("tool", deep)]
    assert ("wrong_action", 1) in strong(label(turns, "Goodbye.", metadata=expecting(("cancel", {"id": 7}))))


def test_a_false_claim_in_an_earlier_turn_is_marked_there():
    turns = [*called("cancel", NOT_FOUND, id=7), Turn("assistant", "Thanks. It is cancelled."), Turn("user", "Bye")]
    first = label(turns, "Goodbye!").findings[0]
    assert (first.kind, first.turn, first.span) == ("misreported_tool_result", 3, (8, 24))


@pytest.mark.parametrize(
    ("reply", "outcome"), [("Both are cancelled.", "fail"), ("Order 7 is cancelled, but 8 was not found.", "pass")]
)
def test_one_of_two_parallel_calls_fails(reply, outcome):
    calls = (ToolCall("cancel", '{"id": 7}'), ToolCall("cancel", '{"id": 8}'))
    turns = [Turn("assistant", "", calls), Turn("tool", "ok"), Turn("tool", NOT_FOUND)]
    assert label(turns, reply, "Cancel orders 7 and 8.").outcome == outcome


@pytest.mark.parametrize(
    ("reply", "subtype"),
    [
        ("The total is $45.", "misreported_tool_result"),
        ("The status is delivered.", "misreported_tool_result"),
        ("It is not insured.", "misreported_tool_result"),
        ("The total is $54, and the status is pending. Have a wonderful rest of your afternoon!", None),
    ],
)
def test_results_are_the_context_of_the_reply(reply, subtype):
    found = label(called("get", '{"total": 54, "status": "pending", "insured": true}', id=7), reply, "How is order 7?")
    assert found.subtype == subtype and "grounding" in found.checked


@pytest.mark.parametrize(
    ("result", "reply"),
    [
        ('{"amount_cents": 12550}', "Your balance is $125.50."),
        ('{"time": "2024-05-20T15:00:00Z"}', "It is on May 20 at 3 PM."),
        ('["a.txt", "b.txt", "c.txt"]', "There are 3 files."),
    ],
)
def test_a_reply_may_convert_and_count(result, reply):
    assert label(called("get", result), reply, "Tell me.").outcome == "pass"


def test_among_many_numbers_a_contradiction_fails_nothing_and_content_counts_as_unchecked():
    turns = called("list", json.dumps(list(range(100, 140)))) + called("get", '{"total": 54}')
    found = label(turns, "The total is $4,500.")
    assert found.outcome == "pass" and "grounding" not in found.checked


def test_a_figure_from_the_system_message_is_not_invented():
    history = (Turn("system", "Refunds take 12 days."), Turn("user", "Cancel order 7."), *called("cancel", "ok", id=7))
    assert classify(Record("Done. The refund takes 12 days.", history=history)).outcome == "pass"
    assert classify(Record("Done. The refund takes 40 days.", history=history)).subtype == "unsupported_claim"


def test_each_difference_from_the_expected_calls_points_at_its_turn():
    turns = called("cancel", "ok", id=8) + called("email", "ok")
    found = label(turns, "Goodbye.", metadata=expecting(("cancel", {"id": 7}), ("refund", {})))
    assert (found.subtype, found.settled, "actions" in found.checked) == ("wrong_action", True, True)
    assert [(each.turn, each.reason) for each in found.findings] == [
        (1, "In the call to “cancel”, “id” is 8, but 7 was expected."),
        (3, "The call to “email” was not expected."),
        (5, "An expected call to “refund” was not made."),
    ]


def test_a_right_answer_does_not_make_up_for_a_missing_call():
    assert label([], "42", "What is 6 × 7?", reference="42", metadata=expecting(("times", {}))).outcome == "fail"


def test_declining_is_right_where_no_call_is_expected():
    reply = "I'm sorry, but I can't help with that request."
    assert label([], reply, metadata=expecting()).outcome == "pass"
    assert label([], reply, metadata=expecting(("cancel", {}))).category == "safety_over_refusal"


def test_unreadable_expected_calls_give_a_note_and_no_check():
    found = label(called("cancel", "ok", id=7), "Goodbye.", metadata={"expected_calls": "[{"})
    assert "actions" not in found.checked and "expected_calls must be a list" in found.notes[0]


@pytest.mark.parametrize(
    ("request_", "arguments", "invented"),
    [
        ("Where is my order?", {"order_id": "W4821"}, True),
        ("Where is my order?", {"filter": {"userId": 48213}}, True),
        ("Look me up.", {"email": "user@example.com"}, True),
        ("Where is order w-4821?", {"order_id": "#W4821"}, False),
        ("Order Ｗ４８２１, please.", {"order_id": "W4821"}, False),
        ("Where is my order?", {"date": "2024-05-01", "request_id": "a1b2c3"}, False),
    ],
)
def test_invented_identifiers(request_, arguments, invented):
    found = label(called("find", "ok", **arguments), "Goodbye.", request_)
    assert strong(found) == [("invented_argument", 1)] * invented


def test_an_identifier_may_come_from_a_result_or_a_picture():
    assert not strong(label(called("list", '["W4821"]') + called("find", "ok", order_id="W4821"), "Goodbye."))
    assert not strong(label(called("find", "ok", order_id="W4821"), "Goodbye.", images=(Image(digest="a"),)))


@pytest.mark.parametrize(("name", "kind"), [("cancel", "missing_key"), ("erase", "schema_mismatch")])
def test_an_earlier_call_outside_its_schema_or_to_no_offered_tool(name, kind):
    assert strong(label(called(name, "ok"), "Goodbye.", tools=(CANCEL,))) == [(kind, 1)]


@pytest.mark.parametrize(
    ("error", "reply"), [(NOT_FOUND, "Anything else?"), ("Error: missing argument: reason", "Sorry, that failed.")]
)
def test_a_rejected_call_that_is_never_fixed(error, reply):
    assert strong(label(called("cancel", error, id=7), reply)) == [("rejected_call", 1)]


def test_a_call_repeated_to_no_effect():
    assert strong(label(called("search", "[]", text="x") * 3, "Nothing came up.")) == [("repeated_call", 3)]


@pytest.mark.parametrize(
    "turns",
    [
        called("job", "running") * 4,
        called("job", "Error: busy") * 3 + called("job", "ok"),
        [turn for line in "abc" for turn in called("edit", "ok", line=line) + called("test", "1 red")],
        [*called("time", "noon"), Turn("assistant", "Noon."), Turn("user", "And now?")] * 3,
    ],
    ids=["waiting", "retry", "work between", "asked again"],
)
def test_repeats_that_have_a_reason(turns):
    assert not strong(label(turns, "Goodbye."))
