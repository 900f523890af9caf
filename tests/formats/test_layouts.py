"""Other tools' logs. Those in logs/ were written by the tools; the rest are synthetic, in the documented shapes."""

import json
from pathlib import Path

import pytest

from llm_triage.classifier import classify
from llm_triage.core.errors import InputError
from llm_triage.core.record import Record, Tool, ToolCall, Turn
from llm_triage.core.review import Verdict
from llm_triage.core.taxonomy import Category
from support.files import fields, jsonl, reading_of, records_of, rows_of, stream, table

LOGS = Path(__file__).parent / "logs"
SYSTEM = (Turn("system", "Be brief."),)
ASKED = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hi"}]
SCHEMA = {"type": "object", "required": ["item"]}
CALL = {"type": "function", "function": {"name": "stock", "arguments": '{"item": '}}


def completion(*messages, finish="stop"):
    choices = [{"message": {"role": "assistant", **message}, "finish_reason": finish} for message in messages]
    return {"id": "c1", "object": "chat.completion", "model": "m-2025", "choices": choices}


@pytest.mark.parametrize(("name", "epochs"), [("inspect.json", 1), ("inspect.eval", 2)])
def test_inspect(name, epochs):
    records = records_of(LOGS / name)
    assert fields(records, "id", "generation", "reference", "passed", "finish_reason", "error") == epochs * [
        ("1", "Lima", "Lima", True, "stop", None),
        ("2", "The sum is", "5", False, "max_tokens", None),
        ("3", "14", "14", True, "stop", None),
        ("4", "", "x", None, None, "RuntimeError('mock outage')"),
    ]
    assert set(fields(records, "model_version", "task", "temperature")) == {("mockllm/model", "quiz", 0.5)}
    assert [turn.role for turn in records[2].history] == ["system", "assistant", "tool"]
    assert records[2].prompt_id == Record("", prompt="How many bolts?", history=SYSTEM).input_digest()


@pytest.mark.parametrize("score", [float("nan"), 0.5, {"a": 1}, "B"])
def test_an_inspect_score_that_is_no_verdict_decides_nothing(score):
    log = json.loads((LOGS / "inspect.json").read_text())
    log["samples"][0]["scores"]["match"]["value"] = score
    assert records_of(json.dumps(log))[0].passed is None


def test_lm_eval_reads_each_generation_once():
    reading, rows = reading_of(LOGS / "lm-eval")
    assert fields([row.record for row in rows], "id", "generation", "reference", "model_version", "task") == [
        ("0", "It is 5.", "5", "mock-1", "sums"),
        ("1", "It is 5.", "8", "mock-1", "sums"),
    ]
    assert "log-likelihood" in reading.notes[0]


def test_lm_eval_without_generations_says_why():
    with pytest.raises(InputError, match=r"no records.*log-likelihood"):
        rows_of(next((LOGS / "lm-eval").glob("samples_choices*")))


@pytest.mark.parametrize("name", ["ragas.csv", "ragas.jsonl", "deepeval.json", "deepeval-test-run.json"])
def test_ragas_and_deepeval(name):
    records = records_of(LOGS / name)
    assert fields(records, "prompt", "context", "generation", "reference") == [
        ("When does the shop open?", "The shop opens at 9.\n\nIt's shut on Sundays.", "At 10.", "At 9.")
    ]
    assert records[0].passed is (False if "test-run" in name else None)


def test_deepeval_falls_back_on_the_ideal_context():
    assert records_of("actual_output,context,retrieval_context\na,ideal,\n") == [Record("a", context="ideal")]


def test_openai_batch_joins_its_requests_in_any_order():
    body = {
        "model": "m",
        "messages": ASKED,
        "temperature": 0,
        "tools": [{"type": "function", "function": {"name": "stock", "parameters": SCHEMA}}],
    }
    requests = jsonl(*({"custom_id": name, "method": "POST", "body": body} for name in "abcde"))
    responses = {
        "e": {"status_code": 429, "body": {"error": {"message": "Slow down."}}},
        "c": {"status_code": 200, "body": completion({"content": None, "refusal": "No."})},
        "b": {"status_code": 200, "body": completion({"content": None, "tool_calls": [CALL]})},
        "a": {"status_code": 200, "body": completion({"content": "One"}, {"content": "Two"})},
    }
    results = jsonl(
        {"custom_id": "d", "response": None, "error": {"code": "batch_expired", "message": "Expired."}},
        *({"custom_id": name, "response": response, "error": None} for name, response in responses.items()),
    )
    records = records_of(results, requests=stream(requests))
    assert fields(records, "id", "generation", "error", "api_refusal", "tool_calls") == [
        ("d", "", "Expired.", False, ()),
        ("e", "", "Slow down.", False, ()),
        ("c", "No.", None, True, ()),
        ("b", "", None, False, (ToolCall("stock", '{"item": '),)),
        ("a", "One", None, False, ()),
        ("a", "Two", None, False, ()),
    ]
    shared = fields(records, "prompt", "history", "temperature", "model_version", "tools")
    assert shared == [("Hi", SYSTEM, 0, "m-2025", (Tool("stock", SCHEMA),))] * 6
    assert "--requests" in reading_of(results)[0].notes[0]
    assert "no request with the custom_id 'd'" in rows_of(results, requests=stream(requests.split("\n")[0]))[0].cause
    assert "--requests" in rows_of(requests)[0].cause


