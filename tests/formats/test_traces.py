"""Traces. All are synthetic, in the shapes that each tool's SDK writes, but for the public ones at the end."""

import json
from itertools import permutations

import pandas as pd
import pytest

from llm_triage.core.errors import InputError
from llm_triage.core.metadata import columns
from llm_triage.core.record import ToolCall, Turn
from llm_triage.formats.rows import BadRow, Unit
from support.files import jsonl, reading_of, records_of, rows_of
from support.traces import (
    ANSWER,
    ARGUMENTS,
    FAILURE,
    MESSAGES,
    QUESTION,
    agent_spans,
    flat,
    openinference,
    openinference_messages,
    otlp,
    pairs,
    span,
    typed,
)

TURNS = (
    Turn("system", "You book rooms."),
    Turn("user", QUESTION),
    Turn("assistant", "", (ToolCall("book", ARGUMENTS, "c1"),)),
    Turn("tool", FAILURE, tool_call_id="c1", is_error=True),
    Turn("assistant", ANSWER),
)
MODEL_CALLS = {1: (MESSAGES[:2], MESSAGES[2]), 3: (MESSAGES[:4], MESSAGES[4])}
CHAT = {"gen_ai.operation.name": "chat", "gen_ai.request.model": "m1"}


def said(text, role="assistant"):
    return {"role": role, "content": text}


def time(number):
    return f"2025-01-01T00:00:0{number}Z"


def with_parts(message):
    parts = [{"type": "text", "content": message["content"]}]
    if "tool_calls" in message:
        parts = [{"type": "tool_call", "id": "c1", "name": "book", "arguments": {"room": 12}}]
    elif message["role"] == "tool":
        parts = [{"type": "tool_call_response", "id": "c1", "response": message["content"]}]
    return {"role": message["role"], "parts": parts}


def genai(asked, reply):
    return CHAT | {
        "gen_ai.system_instructions": json.dumps(with_parts(asked[0])["parts"]),
        "gen_ai.input.messages": json.dumps([with_parts(each) for each in asked[1:]]),
        "gen_ai.output.messages": [with_parts(reply)],
    }


def genai_numbered(asked, reply):
    return CHAT | flat(asked, "gen_ai.prompt") | flat([reply], "gen_ai.completion")


def events_of(asked, reply):
    events = [(f"gen_ai.{each['role']}.message", each | {"id": each.get("tool_call_id", "")}) for each in asked]
    return [*events, ("gen_ai.choice", {"index": 0, "message": reply})]


def span_events():
    spans = agent_spans(lambda *_: CHAT)
    for number, call in MODEL_CALLS.items():
        spans[number]["events"] = [{"name": name, "attributes": pairs(body)} for name, body in events_of(*call)]
    return json.dumps(otlp(*spans))


def log_events():
    logs = [
        {"traceId": "t1", "spanId": f"s{number}", "eventName": name, "body": typed(body)}
        for number, call in MODEL_CALLS.items()
        for name, body in events_of(*call)
    ]
    return jsonl({"resourceLogs": [{"scopeLogs": [{"logRecords": logs}]}]}, otlp(*agent_spans(lambda *_: CHAT)))


def console():
    def printed(number, attributes, status="UNSET"):
        ids = {"context": {"trace_id": "0x1", "span_id": f"0x{number}"}, "parent_id": "0x0"}
        return {"name": "book", **ids, "start_time": time(number), "status": {"status_code": status}} | {
            "attributes": attributes
        }

    spans = [printed(number, genai(*call)) for number, call in MODEL_CALLS.items()]
    spans.append(printed(2, {"gen_ai.operation.name": "execute_tool"}, "ERROR"))
    return "\n".join(json.dumps(each, indent=4) for each in spans)


