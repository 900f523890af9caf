"""The output of Amazon Bedrock's batch jobs. Each family of models has a request and a response of its own."""

from collections.abc import Iterator
from pathlib import Path

from llm_triage.core.errors import InputError
from llm_triage.core.message import Message
from llm_triage.formats.layouts import call_errors, converse, responses
from llm_triage.formats.layouts.batch import JOB_MODEL, with_job_model
from llm_triage.formats.layouts.conversation import merged, request_fields
from llm_triage.formats.layouts.layout import Item, Layout, Surroundings
from llm_triage.formats.lookup import dig, first_not_null, given, mapping_at, objects_at, without
from llm_triage.formats.rows import Columns

_LISTS = ("results", "outputs", "generations")  # Titan, Mistral, Cohere Command.
_TEXTS = ("outputText", "generation", "completion", "text")  # Titan, Llama, Claude 2, the others.
_REASONS = ("completionReason", "stopReason", "stop_reason", "finish_reason")


def is_companion(path: Path) -> bool:
    return path.name == "manifest.json.out"


def _matches(row: Columns) -> bool:
    return isinstance(row.get("modelInput"), dict)


def _unpack(row: Columns, around: Surroundings) -> Iterator[Item]:
    body = mapping_at(row, "modelOutput")
    if error := row.get("error") or body.get("error"):
        outputs = [call_errors.failure(dig(error, "errorMessage") or error)]
    elif "modelOutput" not in row:
        raise InputError(Message("layouts.only_job_input"))
    else:
        outputs = _outputs(body)
    asked = request_fields(_as_chat_request(row["modelInput"]))
    shared = given(id=row.get("recordId"), model_version=row.get(JOB_MODEL))
    rest = without(row, "recordId", "modelInput", "modelOutput", "error", JOB_MODEL)
    for output in outputs:
        yield Item(rest | merged(asked | shared, output))


def _outputs(body: Columns) -> list[Columns]:
    if responses.is_response(body):
        return responses.outputs(body)
    if message := mapping_at(body, "output", "message"):  # Converse and Nova.
        return [responses.message_fields(converse.as_message(message), first_not_null(body, *_REASONS))]
    if objects_at(body, "content"):
        return responses.anthropic_outputs(body)
    choices = objects_at(first_not_null(body, *_LISTS)) or [body]
    if any(first_not_null(choice, *_TEXTS) is None for choice in choices):
        raise InputError(Message("log.not_model_text"))
    return [
        responses.choice_fields(
            {"text": first_not_null(choice, *_TEXTS), "finish_reason": first_not_null(choice, *_REASONS)}
        )
        for choice in choices
    ]


def _as_chat_request(body: Columns) -> Columns:
    messages = [converse.as_message(message) for message in objects_at(body, "messages")]
    if isinstance(body.get("message"), str):  # Cohere Command R.
        messages = [
            {"role": "assistant" if turn.get("role") == "CHATBOT" else turn.get("role"), "content": turn.get("message")}
            for turn in [*objects_at(body, "chat_history"), {"role": "user", "message": body["message"]}]
        ]
    tools = [spec for tool in objects_at(body, "toolConfig", "tools") if (spec := mapping_at(tool, "toolSpec"))]
    return body | given(
        messages=messages,
        prompt=body.get("inputText"),
        system=converse.as_blocks(body.get("system")) or body.get("preamble"),
        temperature=dig(first_not_null(body, "inferenceConfig", "textGenerationConfig"), "temperature"),
        tools=[tool | {"parameters": dig(tool, "inputSchema", "json")} for tool in tools],
        response_format=given(schema=dig(body, "outputConfig", "textFormat", "structure", "jsonSchema", "schema")),
    )


LAYOUT = Layout("bedrock_batch_results", ("modelInput",), _matches, _unpack)
REGROUPING = with_job_model(_matches, lambda row: dig(row, "modelOutput", "model"), _matches)
