"""promptfoo's CSV: a row for each test, and a column of outputs for each prompt and provider.

Older releases write the verdict, the scores and the reason into the output's cell. Newer ones give each a column.
"""

import re
from collections.abc import Iterator
from functools import partial
from itertools import takewhile
from typing import Any

from msgspec.structs import replace

from llm_triage.core.chat import as_turns, is_conversation
from llm_triage.core.scores import as_score
from llm_triage.core.values import as_text, structure
from llm_triage.formats.layouts import call_errors, promptfoo
from llm_triage.formats.layouts.conversation import input_fields
from llm_triage.formats.layouts.layout import Item, Layout, Regrouping, Surroundings, grader_log
from llm_triage.formats.lookup import given, object_in, without
from llm_triage.formats.names import field_of, names_output
from llm_triage.formats.rows import BadRow, Columns, RawRow

_OUTPUTS = "promptfoo_outputs"  # For each column of outputs, its details' columns by their plain names.
_HEADING = re.compile(r"\[(?P<provider>.+?)\] (?P<label>.*)", re.DOTALL)
_DETAIL = re.compile(r"(Status|Score|Named Scores|Metric: .+?|Grader Reason|Comment|Latency \(ms\))(?: \(\d+\)|\.\d+)?")
_VERDICT = re.compile(r"\[(PASS|FAIL|ERROR)\](?: \((-?\d+\.\d\d|undefined|NaN)(?:, (.*))?\)(?=\r?\n|\Z))?\s*")
_REASON = re.compile(r"(?:\A|\n\r?\n) *(?:Pass|Fail) Reason: ?")
_FILE_NAME = re.compile(r"\A\S+\.(?:txt|md|j2|json|ya?ml): ")
_VARIABLE = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_NOT_GRADED = "No assertions"
_RED_TEAM = ("Messages", "RedteamHistory", "RedteamTreeHistory", "pluginId", "strategyId", "sessionId", "sessionIds")


def _output_columns(row: Columns) -> dict[str, dict[str, str]]:
    if "Named Scores" not in row and not any(str(text).startswith("[") for text in (*row, *row.values())):
        return {}
    names, found = list(row), {}
    for index, name in enumerate(names):
        if _DETAIL.fullmatch(name):
            continue
        following = takewhile(bool, (_DETAIL.fullmatch(names[at]) for at in range(index + 1, len(names))))
        details = {match[1]: match[0] for match in following if match}
        verdict = _VERDICT.match(row[name]) if isinstance(row[name], str) else None
        if _HEADING.fullmatch(name):
            is_output = bool(verdict) or "Grader Reason" in details or {"Status", "Score"} <= details.keys()
        else:  # Without a provider in the heading, it takes more to tell this from anyone's table.
            is_output = "Named Scores" in details or bool(verdict and verdict[2] and not names_output(names))
        if is_output:
            found[name] = details
    return found


def _mark_outputs(rows: Iterator[RawRow], around: Surroundings) -> Iterator[RawRow]:
    table = list(rows)
    outputs: dict[str, dict[str, str]] = {}
    for _, row in table:
        if not isinstance(row, BadRow):
            outputs = {name: {} for name in row if _HEADING.fullmatch(name)} | outputs | _output_columns(row)
    if around.options.mapping.get("generation") in outputs:  # The user asked for one column as it stands.
        return iter(table)
    return ((place, row if isinstance(row, BadRow) else row | {_OUTPUTS: outputs}) for place, row in table)


def _unpack(row: Columns, around: Surroundings) -> Iterator[Item]:
    outputs = row[_OUTPUTS]
    rest = without(row, _OUTPUTS, *outputs, *(name for details in outputs.values() for name in details.values()))
    variables = without(rest, "Description", *_RED_TEAM)
    headings = {name: _provider_and_label(name) for name in outputs}
    has_variants = promptfoo.has_variants(headings.values())
    for name, (provider, label) in headings.items():
        details = {detail: row.get(column) for detail, column in outputs[name].items()}
        if row.get(name) is None and not details.get("Status"):
            continue  # This test was not run with this prompt.
        fields = _input(label, variables) | given(model_version=provider, context=variables.get("context"))
        if has_variants:
            fields |= promptfoo.variant_fields(provider, label, variables)
        result, metadata = _result(as_text(row.get(name)) or "", details)
        yield Item(
            fields | result | {"metadata": given(**without(rest, "context")) | {"prompt_label": label} | metadata}
        )


def _provider_and_label(heading: str) -> tuple[str | None, str]:
    match = _HEADING.fullmatch(heading)
    return (match["provider"], match["label"]) if match else (None, heading)


def _result(text: str, details: Columns) -> tuple[Columns, Columns]:
    """The output's fields, and its metadata."""
    status, score, reason = details.get("Status"), details.get("Score"), as_text(details.get("Grader Reason"))
    named = object_in(details.get("Named Scores"))
    named |= {name.removeprefix("Metric: "): cell for name, cell in details.items() if name.startswith("Metric: ")}
    if not status and (verdict := _VERDICT.match(text)):
        status, score, text = verdict[1], verdict[2], text[verdict.end() :]
        named = {name: value for name, _, value in (each.rpartition(": ") for each in (verdict[3] or "").split(", "))}
        if score and (marks := list(_REASON.finditer(text))):
            text, reason = text[: marks[-1].start()].rstrip(), text[marks[-1].end() :]
    metadata = given(comment=details.get("Comment"), latency_ms=as_score(details.get("Latency (ms)")))
    above, rule, below = text.partition("\n---\n")
    if rule and status != "PASS" and not details.get("Status"):  # Older releases put the fault above the output.
        if above == below:  # A failed call has its error in both places.
            status, text = "ERROR", above
        elif above == reason or not (reason or score):
            reason, text = above, below
    if status == "ERROR":
        return call_errors.failure(text or reason), metadata
    if status not in ("PASS", "FAIL") or reason == _NOT_GRADED:
        return {"generation": text}, metadata
    metadata |= given(score=as_score(score), grader_reason=reason)
    metadata |= grader_log({f"score_{name}": as_score(value) for name, value in named.items() if name})
    return {"generation": text, "passed": status == "PASS"}, metadata


def _input(label: str, variables: Columns) -> Columns:
    """The file has no prompts. A label is usually the template; where it is not, the variables stand in."""
    template = _FILE_NAME.sub("", label)
    names = _VARIABLE.findall(template)
    if names and set(names) <= variables.keys() and len(names) == template.count("{{") and "{%" not in template:
        fill = partial(_VARIABLE.sub, lambda match: as_text(variables[match[1]]) or "")
        if is_conversation(messages := structure(template)):
            return input_fields([replace(turn, content=fill(turn.content)) for turn in as_turns(messages)])
        return {"prompt": fill(template)}
    asked: dict[str, Any] = given(**without(variables, "context"))
    texts = [text for name, text in asked.items() if field_of(name) == "prompt" or len(asked) == 1]
    return {"prompt": texts[0] if texts else "\n".join(f"{name}: {text}" for name, text in asked.items()) or label}


LAYOUT = Layout("promptfoo_table", (_OUTPUTS,), lambda row: isinstance(row[_OUTPUTS], dict), _unpack)
REGROUPING = Regrouping(lambda row: bool(_output_columns(row)), _mark_outputs)