def test_anthropic_batch():
    blocks = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "Hello"}]
    message = {"type": "message", "role": "assistant", "model": "m", "content": blocks, "stop_reason": "max_tokens"}
    use = {"type": "tool_use", "name": "stock", "input": {"item": "bolt"}}
    results = [
        {"type": "succeeded", "message": message},
        {"type": "succeeded", "message": message | {"content": [], "stop_reason": "refusal"}},
        {"type": "succeeded", "message": message | {"content": [use], "stop_reason": "tool_use"}},
        {"type": "errored", "error": {"type": "error", "error": {"type": "overloaded_error", "message": "Busy."}}},
        {"type": "expired"},
    ]
    params = {"model": "m", "system": [{"type": "text", "text": "Be brief."}], "messages": ASKED[1:]}
    requests = stream(json.dumps({"requests": [{"custom_id": str(n), "params": params} for n in range(5)]}))
    records = records_of(jsonl(*({"custom_id": str(n), "result": r} for n, r in enumerate(results))), requests=requests)
    assert fields(records, "generation", "hit_token_limit", "api_refusal", "error") == [
        ("Hello", True, False, None),
        ("", False, True, None),
        ("", False, False, None),
        ("", False, False, "Busy."),
        ("", False, False, "The request's result is: expired."),
    ]
    assert records[2].tool_calls == (ToolCall("stock", '{"item": "bolt"}'),)
    assert set(fields(records, "prompt", "history", "model_version")) == {("Hi", SYSTEM, "m")}
    assert fields(records_of(json.dumps(message)), "generation", "model_version") == [("Hello", "m")]


def test_openai_responses():
    said = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": '{"it'}]}
    response = {
        "object": "response",
        "model": "m",
        "status": "incomplete",
        "incomplete_details": {"reason": "max_output_tokens"},
        "text": {"format": {"type": "json_schema", "schema": SCHEMA}},
        "output": [
            {"type": "reasoning", "summary": []},
            said,
            {"type": "function_call", "name": "f", "arguments": "{}"},
        ],
    }
    assert fields(records_of(jsonl(response)), "generation", "hit_token_limit", "expected_schema", "tool_calls") == [
        ('{"it', True, SCHEMA, (ToolCall("f", "{}"),))
    ]


@pytest.mark.parametrize(
    "row",
    [
        {"request": {"model": "m", "messages": ASKED}, "response": completion({"content": "Hello"})},
        {"messages": ASKED, "response": json.dumps(completion({"content": "Hello"}))},
        {"messages": ASKED, **completion({"content": "Hello"})},
        {"prompt": ASKED, "output": completion({"content": "Hello"})},
        {"messages": ASKED, "output": "Hello"},
        {"messages": json.dumps([*ASKED, {"role": "assistant", "content": "Hello"}])},
        {"system": "Be brief.", "conversations": [{"from": "human", "value": "Hi"}, {"from": "gpt", "value": "Hello"}]},
    ],
)
def test_the_many_ways_to_save_one_call(row):
    assert fields(records_of(jsonl(row)), "history", "prompt", "generation") == [(SYSTEM, "Hi", "Hello")]


