"""Inspect's evaluation logs. A row is one sample in one epoch, with the log's header attached."""

from collections.abc import Iterator
from typing import Any

from llm_triage.core.chat import as_turns, is_conversation
from llm_triage.core.record import Turn
from llm_triage.core.values import as_text
from llm_triage.formats.layouts import call_errors, responses
from llm_triage.formats.layouts.conversation import input_fields, last_turn
from llm_triage.formats.layouts.layout import Item, Layout, Surroundings, grader_log, unnamed, verdict
from llm_triage.formats.lookup import dig, given, mapping_at, objects_at
from llm_triage.formats.rows import Columns

_HEADER = "inspect_log"
_ATTACHMENT = "attachment://"
_GRADES = {"C": True, "I": False, "P": False, "N": False}  # Correct, incorrect, partial, no answer.


def is_log(document: Columns) -> bool:
    return {"task", "model"} <= mapping_at(document, "eval").keys()


def with_header(sample: Columns, log: Columns) -> Columns:
    """The transcript of events is most of a log, and only its calls to the model are needed."""
    calls = [event for event in objects_at(sample, "events") if event.get("event") == "model"]
    events = [{key: call.get(key) for key in ("model", "config", "tools")} for call in calls]
    return sample | {"events": events, _HEADER: {"eval": log.get("eval"), "plan": log.get("plan")}}


def _unpack(sample: Columns, around: Surroundings) -> Iterator[Item]:
    run, attachments = mapping_at(sample, _HEADER, "eval"), mapping_at(sample, "attachments")
    calls = [call for call in objects_at(sample, "events") if call.get("model") == run.get("model")]  # Not a grader's.
    config = (
        mapping_at(run, "model_generate_config")
        | mapping_at(sample, _HEADER, "plan", "config")
        | mapping_at(calls, 0, "config")
    )
    choices = _attached(objects_at(sample, "output", "choices"), attachments)
    scores = {name: dig(score, "value") for name, score in mapping_at(sample, "scores").items()}
    target = sample.get("target")
    passed = verdict(map(_grade, scores.values()))
    error = sample.get("error") or dig(sample, "output", "error")
    shared = _conversation(sample, attachments, answered=bool(choices)) | given(
        id=sample.get("id"),
        model_version=run.get("model"),
        task=run.get("task"),
        temperature=config.get("temperature"),
        tools=_attached(dig(calls, 0, "tools"), attachments),
        expected_schema=dig(config, "response_schema", "json_schema"),
        reference=_reference(sample, graded=passed is not None),
        error=error or (None if choices else call_errors.NO_SAMPLE_OUTPUT),
    )
    metadata = mapping_at(sample, "metadata") | given(epoch=sample.get("epoch"))
    if dig(target, 1) is not None:
        metadata["targets"] = target
    metadata |= {f"score_{name}": value for name, value in scores.items()}
    metadata |= grader_log({}, _explanations(sample, choices))
    for number, choice in enumerate(choices or [{}]):
        graded = given(passed=passed) if number == 0 else {}  # Scorers see only the first choice.
        yield Item(shared | responses.choice_fields(choice) | graded | {"metadata": metadata})


def _reference(sample: Columns, graded: bool) -> Any:
    """Several options of a multiple-choice question are all needed. Of other targets, any one is right."""
    target = sample.get("target")
    if dig(target, 1) is None:
        return dig(target, 0) if isinstance(target, list) else target
    targets = [as_text(each) or "" for each in sample["target"]]
    if (sample.get("choices") or "choice" in mapping_at(sample, "scores")) and all(len(each) == 1 for each in targets):
        return ", ".join(targets)
    return targets[0] if graded else targets  # The scorer has tried them all, and stored keys hold the first.


def _grade(value: Any) -> Any:
    return _GRADES.get(value, value) if isinstance(value, str) else value


def _explanations(sample: Columns, choices: list[Columns]) -> list[Any]:
    """Of the scorers that failed it, if any did. Scorers that only match text repeat the output there."""
    scores = list(mapping_at(sample, "scores").values())
    failed = [score for score in scores if verdict([_grade(dig(score, "value"))]) is False]
    output = responses.choice_fields(choices[0]).get("generation") if choices else None
    texts = _attached([dig(score, "explanation") for score in failed or scores], mapping_at(sample, "attachments"))
    return [text for text in texts if text not in (output, dig(sample, "output", "completion"))]


def _conversation(sample: Columns, attachments: Columns, answered: bool) -> Columns:
    """Every turn but the reply, which the sample's `output` holds."""
    asked = _attached(sample.get("messages") or sample.get("input"), attachments)
    if not is_conversation(asked):
        return input_fields([Turn("user", as_text(asked) or "")])
    turns = as_turns(asked)
    last = last_turn(turns, "assistant")
    if last is None or not (answered and sample.get("messages")):
        return input_fields(turns)
    return input_fields(turns[:last]) | unnamed(later_turns=turns[last + 1 :])


def _attached(value: Any, attachments: Columns) -> Any:
    """Long texts are stored once and referred to."""
    if isinstance(value, str) and value.startswith(_ATTACHMENT):
        return attachments.get(value.removeprefix(_ATTACHMENT), value)
    if isinstance(value, list):
        return [_attached(item, attachments) for item in value]
    if isinstance(value, dict):
        return {key: _attached(item, attachments) for key, item in value.items()}
    return value


LAYOUT = Layout("inspect_log", (_HEADER,), lambda row: True, _unpack)
