"""Synthetic logs in the shapes of the Vercel AI SDK and tau-bench, and spans in a DataFrame."""

import json

import pandas as pd
import pytest

from llm_triage.classifier import classify
from llm_triage.formats.frames import records_from_frame
from support.files import jsonl, records_of
from support.traces import agent_spans

ASKED = {"role": "user", "content": "Is it raining in Oslo?"}
ANSWER = {"type": "text", "text": "It is dry."}
CITY, WEATHER = {"city": "Oslo"}, [{"type": "dry"}]


def part(kind, **fields):
    return {"type": kind, "toolCallId": "c1", "toolName": "weather", **fields}


def steps(call, result):
    roles = ("assistant", "tool", "assistant")
    return [{"role": role, "content": [each]} for role, each in zip(roles, (call, result, ANSWER), strict=True)]


def turns_of(*messages):
    (record,) = records_of(jsonl({"messages": [ASKED, *messages]}))
    return record.turns


V5_CALL, V5_RESULT = part("tool-call", input=CITY), part("tool-result", output={"type": "json", "value": WEATHER})
UI_PART = {"type": "tool-weather", "toolCallId": "c1", "state": "output-available", "input": CITY, "output": WEATHER}


@pytest.mark.parametrize(
    "messages",
    [
        steps(part("tool-call", args=CITY), part("tool-result", result=WEATHER)),
        steps(V5_CALL, V5_RESULT),
        [{"role": "assistant", "content": [V5_CALL, V5_RESULT, ANSWER]}],
        [{"role": "assistant", "parts": [{"type": "step-start"}, UI_PART, {"type": "step-start"}, ANSWER]}],
    ],
)
def test_vercel_parts_are_calls_and_results(messages):
    _, called, result, answer = turns_of(*messages)
    (call,) = called.tool_calls
    assert (called.content, call.name, call.id, json.loads(call.arguments)) == ("", "weather", "c1", CITY)
    assert (result.role, result.tool_call_id, result.is_error) == ("tool", "c1", False)
    assert (json.loads(result.content), answer.content) == (WEATHER, "It is dry.")


@pytest.mark.parametrize(
    ("result", "is_error"),
    [
        (part("tool-result", result="Down.", isError=True), True),
        (part("tool-result", output={"type": "error-text", "value": "Down."}), True),
        (part("tool-result", output={"type": "execution-denied", "reason": "Down."}), True),
        (part("tool-error", error="Down."), True),
        (part("tool-result", output={"type": "content", "value": [{"type": "text", "text": "Down."}]}), False),
    ],
)
def test_vercel_results_of_each_kind(result, is_error):
    turn = turns_of(*steps(V5_CALL, result))[2]
    assert (turn.content, turn.is_error) == ("Down.", is_error)


def test_a_vercel_call_in_the_output_column():
    (record,) = records_of(jsonl({"prompt": "Rain?", "output": {"role": "assistant", "content": [V5_CALL]}}))
    assert (record.generation, [(call.name, call.id) for call in record.tool_calls]) == ("", [("weather", "c1")])


def tau_row(order, reward, trial=0):
    def call(name):
        function = {"name": name, "arguments": json.dumps({"order": order})}
        called = {"role": "assistant", "content": None, "tool_calls": [{"id": name, "function": function}]}
        return [called, {"role": "tool", "tool_call_id": name, "content": "{}"}]

    traj = [{"role": "user", "content": f"Cancel A1, not A2. ({trial})"}, *call("get_order"), *call("cancel_order")]
    traj += [{"role": "assistant", "content": "Done."}, {"role": "user", "content": "###STOP###"}]
    task = {"actions": [{"name": "cancel_order", "kwargs": {"order": "A1"}}], "instruction": "Cancel.", "outputs": []}
    return {"task_id": 0, "reward": reward, "info": {"task": task}, "traj": traj, "trial": trial}


def test_tau_bench_rows_are_episodes():
    crashed = {"task_id": 0, "reward": 0.0, "info": {"error": "Timed out"}, "traj": [], "trial": 2}
    records = records_of(json.dumps([tau_row("A1", 1.0), tau_row("A2", 0.0, 1), crashed]))
    assert [(each.id, each.prompt_id, each.passed) for each in records] == [
        ("0-0", "0", True),
        ("0-1", "0", False),
        ("0-2", "0", None),
    ]
    assert (records[0].generation, len(records[0].turns), records[0].metadata["reward"]) == ("Done.", 7, 1)
    assert [classify(each).category for each in records] == ["no_error", "reasoning_breakdown", "undetermined"]
    assert [classify(each).subtype for each in records[:2]] == [None, "wrong_action"]
    assert records_of(jsonl(crashed)) == records[2:]


def test_a_tau_bench_row_keeps_its_own_columns():
    (record,) = records_of(jsonl(tau_row("A1", 1.0) | {"id": "mine", "ignored_tools": "ping"}))
    assert (record.id, record.metadata["ignored_tools"]) == ("mine", "ping")


def test_actions_written_as_text_are_not_compared_with_expected_calls():
    said = [("user", "Cancel A1."), ("assistant", "Action: {}"), ("user", "API output: {}"), ("assistant", "Done.")]
    (record,) = records_of(jsonl(tau_row("A1", 1.0) | {"traj": [{"role": r, "content": text} for r, text in said]}))
    assert "expected_calls" not in record.metadata


def test_a_frame_of_spans_is_read_as_its_file_is():
    spans = [*agent_spans(trace="t1"), *agent_spans(trace="t2")]
    records = [row.record for row in records_from_frame(pd.DataFrame(spans))]
    assert len(records) == 2 and records == list(records_of(jsonl(*spans)))