@pytest.mark.parametrize(
    ("finish", "version", "config"),
    [("finishReason", "modelVersion", "generationConfig"), ("finish_reason", "model_version", "generation_config")],
)
def test_gemini(finish, version, config):
    parts = [{"text": "Hm.", "thought": True}, {"text": "Li"}, {"text": "ma"}]
    answer = {"candidates": [{"content": {"role": "model", "parts": parts}, finish: "MAX_TOKENS"}], version: "g-2"}
    request = {"contents": [{"role": "user", "parts": [{"text": "Peru?"}]}], config: {"temperature": 0.2}}
    rows = [answer, {"prompt": "Peru?", "output": answer}, {"request": request, "response": answer}]
    for row, asked in zip(rows, [(None, None), ("Peru?", None), ("Peru?", 0.2)], strict=True):
        found = fields(
            records_of(json.dumps(row)), "generation", "model_version", "hit_token_limit", "prompt", "temperature"
        )
        assert found == [("Lima", "g-2", True, *asked)]


@pytest.mark.parametrize(
    "row", [{"promptFeedback": {"blockReason": "SAFETY"}}, {"candidates": [{"finishReason": "SAFETY"}]}]
)
def test_what_gemini_blocks_is_a_refusal(row):
    assert [classify(record).refusal for record in records_of(jsonl(row, row))] == ["full", "full"]


def test_a_table_of_responses_has_its_lists_in_cells():
    choices = completion({"content": "Lima"})["choices"]
    records = records_of(f'object,model,choices\nchat.completion,m,"{choices}"\n')
    assert fields(records, "generation", "error") == [("Lima", None)]


def test_messages_in_a_prompt_cell():
    assert fields(records_of(f'prompt,output\n"{ASKED}",Hello\n'), "history", "prompt") == [(SYSTEM, "Hi")]


def test_a_response_that_pandas_printed_into_a_cell():
    assert fields(records_of(f'prompt,response\nHi,"{completion({"content": "Lima"})}"\n'), "generation") == [("Lima",)]


@pytest.mark.parametrize(
    ("output", "path"),
    [
        ({"message": {"content": [{"text": "Lima"}]}}, "output.message.content.0.text"),
        ([{"generated_text": "Lima"}], "output.0.generated_text"),
        (json.dumps({"choices": [{"text": "Lima"}]}), "output.choices.0.text"),
    ],
)
def test_text_in_an_unknown_wrapping_is_pointed_out(output, path):
    content = jsonl(*2 * [{"prompt": "Peru?", "output": output}])
    assert f"--map generation={path}." in reading_of(content)[0].notes[0]
    reading, rows = reading_of(content, mapping={"generation": path})
    assert (rows[0].record.generation, reading.notes) == ("Lima", [])


def test_an_output_that_is_json_stays_the_output():
    for output in ({"choices": ["a", "b"]}, {"error": {"message": "x"}}, [{"text": "a"}], ["a"]):
        assert records_of(jsonl({"id": 1, "response": output})) == [Record(json.dumps(output), id="1")]


def test_a_conversation_with_no_answer_is_a_bad_row():
    answered = {"messages": [*ASKED, {"role": "assistant", "content": "a"}]}
    assert "no output" in rows_of(jsonl(answered, {"messages": ASKED}))[1].cause


@pytest.mark.parametrize("row", [{"messages": ASKED, "text": "a"}, {"data": {"text": "a"}, "annotations": []}])
def test_a_known_layout_with_an_unknown_output_column_names_the_flag(row):
    with pytest.raises(InputError, match=r"'text'.*--map generation="):
        rows_of(jsonl(row))
    assert records_of(jsonl(row), mapping={"generation": "text"})[0].generation == "a"


BARE = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "a"}]


@pytest.mark.parametrize(
    "document",
    [
        BARE,
        [BARE],
        {"conversations": [{"from": "user", "value": "Hi"}, {"from": "chatgpt", "value": "a"}]},
        {"user_input": [{"type": "human", "content": "Hi"}, {"type": "ai", "content": "a"}]},
    ],
)
def test_the_many_ways_to_save_a_conversation(document):
    assert records_of(jsonl(document, document)) == [Record("a", prompt="Hi")] * 2


def test_a_sharegpt_function_call_is_checked_against_its_tool():
    turns = [{"from": "human", "value": "Hi"}, {"from": "function_call", "value": '{"name": "stock", "arguments": {}}'}]
    [record] = records_of(
        jsonl({"conversations": turns, "tools": json.dumps([{"name": "stock", "parameters": SCHEMA}])})
    )
    assert classify(record).subtype == "missing_key"


def test_api_errors_among_saved_responses_are_undetermined():
    records = records_of(
        jsonl(
            {"type": "message", "role": "assistant", "model": "m", "content": [{"type": "text", "text": "a"}]},
            {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}},
        )
    )
    assert records == [Record("a", model_version="m"), Record("", error="Overloaded")]
    assert classify(records[1]).category == "undetermined"


