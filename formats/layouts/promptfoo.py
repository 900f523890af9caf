"""promptfoo's results: one row for each test, prompt and provider."""

from collections.abc import Iterable, Iterator

from llm_triage.core.record import digest
from llm_triage.core.thinking import split_prefix
from llm_triage.core.values import as_text, plain, structure
from llm_triage.formats.layouts import call_errors, responses
from llm_triage.formats.layouts.conversation import prompt_fields
from llm_triage.formats.layouts.layout import Item, Layout, Regrouping, Surroundings, grader_log, unnamed
from llm_triage.formats.lookup import dig, given, mapping_at, objects_at, without
from llm_triage.formats.rows import BadRow, Columns, RawRow

_ASSERTION_FAILED, _CALL_FAILED = 1, 2  # Values of `failureReason`.
_TEMPERATURE = "provider_temperature"
_HAS_VARIANTS = "promptfoo_variants"
_LONGEST_LABEL = 40


def results_of(document: Columns) -> list[Columns]:
    """The rows of a whole output file, if it is one. Only its config knows the providers' temperatures."""
    results = objects_at(document, "results", "results") or objects_at(document, "results")
    if not (results and _matches(results[0])):
        return []
    temperatures = {
        as_text(provider.get("label") or provider.get("id")): dig(provider, "config", "temperature")
        for provider in objects_at(document, "config", "providers")
    }
    return [row | given(**{_TEMPERATURE: temperatures.get(_provider(row))}) for row in results]


def _matches(row: Columns) -> bool:
    return "success" in row and isinstance(row.get("prompt"), dict) and "provider" in row


def _provider(row: Columns) -> str | None:
    return as_text(dig(row, "provider", "label") or dig(row, "provider", "id") or row.get("provider"))


def _label(row: Columns) -> str:
    return as_text(dig(row, "prompt", "label") or dig(row, "prompt", "display")) or ""


def has_variants(runs: Iterable[tuple[str | None, str]]) -> bool:
    """Whether any provider ran more than one prompt, given each output's provider and prompt label."""
    distinct = set(runs)
    return len(distinct) > len({provider for provider, _ in distinct})


def variant_fields(provider: str | None, label: str, variables: Columns) -> Columns:
    """Each prompt is a version. Their inputs differ, so the test's variables pair them."""
    name = " ".join(label.split())
    if len(name) > _LONGEST_LABEL or name != label:
        name = f"{name[:_LONGEST_LABEL].rstrip()}… {digest(label, 2)}"  # Two templates often start alike.
    return {"model_version": f"{provider} / {name}" if provider else name, "prompt_id": digest(plain(variables))}


def _mark_variants(rows: Iterator[RawRow], around: Surroundings) -> Iterator[RawRow]:
    table = list(rows)
    results = [row for _, row in table if not isinstance(row, BadRow) and _matches(row)]
    if has_variants((_provider(row), _label(row)) for row in results):
        for row in results:
            row[_HAS_VARIANTS] = True
    return iter(table)


def _unpack(row: Columns, around: Surroundings) -> Iterator[Item]:
    asked = dig(row, "prompt", "raw")
    variables = mapping_at(row, "vars") or mapping_at(row, "testCase", "vars")
    output = dig(row, "response", "output")
    reason = row.get("failureReason")
    # `error` also holds the message of a failed assertion, which is the model's failure and not the call's.
    call_failed = reason == _CALL_FAILED or (reason != _ASSERTION_FAILED and row.get("error") and output is None)
    assertions = objects_at(row, "testCase", "assert")
    expected = {as_text(assertion.get("type")): assertion.get("value") for assertion in assertions}
    graded = bool(assertions or dig(row, "gradingResult", "componentResults")) or not row["success"]
    schema = expected.get("is-json")
    fields = prompt_fields(structure(asked)) or {"prompt": asked}
    fields |= _output(output) | given(
        id=row.get("testIdx"),
        model_version=_provider(row),
        temperature=row.get(_TEMPERATURE, dig(row, "provider", "config", "temperature")),
        context=variables.get("context"),
        reference=expected.get("equals"),
        expected_schema=schema if isinstance(schema, dict) else None,
        expected_format="json" if "is-json" in expected else None,
        passed=row["success"] if graded and not call_failed else None,
        finish_reason=dig(row, "response", "finishReason"),
        api_refusal=dig(row, "response", "isRefusal"),
        error=(row.get("error") or dig(row, "response", "error") or call_errors.CALL_FAILED) if call_failed else None,
    )
    if row.get(_HAS_VARIANTS):
        fields |= variant_fields(_provider(row), _label(row), mapping_at(row, "testCase", "vars") or variables)
    details = given(
        prompt_label=dig(row, "prompt", "label"),
        description=dig(row, "testCase", "description"),
        score=row.get("score") if graded and not call_failed else None,
        grader_reason=dig(row, "gradingResult", "reason") if graded else None,
    )
    named = {} if call_failed else mapping_at(row, "namedScores")
    details |= grader_log({f"score_{name}": value for name, value in named.items()})
    yield Item(fields | {"metadata": mapping_at(row, "testCase", "metadata") | without(variables, "context") | details})


def _output(output: object) -> Columns:
    """For a tool call, promptfoo puts the API's list of calls where the text would be."""
    if isinstance(dig(output, 0, "function"), dict):
        return responses.message_fields({"tool_calls": output})
    thinking, answer = split_prefix(output) if isinstance(output, str) else (None, output)
    return {"generation": answer} | unnamed(thinking=thinking)


LAYOUT = Layout("promptfoo_results", ("success",), _matches, _unpack)
REGROUPING = Regrouping(_matches, _mark_variants)
