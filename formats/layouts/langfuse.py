"""Langfuse's traces and observations: camelCase from its pages and API, snake_case from blob storage.

Each model call is a record here, read as release 0.1.0 read it. traces/langfuse.py reads a whole trace as one.
"""

from collections.abc import Iterator
from typing import Any

from llm_triage.core.chat import as_turns, is_conversation, is_message
from llm_triage.core.errors import InputError
from llm_triage.core.message import Message
from llm_triage.core.values import as_text, structure
from llm_triage.formats.layouts import call_errors, responses
from llm_triage.formats.layouts.conversation import input_fields, merged, request_fields
from llm_triage.formats.layouts.layout import Item, Layout, Surroundings, grader_log, mean_score, named_verdict
from llm_triage.formats.lookup import dig, first_text, given, mapping_at, objects_at, unquoted
from llm_triage.formats.names import field_of, simplified
from llm_triage.formats.rows import Columns, note
from llm_triage.formats.traces import payloads
from llm_triage.formats.traces.spans import ancestors

_OBSERVATION_KEYS = ("traceId", "trace_id")
_TRACE_KEYS = ("trace", "bookmarked", "htmlPath", "project_id", "projectId")
_KEPT = {"traceid": "trace_id", "name": "name", "sessionid": "session_id", "userid": "user_id", "tags": "tags"}
_KEPT |= {"environment": "environment", "release": "release", "version": "app_version", "promptname": "prompt_name"}
_OTHER_TYPES = ("SPAN", "EVENT", "AGENT", "TOOL", "CHAIN", "RETRIEVER", "EVALUATOR", "EMBEDDING", "GUARDRAIL")


def plain_names(row: Columns) -> Columns:
    return {simplified(key): value for key, value in row.items()}


def _has_parts(messages: Any) -> bool:
    """Whether they follow OpenTelemetry's GenAI conventions."""
    return any(
        "type" in part and "text" not in part for each in objects_at(messages) for part in objects_at(each, "parts")
    )


def _input(value: Any) -> Columns:
    text = unquoted(value)
    asked = structure(text)
    if _has_parts(asked):
        return input_fields(payloads.request_turns(asked))
    if is_conversation(asked) or is_message(asked):
        return input_fields(as_turns(asked))
    if is_conversation(dig(asked, "messages")):
        return request_fields(asked)
    if isinstance(asked, dict):
        arguments = asked.get("args")  # What the @observe decorator saw.
        if isinstance(arguments, list) and len(arguments) == 1 and not asked.get("kwargs"):
            return _input(arguments[0])
        named = {field_of(key): inner for key, inner in (mapping_at(asked, "kwargs") or asked).items()}
        if "prompt" in named and set(named) <= {"prompt", "context"}:
            return {str(field): inner for field, inner in named.items()}
    return {"prompt": text}


def _outputs(value: Any) -> list[Columns]:
    text = unquoted(value)
    answer = structure(text)
    if responses.is_response(answer):
        return responses.outputs(answer)
    if _has_parts(answer) or dig(answer, 0, "message", "role") or payloads.are_choices(objects_at(answer)):
        return payloads.replies(answer) or [{"generation": text}]
    messages = dig(answer, "messages") or answer
    message = messages[-1] if is_conversation(messages) else answer
    if is_message(message) and message.get("role") == "assistant":
        return [responses.message_fields(message)]
    return [{"generation": text}]


def metadata_of(call: Columns, trace: Columns) -> Columns:
    kept = {name: call.get(key) or trace.get(key) for key, name in _KEPT.items()}
    return given(**kept) | given(langfuse=structure(unquoted(call.get("metadata"))))


def settings_of(call: Columns) -> Columns:
    model = call.get("model") or call.get("providedmodelname")
    return given(model_version=model, temperature=dig(structure(call.get("modelparameters")), "temperature"))


def error_of(call: Columns) -> Any:
    return (call.get("statusmessage") or call_errors.CALL_FAILED) if call.get("level") == "ERROR" else None


def _items(call: Columns, trace: Columns, scores: list[Columns], listed: Columns) -> Iterator[Item]:
    failure = error_of(call) or (call_errors.NO_TRACE_OUTPUT if call.get("output") is None else None)
    metadata = metadata_of(call, trace) | {
        f"score_{as_text(score.get('name'))}": score.get("stringValue") or score.get("value") for score in scores
    }
    metadata |= grader_log(
        {f"score_{name}": value for name, value in listed.items()}, (score.get("comment") for score in scores)
    )
    passed = named_verdict((str(score.get("name")), score.get("value")) for score in scores)
    known = settings_of(call) | given(id=call.get("id"), passed=passed, error=failure)
    asked = _input(call.get("input"))
    for output in _outputs(call.get("output")):
        yield Item(merged(asked, output) | known | {"metadata": metadata | mapping_at(output, "metadata")})


def is_observation(row: Columns) -> bool:
    is_typed = row.get("type") in ("GENERATION", *_OTHER_TYPES)
    return is_typed and "generation" not in row and any(key in row for key in _OBSERVATION_KEYS)


