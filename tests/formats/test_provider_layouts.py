"""Batch jobs on Bedrock and Vertex AI, and Ollama. All are synthetic, in the documented shapes."""

import json

import pytest

from llm_triage.classifier import classify
from llm_triage.core.record import ToolCall
from support.files import fields, jsonl, records_of, rows_of

ASKED = [{"role": "user", "content": "Hi"}]
CONVERSE = {"messages": [{"role": "user", "content": [{"text": "Hi"}]}], "inferenceConfig": {"temperature": 0.3}}
CLAUDE = {"role": "assistant", "model": "c", "content": [{"type": "text", "text": "Hel"}], "stop_reason": "max_tokens"}
GEMINI_REQUEST = {"contents": [{"role": "user", "parts": [{"text": "Hi"}]}]}


def gemini(text):
    return {"candidates": [{"content": {"role": "model", "parts": [{"text": text}]}}], "modelVersion": "g"}


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        ({"messages": ASKED}, CLAUDE),
        ({"prompt": "Hi"}, {"completion": "Hel", "stop_reason": "max_tokens"}),
        ({"prompt": "Hi"}, {"generation": "Hel", "stop_reason": "length"}),
        ({"prompt": "Hi"}, {"outputs": [{"text": "Hel", "stop_reason": "length"}]}),
        ({"message": "Hi"}, {"text": "Hel", "finish_reason": "MAX_TOKENS"}),
        ({"messages": ASKED}, {"choices": [{"message": {"content": "Hel"}, "finish_reason": "length"}]}),
        ({"inputText": "Hi"}, {"results": [{"outputText": "Hel", "completionReason": "LENGTH"}]}),
        (
            CONVERSE,
            {
                "output": {"message": {"content": [{"reasoningContent": {}}, {"text": "Hel"}]}},
                "stopReason": "max_tokens",
            },
        ),
    ],
)
def test_bedrocks_model_families(asked, said):
    records = records_of(jsonl({"recordId": "r", "modelInput": asked, "modelOutput": said}))
    assert fields(records, "id", "prompt", "generation", "hit_token_limit") == [("r", "Hi", "Hel", True)]


def test_bedrocks_converse_tools():
    tools = {"tools": [{"toolSpec": {"name": "stock", "inputSchema": {"json": {"required": ["item"]}}}}]}
    said = {"output": {"message": {"content": [{"toolUse": {"toolUseId": "1", "name": "stock", "input": {}}}]}}}
    [record] = records_of(jsonl({"modelInput": CONVERSE | {"toolConfig": tools}, "modelOutput": said}))
    assert (record.temperature, record.tool_calls[0].name, classify(record).subtype) == (0.3, "stock", "missing_key")


def test_a_bedrock_folder_with_a_failed_request(tmp_path):
    asked = {"modelInput": {"messages": ASKED}}
    failed = asked | {"error": {"errorCode": 400, "errorMessage": "Too long"}}
    (tmp_path / "job.jsonl.out").write_text(jsonl(failed, asked | {"modelOutput": CLAUDE}))
    (tmp_path / "manifest.json.out").write_text('{"totalRecordCount": 2}')
    assert fields(records_of(tmp_path), "prompt", "model_version", "error") == [
        ("Hi", "c", "Too long"),
        ("Hi", "c", None),
    ]


def test_bedrock_rows_without_text_are_named():
    asked = {"modelInput": {"inputText": "Hi"}}
    rows = rows_of(jsonl(asked, asked | {"modelOutput": {"embedding": [0.5]}}))
    assert [row.cause.id for row in rows] == ["layouts.only_job_input", "log.not_model_text"]


@pytest.mark.parametrize(
    "failure",
    [
        {"status": "No quota", "response": {}},
        {"status": "No quota"},
        {"status": '{"code": 8, "message": "No quota"}', "response": "{}", "request": json.dumps(GEMINI_REQUEST)},
        {"error": {"code": 8, "message": "No quota"}},
    ],
)
def test_a_failed_vertex_request_is_in_its_jobs_version(failure):
    asked = {"request": GEMINI_REQUEST}
    records = records_of(jsonl(asked | failure, asked | {"status": "", "response": gemini("Hello")}))
    assert fields(records, "prompt", "generation", "model_version", "error") == [
        ("Hi", "", "g", "No quota"),
        ("Hi", "Hello", "g", None),
    ]
    assert records[1].metadata == {"status": ""}


def test_vertex_text_models():
    asked = {"instance": {"prompt": "Hi"}}
    rows = [asked | {"predictions": [{"content": "Hello"}], "status": ""}, asked | {"status": "No quota"}]
    found = fields(records_of(jsonl(*rows)), "prompt", "generation", "error")
    assert found == [("Hi", "Hello", None), ("Hi", "", "No quota")]


@pytest.mark.parametrize("key", ["responseSchema", "response_schema", "responseJsonSchema"])
def test_geminis_schema_is_checked(key):
    config = {"responseMimeType": "application/json", key: {"type": "OBJECT", "required": ["city"]}}
    row = {"request": GEMINI_REQUEST | {"generationConfig": config}, "response": gemini('{"town": 3}')}
    assert [classify(record).subtype for record in records_of(jsonl(row))] == ["missing_key"]


def piece(text, done=False, chat=False, **rest):
    said = {"message": {"role": "assistant", "content": text}} if chat else {"response": text}
    return {"model": "m", "created_at": "2025-01-01T00:00:00Z", "done": done} | said | rest


@pytest.mark.parametrize("chat", [False, True])
def test_ollama_streams(chat):
    rows = [
        *(piece("The", chat=chat), piece(" sky", chat=chat), piece("", True, chat, done_reason="length")),
        piece("Whole.", True, chat, done_reason="stop"),
        *(piece("Half", chat=chat), {"error": "Out of memory"}),
        piece("Cut", chat=chat),
    ]
    assert fields(records_of(jsonl(*rows)), "generation", "model_version", "finish_reason", "error") == [
        ("The sky", "m", "length", None),
        ("Whole.", "m", "stop", None),
        ("Half", "m", None, "Out of memory"),
        ("Cut", "m", None, "The stream ended before the reply was done."),
    ]


def test_a_tool_call_in_an_ollama_stream():
    call = {"role": "assistant", "content": "", "tool_calls": [{"function": {"name": "stock", "arguments": {}}}]}
    [record] = records_of(jsonl(piece("", chat=True, message=call), piece("", True, True)))
    assert record.tool_calls == (ToolCall("stock", "{}"),)


@pytest.mark.parametrize(
    "row",
    [
        {"request": {"messages": ASKED, "options": {"temperature": 0.3}}, "response": piece("Hello", True, True)},
        {"prompt": "Hi", "temperature": 0.3, "output": piece("Hello", True)},
        piece("Hello", True, True, messages=ASKED, options={"temperature": 0.3}),
        piece("Hello", True, True, messages=ASKED, temperature=0.3) | {"": 7},
    ],
)
def test_an_ollama_reply_beside_its_request(row):
    found = fields(records_of(jsonl(row)), "prompt", "generation", "model_version", "temperature")
    assert found == [("Hi", "Hello", "m", 0.3)]