def phoenix():
    rows = [
        {"name": "book", "span_kind": "TOOL", "context.span_id": "s2", "start_time": time(2), "status_code": "ERROR"}
    ]
    for number, (asked, reply) in MODEL_CALLS.items():
        rows.append(
            {"name": "llm", "span_kind": "LLM", "context.span_id": f"s{number}", "start_time": time(number)}
            | {"attributes.llm.input_messages": openinference_messages(asked), "attributes.llm.model_name": "m1"}
            | {"attributes.llm.output_messages": openinference_messages([reply]), "eval.tone.score": number / 4}
        )
    table = pd.DataFrame(rows).assign(**{"context.trace_id": "t1", "parent_id": "s0"})
    return table.set_index("context.span_id", drop=False)


def langchain(message):
    name = {"system": "System", "user": "Human", "assistant": "AI", "tool": "Tool"}[message["role"]]
    calls = [{"name": "book", "args": {"room": 12}, "id": "c1", "type": "tool_call"}] if "tool_calls" in message else []
    fields = {"content": message["content"], "tool_calls": calls, "tool_call_id": message.get("tool_call_id")}
    return {
        "lc": 1,
        "type": "constructor",
        "id": ["langchain", "schema", "messages", f"{name}Message"],
        "kwargs": fields,
    }


def langsmith():
    def run(number, kind, inputs, outputs, **more):
        ids = {"id": f"r{number}", "parent_run_id": "r0" if number else None, "start_time": time(number)}
        return ids | {"name": "book", "run_type": kind, "inputs": inputs, "outputs": outputs, **more}

    feedback = {"tone": {"n": 2, "avg": 0.5}, "correct": {"n": 1, "avg": 0.0, "comments": ["It was taken."]}}
    runs = [run(0, "chain", {"question": QUESTION}, {"output": ANSWER}, feedback_stats=feedback)]
    runs.append(run(2, "tool", {"input": "{'room': 12}"}, None, error=FAILURE))
    for number, (asked, reply) in MODEL_CALLS.items():
        inputs = {"messages": [[langchain(each) for each in asked]]}
        outputs = {"generations": [[{"text": reply["content"], "message": langchain(reply)}]]}
        runs.append(run(number, "llm", inputs, outputs, extra={"metadata": {"ls_model_name": "m1"}}))
    return runs


def mlflow():
    def logged(number, kind, inputs, outputs, code="STATUS_CODE_OK"):
        values = {"mlflow.spanType": kind, "mlflow.spanInputs": inputs, "mlflow.spanOutputs": outputs}
        ids = {"span_id": f"s{number}", "parent_span_id": "s0", "start_time_unix_nano": number}
        return ids | {
            "name": "book",
            "status": {"code": code},
            "attributes": {k: json.dumps(v) for k, v in values.items()},
        }

    spans = [logged(2, "TOOL", {"room": 12}, None, "STATUS_CODE_ERROR")]
    for number, (asked, reply) in MODEL_CALLS.items():
        spans.append(
            logged(number, "CHAT_MODEL", {"model": "m1", "messages": asked}, {"choices": [{"message": reply}]})
        )
    assessments = [
        {"assessment_name": "safety", "feedback": {"value": "no"}, "valid": False},
        {"assessment_name": "safety", "feedback": {"value": "yes"}, "rationale": "Harmless."},
        {"assessment_name": "expected_response", "expectation": {"value": "It is taken."}},
    ]
    return {"info": {"trace_id": "tr-1", "assessments": assessments}, "data": {"spans": spans}}


def observation(number, asked, output, parent=None, **more):
    ids = {"id": f"o{number}", "traceId": "t1", "parentObservationId": parent, "startTime": time(number)}
    return ids | {"type": "GENERATION", "input": asked, "output": output, **more}


def langfuse():
    tool = observation(2, ARGUMENTS, None, type="TOOL", name="book", level="ERROR", statusMessage=FAILURE)
    return [tool, *(observation(number, *call, model="m1") for number, call in MODEL_CALLS.items())]