def _unpack_observation(row: Columns, around: Surroundings) -> Iterator[Item]:
    if row["type"] == "GENERATION":
        yield from _items(plain_names(row), {}, objects_at(row, "scores"), score_columns(row))
    else:
        note(around.notes, Message("log.observations_left_out"))


def is_trace(row: Columns) -> bool:
    if isinstance(row.get("trace"), dict):
        return isinstance(row.get("observations", dig(row, "trace", "observations")), list)
    if not ({"id", "timestamp", "input", "output"} <= row.keys() and "sessionid" in plain_names(row)):
        return False
    return any(key in row for key in _TRACE_KEYS) or _is_table_row(row)


def _is_table_row(row: Columns) -> bool:
    """Its CSV has JSON in the cells. Another table with the same columns has plain text, and is no trace."""
    asked, answer = structure(row["input"]), structure(row["output"])
    is_json = (
        any(unquoted(row[key]) != row[key] for key in ("input", "output"))
        or (isinstance(asked, dict) and ("messages" in asked or "args" in asked))
        or (isinstance(row["output"], str) and (is_message(answer) or is_conversation(answer)))
    )
    return is_json and {"sessionId", "userId"} <= row.keys()


def parts_of(row: Columns) -> tuple[Columns, list[Columns], list[Columns]]:
    """A trace, its observations and its scores."""
    trace = plain_names(mapping_at(row, "trace") or row)
    observations = objects_at(row, "observations") or objects_at(trace, "observations")
    return trace, list(map(plain_names, observations)), objects_at(trace, "scores") or objects_at(row, "scores")


def score_columns(row: Columns) -> Columns:
    """A table has a column for each score, which lists its values."""
    cells = {name: structure(cell) for name, cell in row.items() if name not in ("input", "output", "tags")}
    numbers = {name: cell for name, cell in cells.items() if isinstance(cell, list) and cell}
    return {
        name: mean_score(cell) for name, cell in numbers.items() if all(type(each) in (int, float) for each in cell)
    }


def _unpack_trace(row: Columns, around: Surroundings) -> Iterator[Item]:
    """Each of the model's generations; where the export has none, the trace's own input and output."""
    trace, observations, scores = parts_of(row)
    observations = [
        each | {"scores": [score for score in scores if score.get("observationId") == each.get("id")]}
        for each in observations
    ]
    calls = [call for call in without_wrappers(observations, around.notes).values() if call.get("type") == "GENERATION"]
    calls.sort(key=lambda call: str(call.get("starttime")))
    for call in calls or [trace | {"scores": []}]:
        # A score for the whole trace judges its final answer.
        is_last = not calls or call is calls[-1]
        owners = (call.get("id"), None) if is_last else ()
        own = [score for score in scores if score in call["scores"] or score.get("observationId") in owners]
        yield from _items(call, trace, own, score_columns(row) if is_last else {})


def without_wrappers(rows: list[Columns], notes: list[Message]) -> dict[int, Columns]:
    """The observations of one trace by position, but for generations that repeat the reply of one inside them.

    The inner one gets a wrapper's scores, and its model if it names none.
    """
    calls = {index: call for index, call in enumerate(map(plain_names, rows)) if call.get("type") == "GENERATION"}
    positions = {first_text(call, "id"): index for index, call in calls.items()}
    parents = {first_text(each, "id"): first_text(each, "parentobservationid") for each in map(plain_names, rows)}
    kept = dict(enumerate(rows))
    wrappers = set()
    for index, call in calls.items():
        for outer in (positions[id_] for id_ in ancestors(first_text(call, "id"), parents) if id_ in positions):
            if _repeats(calls[outer], call):
                wrappers.add(outer)
                scores = objects_at(kept[index], "scores") + objects_at(calls[outer], "scores")
                model = (settings_of(calls[outer]) | settings_of(plain_names(kept[index]))).get("model_version")
                kept[index] = kept[index] | given(scores=scores, model=model)
    if wrappers:
        note(notes, Message("trace.wrappers_left_out"))
    return {index: row for index, row in kept.items() if index not in wrappers}


def _repeats(outer: Columns, inner: Columns) -> bool:
    if outer.get("output") is None:
        return outer.get("level") != "ERROR" or inner.get("level") == "ERROR"
    try:
        return _said(outer) == _said(inner)
    except InputError:  # It is reported when its row is read.
        return False


def _said(call: Columns) -> list[object]:
    turns = map(payloads.reply_turn, payloads.replies(payloads.answer_in(unquoted(call.get("output")))))
    return [turn.content.strip() or [each.name for each in turn.tool_calls] for turn in turns]


def _is_score(row: Columns) -> bool:
    return {"datatype", "value", "name", "source"} <= plain_names(row).keys() and "output" not in row


def _skip_score(row: Columns, around: Surroundings) -> Iterator[Item]:
    note(around.notes, Message("log.scores_left_out"))
    yield from ()


LAYOUTS = (
    Layout("langfuse_observations", _OBSERVATION_KEYS, is_observation, _unpack_observation),
    Layout("langfuse_traces", (*_TRACE_KEYS, "sessionId"), is_trace, _unpack_trace),
    Layout("langfuse_scores", _OBSERVATION_KEYS, _is_score, _skip_score),
)
