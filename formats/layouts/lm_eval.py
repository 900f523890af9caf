"""The samples files of lm-evaluation-harness. The model's name is in the results file beside them."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from llm_triage.core.errors import InputError
from llm_triage.core.message import Message
from llm_triage.core.record import digest
from llm_triage.core.scores import names_an_id
from llm_triage.core.values import as_text, plain, structure
from llm_triage.formats.layouts.conversation import prompt_fields
from llm_triage.formats.layouts.layout import Item, Layout, Surroundings, grader_log, json_beside, verdict
from llm_triage.formats.lookup import dig, given, mapping_at, without
from llm_triage.formats.rows import Columns, note

_PLACEHOLDERS = ("0", "-1", "None")
_STAMP = r"(\d{4}-\d\d-\d\dT[\d.-]+)"
_SAMPLES = re.compile(rf"samples_(.+)_{_STAMP}\.jsonl(\.gz)?")
_RESULTS = re.compile(rf"results_{_STAMP}\.json")


def is_companion(path: Path) -> bool:
    return _RESULTS.fullmatch(path.name) is not None


def _run(around: Surroundings) -> Columns:
    name = _SAMPLES.fullmatch(around.path.name if around.path else around.name)
    results = json_beside(around.path, f"results_{name[2]}.json") if name else None
    model = dig(results, "model_name") or dig(results, "config", "model")
    if not model:
        note(around.notes, Message("log.no_results_file"))
    return given(task=name[1] if name else None, model_version=model)


def _unpack(row: Columns, around: Surroundings) -> Iterator[Item]:
    asked = dig(row, "arguments", "gen_args_0", "arg_0") or dig(row, "arguments", 0, 0)
    settings = dig(row, "arguments", "gen_args_0", "arg_1") or dig(row, "arguments", 0, 1)
    texts = dig(row, "resps", 0)
    if not (isinstance(settings, dict) and isinstance(texts, list) and all(isinstance(text, str) for text in texts)):
        note(around.notes, Message("log.likelihoods_left_out"))
        return
    # Each filter logs the same output again.
    first = around.remembered.setdefault(digest(plain([row["doc_id"], asked, texts])), row.get("filter"))
    if first != row.get("filter"):
        note(around.notes, Message("log.first_filter", filter=repr(first)))
        return
    names = row["metrics"] if isinstance(row.get("metrics"), list) else ["exact_match", "acc"]
    scores = {name: row[name] for name in map(str, names) if name in row}
    # Older logs do not list their metrics.
    unlisted = {k: v for k, v in without(row, "doc_id", "target", *scores).items() if isinstance(v, int | float)}
    shared = (
        around.once(_run)
        | _input(asked)
        | given(
            id=row["doc_id"],
            reference=None if _has_placeholder_target(row) else _reference(row),
            temperature=0 if settings.get("do_sample") is False else settings.get("temperature"),
            passed=verdict(scores.values()) if len(texts) == 1 else None,  # With repeats, the score is for their vote.
            metadata=given(doc=mapping_at(row, "doc"), filter=row.get("filter")) | scores | grader_log(unlisted),
        )
    )
    for text in texts:
        yield Item(shared | {"generation": text})


def _reference(row: Columns) -> Any:
    """A list of accepted answers is logged as Python prints it. Text that the document holds is one answer."""
    target = row.get("target")
    aliases = structure(target)
    are_aliases = isinstance(aliases, list) and all(isinstance(alias, str) for alias in aliases)
    return aliases if are_aliases and aliases and not _holds(mapping_at(row, "doc"), as_text(target)) else target


def _has_placeholder_target(row: Columns) -> bool:
    """A task that checks outputs with its own code must still name a target, and names a constant such as 0.

    A real answer of 0 comes from the document, or is scored by matching.
    """
    target = as_text(row.get("target"))
    return target in _PLACEHOLDERS and "exact_match" not in row and not _holds(mapping_at(row, "doc"), target)


def _holds(value: Any, text: str | None) -> bool:
    if isinstance(value, dict):
        return any(_holds(inner, text) for name, inner in value.items() if not names_an_id(name))
    return any(_holds(item, text) for item in value) if isinstance(value, list) else as_text(value) == text


def _input(asked: Any) -> Columns:
    """For chat APIs the prompt is logged as JSON text, sometimes inside a list."""
    messages = structure(asked[0] if isinstance(asked, list) and len(asked) == 1 else asked)
    return prompt_fields(messages) or {"prompt": as_text(asked)}


def _refuse_results(row: Columns, around: Surroundings) -> Iterator[Item]:
    raise InputError(Message("log.only_totals"))


LAYOUTS = (
    Layout("lm_eval_samples", ("resps",), lambda row: "doc_id" in row, _unpack),
    Layout("lm_eval_results", ("n-shot",), lambda row: "results" in row, _refuse_results),
)