def test_token_numbers_are_no_context():
    [record] = records_of(jsonl({"response": "a", "context": [1, 2], "done_reason": "length"}))
    assert record == Record("a", finish_reason="length", metadata={"context": [1, 2]})


@pytest.mark.parametrize(("name", "temperature"), [("promptfoo.json", 0.5), ("promptfoo.jsonl", None)])
def test_promptfoo(name, temperature):
    records = records_of(LOGS / name)
    assert fields(records, "prompt", "generation", "reference", "passed", "finish_reason", "error") == [
        ("Capital of Peru?", "Lima", "Lima", True, "stop", None),
        ("What is 2 + 3?", "The sum is", "5", False, "length", None),
        ("A person as JSON", '{"name": "Ada"}', None, False, "stop", None),
        ("An outage", "", "x", None, None, "mock outage"),
        ("Not graded", "Lima", None, None, "stop", None),
    ]
    assert set(fields(records, "model_version", "temperature")) == {("mock-1", temperature)}
    assert records[0].context == "Lima is the capital of Peru."
    labels = [label.subtype or label.category for label in map(classify, records)]
    assert labels == ["no_error", "truncated", "missing_key", "undetermined", "no_error"]


def test_langfuse_blob_export():
    generation = {
        "id": "o1",
        "trace_id": "t1",
        "type": "GENERATION",
        "level": "DEFAULT",
        "status_message": "",
        "provided_model_name": "m",
        "model_parameters": '{"temperature": 0.2}',
        "prompt_id": "a-template",
        "input": json.dumps(ASKED),
        "output": json.dumps({"role": "assistant", "content": "Hello"}),
    }
    failed = generation | {"level": "ERROR", "status_message": "Timed out.", "output": None}
    rows = [generation | {"type": "SPAN"}, generation, generation | {"output": '"Hello"'}, failed]
    for content in (jsonl(*rows), table(generation, *(row.values() for row in rows))):
        records = records_of(content)
        assert fields(records, "generation", "error") == [("Hello", None), ("Hello", None), ("", "Timed out.")]
        assert set(fields(records, "prompt", "model_version", "temperature", "prompt_id")) == {("Hi", "m", 0.2, None)}


def test_a_langfuse_trace_without_observations():
    trace = {"id": "t", "timestamp": "", "sessionId": None, "bookmarked": False, "input": '"Hi"', "output": '"Hello"'}
    trace["scores"] = [{"name": "toxic", "value": 1}, {"name": "correct", "value": 0}]
    assert fields(records_of(json.dumps([trace])), "prompt", "generation", "passed") == [("Hi", "Hello", False)]


def test_label_studio_keeps_a_teams_annotations():
    def annotation(author, *values, **rest):
        return {"completed_by": author, "lead_time": 4.5, "result": [{"value": value} for value in values], **rest}

    span = {"start": 3, "end": 6, "text": "May", "labels": ["wrong_date"]}  # As a browser counts the emoji.
    annotations = [
        annotation({"email": "reviewer-a@example.com"}, {"choices": ["Contradicts"]}, span, {"text": ["It is June."]}),
        annotation(2, {"choices": ["Skipped"]}, was_cancelled=True),
        annotation(3, {"taxonomy": [["Fine", "No error"]]}),
        annotation(4, {"choices": ["Tone"]}),
    ]
    task = {"id": 9, "data": {"question": "When?", "text": "😀 May"}, "annotations": annotations}
    label_map = {"Contradicts": "intrinsic_hallucination", "Fine": ""}
    reading, [row] = reading_of(json.dumps([task]), mapping={"generation": "text"}, label_map=label_map)
    assert row.record == Record("😀 May", id="9", prompt="When?")
    assert fields(row.reviews, "reviewer", "verdict", "seconds") == [
        ("reviewer-a@example.com", Verdict(Category.INTRINSIC, "wrong_date", note="It is June.", spans=((2, 5),)), 4.5),
        ("label-studio-3", Verdict(Category.NO_ERROR), 4.5),
    ]
    assert ["--label 'Tone=CATEGORY'" in note for note in reading.notes] == [True]


def test_public_logs(shared):
    counts = {folder: len(records_of(shared / "files" / folder)) for folder in ("inspect", "lm-eval", "langfuse")}
    assert counts == {"inspect": 6, "lm-eval": 10, "langfuse": 4}
    assert records_of(shared / "files/inspect/log_formats.eval") == records_of(
        shared / "files/inspect/log_formats.json"
    )
