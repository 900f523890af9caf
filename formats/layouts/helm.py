"""HELM's scenario_state.json. The scores and the scenario's name are in other files of the run's folder."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from llm_triage.core.message import Message
from llm_triage.core.values import as_text
from llm_triage.formats.layouts import call_errors, responses
from llm_triage.formats.layouts.conversation import request_fields
from llm_triage.formats.layouts.layout import Item, Layout, Surroundings, grader_log, json_beside
from llm_triage.formats.lookup import dig, given, mapping_at, objects_at
from llm_triage.formats.rows import Columns, note

_COMPANIONS = ("run_spec", "scenario", "stats", "per_instance_stats", "instances")


def is_companion(path: Path) -> bool:
    known = path.stem in _COMPANIONS or path.stem.startswith("display_")
    return known and path.with_name("scenario_state.json").exists()


def results_of(document: Columns) -> list[Columns]:
    """The requests of a whole run, if it is one, with the run's settings where they have none."""
    settings = given(**{name: dig(document, "adapter_spec", name) for name in ("model", "temperature")})
    return [
        state | {"request": settings | mapping_at(state, "request")} for state in objects_at(document, "request_states")
    ]


def _matches(row: Columns) -> bool:
    return "input" in mapping_at(row, "instance") and isinstance(row.get("request"), dict)


def _unpack(state: Columns, around: Surroundings) -> Iterator[Item]:
    instance, request = state["instance"], state["request"]
    if request.get("echo_prompt") or request.get("max_tokens") == 0:
        note(around.notes, Message("log.likelihoods_left_out"))
        return
    task, stats = around.once(_run)
    trial = state.get("train_trial_index")
    scores = stats.get(_instance_key(instance.get("id"), instance.get("perturbation"), trial), {})
    prompt = request.get("prompt") or dig(instance, "input", "text")
    shared = request_fields(request | {"prompt": prompt}) | given(
        id=instance.get("id"),
        task=task,
        reference=_reference(state),
        expected_schema=dig(request, "response_format", "json_schema"),
    )
    metadata = given(
        split=instance.get("split"),
        sub_split=instance.get("sub_split"),
        perturbation=dig(instance, "perturbation", "name"),
        trial=trial,
    )
    completions = objects_at(state, "result", "completions")
    if not completions or dig(state, "result", "success") is False:
        yield Item(shared | call_errors.failure(dig(state, "result", "error")) | {"metadata": metadata})
        return
    for number, completion in enumerate(completions):
        graded = {} if number else grader_log(scores, _reasons(state))  # HELM's main metrics see only the first.
        message = {"content": completion.get("text"), "thinking": dig(completion, "thinking", "text")}
        output = responses.message_fields(message, dig(completion, "finish_reason", "reason"))
        yield Item(shared | output | given(metadata=metadata | graded))


def _reference(state: Columns) -> Any:
    """Any of the correct references is right. Where the model picks an option, the answer is its letter."""
    references = objects_at(state, "instance", "references")
    correct = [dig(each, "output", "text") for each in references if _is_correct(each)]
    letters = [letter for letter, text in mapping_at(state, "output_mapping").items() if text in correct]
    answers = letters or list(filter(None, correct))
    return answers[0] if len(answers) == 1 else answers


def _is_correct(reference: Columns) -> bool:
    return isinstance(tags := reference.get("tags"), list) and "correct" in tags


def _reasons(state: Columns) -> list[Any]:
    annotations = (mapping_at(each) for each in mapping_at(state, "annotations").values())
    return [text for each in annotations for name, text in each.items() if name.endswith("reasoning")]


def _run(around: Surroundings) -> tuple[Any, dict[str | None, Columns]]:
    """The scenario's name, and the scores of each instance."""
    stats: dict[str | None, Columns] = {}
    for entry in objects_at(json_beside(around.path, "per_instance_stats.json")):
        key = _instance_key(entry.get("instance_id"), entry.get("perturbation"), entry.get("train_trial_index"))
        for stat in objects_at(entry, "stats"):
            stats.setdefault(key, {}).setdefault(f"score_{dig(stat, 'name', 'name')}", stat.get("mean"))
    return dig(json_beside(around.path, "scenario.json"), "name"), stats


def _instance_key(instance_id: Any, perturbation: Any, trial: Any) -> str | None:
    return as_text([instance_id, dig(perturbation, "name"), dig(perturbation, "seed"), trial or 0])


LAYOUT = Layout("helm_run", ("instance",), _matches, _unpack)
