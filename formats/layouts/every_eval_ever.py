"""Every Eval Ever's instance-level results."""

from collections.abc import Iterator

from llm_triage.core.chat import as_turns
from llm_triage.formats.layouts import responses
from llm_triage.formats.layouts.conversation import input_fields
from llm_triage.formats.layouts.layout import Item, Layout, Surroundings
from llm_triage.formats.lookup import dig, given, listed, mapping_at, without
from llm_triage.formats.rows import Columns

_TURNS = ("messages", "interactions")  # The second is its name in earlier versions of the schema.


def _matches(row: Columns) -> bool:
    return "raw" in mapping_at(row, "input") and ("raw" in mapping_at(row, "output") or "interaction_type" in row)


def _unpack(row: Columns, around: Surroundings) -> Iterator[Item]:
    if "." in around.options.mapping.get("generation", ""):
        yield Item(row)  # The user has given the paths.
        return
    references = listed(dig(row, "input", "reference"))
    outputs = [{"generation": text} for text in listed(dig(row, "output", "raw"))]
    turns = next((listed(row[key]) for key in _TURNS if row.get(key)), [])
    replies = [index for index, turn in enumerate(turns) if dig(turn, "role") == "assistant"]
    if replies and not outputs:
        outputs = [input_fields(as_turns(turns[: replies[-1]])) | responses.message_fields(turns[replies[-1]])]
    shared = without(row, "input", "output", *_TURNS) | given(
        prompt=dig(row, "input", "raw"),
        reference=references[0] if len(references) == 1 else references,
        task=row.get("evaluation_name"),
        # One verdict on several samples does not say which of them is right.
        passed=dig(row, "evaluation", "is_correct") if len(outputs) < 2 else None,
        input_details=given(**without(mapping_at(row, "input"), "raw", "reference")),
        output_details=given(**without(mapping_at(row, "output"), "raw")),
    )
    for number, output in enumerate(outputs or [{"generation": ""}]):
        yield Item(shared | output | ({"sample": number} if len(outputs) > 1 else {}))


LAYOUT = Layout("every_eval_ever", ("evaluation_id", "evaluation_name", "interaction_type"), _matches, _unpack)