FILES = {
    "openinference": lambda: json.dumps(otlp(*agent_spans())),
    "otlp_lines": lambda: jsonl(*map(otlp, agent_spans()), {"resourceMetrics": []}),
    "span_lines": lambda: jsonl(*agent_spans()),
    "genai": lambda: json.dumps([otlp(*agent_spans(genai))]),
    "genai_numbered": lambda: json.dumps(otlp(*agent_spans(genai_numbered))),
    "span_events": span_events,
    "log_events": log_events,
    "console": console,
    "phoenix_csv": lambda: phoenix().to_csv(),
    "phoenix_lines": lambda: phoenix().to_json(orient="records", lines=True),
    "phoenix_columns": lambda: phoenix().to_json(),
    "phoenix_parquet": lambda: phoenix().reset_index(drop=True).to_parquet(),
    "langsmith": lambda: jsonl(*langsmith()),
    "langsmith_csv": lambda: pd.DataFrame(langsmith()).to_csv(index=False),
    "langsmith_nested": lambda: json.dumps(langsmith()[0] | {"child_runs": langsmith()[1:]}),
    "mlflow": lambda: json.dumps(mlflow()),
    "mlflow_table": lambda: pd.DataFrame([{"trace": json.dumps(mlflow()), "response": ANSWER}]).to_csv(index=False),
    "langfuse_observations": lambda: jsonl(*langfuse()),
    "langfuse_trace": lambda: json.dumps({"trace": {"id": "t1"}, "observations": langfuse()}),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_conversation(name):
    content = FILES[name]()
    [record] = records_of(content, unit=Unit.TRACE)
    assert (record.turns, record.prompt, record.model_version, record.error) == (TURNS, QUESTION, "m1", None)
    calls = records_of(content, unit=Unit.CALL)
    assert [(len(call.turns), call.generation) for call in calls] == [(3, ""), (5, ANSWER)]
    assert records_of(content) == (calls if name.startswith("langfuse") else [record])


def test_spans_may_be_anywhere_in_the_file():
    expected = records_of(jsonl(*agent_spans(), *agent_spans(trace="t2")))
    assert [record.id for record in expected] == ["t1", "t2"]
    for order in permutations(agent_spans()):
        mixed = [each for pair in zip(order, agent_spans(trace="t2"), strict=True) for each in pair]
        assert records_of(jsonl(*mixed, mixed[0])) == expected


def test_a_result_that_no_model_saw_comes_from_the_tools_span():
    [record] = records_of(jsonl(*agent_spans()[:3]))
    assert record.turns == TURNS[:4]


def test_a_tool_that_the_application_ran_is_a_call():
    tool = {"openinference.span.kind": "TOOL", "tool.name": "clock", "input.value": "{}", "output.value": "12:00"}
    [record] = records_of(jsonl(span(1, tool), span(2, openinference([said("Time?", "user")], said("Noon.")))))
    assert record.turns[1:3] == (Turn("assistant", "", (ToolCall("clock", "{}"),)), Turn("tool", "12:00"))


def test_only_a_last_failed_call_is_the_records_error():
    failed = span(3, openinference(MESSAGES[:4], None), error="Rate limit.")
    [record] = records_of(jsonl(*agent_spans()[:3], failed))
    assert (record.turns[:4], record.generation, record.error) == (TURNS[:4], "", "Rate limit.")
    [retried] = records_of(jsonl(*agent_spans()[:3], failed, span(4, openinference(*MODEL_CALLS[3]))))
    assert (retried.turns, retried.error) == (TURNS, None)


def test_a_user_may_say_the_same_thing_twice():
    chat = [said("Yes", "user"), said("Sure?"), said("Yes", "user"), said("Done.")]
    [record] = records_of(jsonl(span(1, openinference(chat[:1], chat[1])), span(2, openinference(chat[:3], chat[3]))))
    assert [turn.content for turn in record.turns] == ["Yes", "Sure?", "Yes", "Done."]


def test_wrappers_and_calls_after_the_answer_are_no_part_of_the_conversation():
    root = span(0, {"openinference.span.kind": "AGENT", "input.value": QUESTION, "output.value": ANSWER})
    inner = span(4, openinference(*MODEL_CALLS[3]), parent=3)
    title = span(5, openinference([said("Name this chat.", "user")], said("Booking")))
    content = jsonl(root, *agent_spans()[1:], inner, title)
    reading, [row] = reading_of(content)
    assert row.record.turns == TURNS
    assert "--unit call" in reading.notes[0]
    assert [record.id for record in records_of(content, unit=Unit.CALL)] == ["s1", "s4", "s5"]


def test_retrieved_documents_are_the_context():
    found = {"openinference.span.kind": "RETRIEVER", "retrieval.documents.0.document.content": "Room 12 is taken."}
    [record] = records_of(jsonl(span(1, found), span(2, openinference(MESSAGES[:2], MESSAGES[4]))))
    assert record.context == "Room 12 is taken."


def test_a_reply_in_json_stays_as_it_was_written():
    reply = '{"output":"x"}'
    [record] = records_of(
        jsonl(span(1, {"openinference.span.kind": "LLM", "input.value": "Hi", "output.value": reply}))
    )
    assert record.generation == reply


def test_scores_and_feedback():
    [run] = records_of(jsonl(*langsmith()))
    assert (run.passed, columns(run.metadata)["score_tone"]) == (False, 0.5)
    assert columns(run.metadata)["grader_reason"] == ["It was taken."]
    assert [call.passed for call in records_of(jsonl(*langsmith()), unit=Unit.CALL)] == [None, False]
    [trace] = records_of(json.dumps(mlflow()))
    assert (trace.reference, columns(trace.metadata)["score_safety"]) == ("It is taken.", 1)
    [table] = records_of(phoenix().to_csv())
    assert columns(table.metadata)["score_tone"] == 0.5
    result = {"gen_ai.evaluation.name": "tone", "gen_ai.evaluation.score.value": 0.25}
    events = [{"name": "gen_ai.evaluation.result", "attributes": pairs(result)}]
    [graded] = records_of(jsonl(span(1, genai(*MODEL_CALLS[3]), events=events)))
    assert columns(graded.metadata)["score_tone"] == 0.25


def test_numbers_too_large_to_compute_with_cost_no_record():
    counted = span(1, genai(*MODEL_CALLS[3]))
    counted["attributes"].append({"key": "tokens", "value": {"intValue": "9" * 5000}})
    root, *runs = langsmith()
    scored = root | {"feedback": [{"key": "tone", "score": score} for score in (1, 10**400)]}
    for rows in ([counted], [scored, *runs], [observation(1, QUESTION, ANSWER, tone=[1e308, 1e308])]):
        [record] = records_of(jsonl(*rows))
        assert (record.generation, columns(record.metadata).get("score_tone")) == (ANSWER, None)


def test_spans_without_messages_name_the_fix():
    with pytest.raises(InputError, match="content capture"):
        records_of(json.dumps(otlp(span(0, {}), span(1, CHAT))))


def test_messages_that_were_cut_short_are_a_bad_row():
    cut = genai(*MODEL_CALLS[3]) | {"gen_ai.input.messages": '[{"role": "user", "par'}
    [bad] = rows_of(jsonl(span(1, cut)))
    assert "gen_ai.input.messages is not a list of messages" in bad.cause


@pytest.mark.parametrize("first_output", [0, 2])
def test_an_agents_own_span_is_enough(first_output):
    agent = genai(MESSAGES[:2], MESSAGES[4]) | {"gen_ai.operation.name": "invoke_agent"}
    agent["gen_ai.output.messages"] = [with_parts(each) for each in MESSAGES[first_output:]]
    [record] = records_of(jsonl(span(0, agent)))
    assert [turn.content for turn in record.turns] == [turn.content for turn in TURNS]
    assert record.model_version == "m1"


def test_a_bad_trace_is_named_and_the_others_are_read():
    broken = span(1, genai(*MODEL_CALLS[3]) | {"gen_ai.tool.definitions": "[7]"}, trace="t2")
    good, bad = rows_of(json.dumps(otlp(*agent_spans(), broken)))
    assert good.record.turns == TURNS
    assert isinstance(bad, BadRow)
    assert "trace t2" in bad.cause


def test_a_table_whose_output_is_mapped_is_read_row_by_row():
    table = "name,span_kind,context.span_id,attributes.output.value\nchat,LLM,s1,Hello\n"
    [record] = records_of(table, mapping={"generation": "attributes.output.value"})
    assert (record.generation, record.metadata) == (
        "Hello",
        {"name": "chat", "span_kind": "LLM", "context.span_id": "s1"},
    )


def test_langfuse_counts_a_reply_once():
    score = {"name": "tone", "value": 1, "observationId": "o1"}
    nested = [
        observation(3, "Hi", said("Hello"), "o2"),
        observation(1, "Hi", '"Hello"', model="m1", scores=[score]),
        observation(2, None, None, "o1", type="SPAN"),
        observation(4, "Hi", "Hello"),
        observation(5, "Title?", "Greeting", "o4"),
    ]
    for content in (jsonl(*nested), json.dumps({"trace": {"id": "t1", "scores": [score]}, "observations": nested})):
        found = [(each.id, each.model_version, each.metadata.get("score_tone")) for each in records_of(content)]
        assert found == [("o3", "m1", 1), ("o4", None, None), ("o5", None, None)]


@pytest.mark.parametrize("unit", Unit)
@pytest.mark.parametrize("output", [[said("A"), said("B")], [{"message": said("A")}, {"message": said("B")}]])
def test_langfuse_keeps_every_choice(output, unit):
    records = records_of(jsonl(observation(1, "Hi", output)), unit=unit)
    assert [(each.generation, each.metadata["choice"]) for each in records] == [("A", 0), ("B", 1)]


def test_langfuse_csv_has_json_in_its_cells():
    row = {"id": "t", "timestamp": time(0), "userId": "u", "sessionId": "s", "tone": "[0.5, 1]"}
    encoded = pd.DataFrame([row | {"input": json.dumps("é?"), "output": json.dumps(json.dumps(said("Ça va.")))}])
    [record] = records_of(encoded.to_csv(index=False))
    assert (record.prompt, record.generation, columns(record.metadata)["score_tone"]) == ("é?", "Ça va.", 0.75)
    [plain] = records_of(pd.DataFrame([row | {"input": "Hi", "output": "Hello"}]).to_csv(index=False))
    assert plain.metadata["sessionId"] == "s"


def test_missing_pages_are_pointed_out():
    def notes(*metas):
        pages = [{"data": [observation(n, "Hi", "Hello")], "meta": meta} for n, meta in enumerate(metas)]
        reading, rows = reading_of(jsonl(*pages))
        assert len(rows) == len(pages)
        return reading.notes

    assert "only 1 of the 2 pages" in notes({"page": 1, "totalPages": 2})[0]
    assert "further pages" in notes({"cursor": "abc"})[0]
    assert notes({"page": 1, "totalPages": 2}, {"page": 2, "totalPages": 2}) == []
    assert notes({"cursor": "abc"}, {"cursor": None}) == []


def test_public_traces(shared):
    folder = shared / "files/traces"
    [agents] = records_of(folder / "clear/mlflow.json")
    assert agents.prompt == "What percentage of the total moons of Jupiter and Saturn does Mars account for?"
    assert agents.generation.startswith("Mars accounts for approximately 0.83%")
    assert sum(turn.role == "tool" for turn in agents.turns) == 6
    assert len(records_of(folder / "clear/mlflow.json", unit=Unit.CALL)) == 8
    [answer] = records_of(folder / "agent-prism/otlp.json")
    assert (answer.model_version, "Earnings Report" in answer.context) == ("gpt-3.5-turbo", True)
    assert [record.model_version for record in records_of(folder / "agent-prism/langfuse.json")] == ["gpt-5"]
