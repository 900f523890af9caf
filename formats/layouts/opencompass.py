"""OpenCompass's predictions, and the details in its results. The file's path names the model and the task."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from llm_triage.core.chat import as_turns
from llm_triage.core.message import Message
from llm_triage.core.record import Turn
from llm_triage.core.values import as_text
from llm_triage.formats.layouts.conversation import input_fields
from llm_triage.formats.layouts.layout import Item, Layout, Surroundings
from llm_triage.formats.lookup import dig, given, mapping_at, objects_at, without
from llm_triage.formats.rows import Columns, note

_KEYS = ("origin_prompt", "origin_prediction", "in-context examples")
_READ = (*_KEYS, "prompt", "prediction", "predictions", "gold", "references")


def results_of(document: Columns) -> list[Columns]:
    """The rows of a whole file, if it is one. Each is stored under its number."""
    numbered = mapping_at(document, "details") or document
    rows = [{"id": number} | row for number, row in numbered.items() if number.isdigit() and isinstance(row, dict)]
    return rows if any(map(_matches, rows)) else []


def _matches(row: Columns) -> bool:
    return {"origin_prediction", "references"} <= row.keys() or ("prediction" in row and any(k in row for k in _KEYS))


def _unpack(row: Columns, around: Surroundings) -> Iterator[Item]:
    asked, said = row.get("origin_prompt", row.get("prompt")), row.get("origin_prediction", row.get("prediction"))
    if "origin_prompt" not in row and "prompt" not in row:
        note(around.notes, Message("log.likelihoods_left_out"))
        return
    gold = row.get("gold", row.get("references"))
    shared = _run(around.path) | without(row, *_READ) | given(extracted_answer=row.get("predictions"))
    outputs = said if isinstance(said, list) and said else [said]  # Several samples, or a chat's rounds.
    if isinstance(asked, list) and len(asked) == len(outputs) and all(isinstance(each, list | str) for each in asked):
        golds = gold if isinstance(gold, list) and len(gold) == len(outputs) else [None] * len(outputs)
        rounds = list(zip(asked, outputs, golds, strict=True))
    else:
        rounds = [(asked, output, gold) for output in outputs]
    for prompt, output, reference in rounds:
        yield Item(shared | input_fields(_turns(prompt)) | {"generation": output} | given(reference=reference))


def _turns(asked: Any) -> tuple[Turn, ...]:
    messages = [
        {"role": each.get("role"), "content": each.get("prompt", each.get("content"))} for each in objects_at(asked)
    ]
    if messages and not dig(messages, -1, "content"):
        messages.pop()  # The place that a template leaves for the answer.
    return as_turns(messages) or (Turn("user", as_text(asked) or ""),)


def _run(path: Path | None) -> Columns:
    """From predictions/MODEL/TASK.json. The parts of a large task end in _0, _1 and so on."""
    if path is None or path.absolute().parent.parent.name not in ("predictions", "results"):
        return {}
    return {"model_version": path.absolute().parent.name, "task": re.sub(r"_\d+$", "", path.stem)}


LAYOUT = Layout("opencompass_predictions", _KEYS, _matches, _unpack)
