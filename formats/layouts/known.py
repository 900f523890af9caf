"""Every layout, in the order they are tried."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path

from llm_triage.formats.layouts import (
    api_calls,
    batch,
    bedrock,
    chat_messages,
    every_eval_ever,
    helm,
    inspect_ai,
    label_studio,
    label_studio_flat,
    langfuse,
    lm_eval,
    mt_bench,
    ollama,
    opencompass,
    own_export,
    promptfoo,
    promptfoo_table,
    tau_bench,
    vertex,
)
from llm_triage.formats.layouts.layout import Layout, Surroundings
from llm_triage.formats.lookup import ABSENT, follow
from llm_triage.formats.names import names_output
from llm_triage.formats.rows import BadRow, Columns, RawRow
from llm_triage.formats.spool import Spool
from llm_triage.formats.traces import gathering

LAYOUTS = (
    *gathering.LAYOUTS,
    own_export.LAYOUT,
    inspect_ai.LAYOUT,
    *lm_eval.LAYOUTS,
    promptfoo.LAYOUT,
    promptfoo_table.LAYOUT,
    helm.LAYOUT,
    opencompass.LAYOUT,
    *mt_bench.LAYOUTS,
    every_eval_ever.LAYOUT,
    label_studio.LAYOUT,
    *langfuse.LAYOUTS,
    bedrock.LAYOUT,
    *vertex.LAYOUTS,
    *batch.LAYOUTS,
    ollama.LAYOUT,
    *api_calls.LAYOUTS,
    chat_messages.LAYOUT,
    chat_messages.GEMINI_LAYOUT,
    tau_bench.LAYOUT,
)
REGROUPINGS = tuple(
    module.REGROUPING
    for module in (promptfoo, promptfoo_table, label_studio, label_studio_flat, bedrock, vertex, ollama, gathering)
)
_FIRST_ROWS = 200


def regrouped(rows: Iterator[RawRow], around: Surroundings) -> Iterator[RawRow]:
    head = Spool(islice(rows, _FIRST_ROWS))
    matching = {each for _, row in head if not isinstance(row, BadRow) for each in REGROUPINGS if each.matches(row)}
    regrouping = next((each for each in REGROUPINGS if each in matching), None)
    return regrouping.apply(chain(head, rows), around) if regrouping else chain(head, rows)


def results_in(document: Columns) -> list[Columns]:
    """The rows of a JSON object that is a whole run of some tool; else none."""
    return promptfoo.results_of(document) or helm.results_of(document) or opencompass.results_of(document)


def is_companion(path: Path) -> bool:
    """Whether a file of a tool's folder holds no outputs, and only describes the files that do."""
    return any(module.is_companion(path) for module in (lm_eval, helm, mt_bench, bedrock))


@lru_cache(maxsize=1024)
def candidates(columns: tuple[str, ...]) -> tuple[Layout, ...]:
    return tuple(layout for layout in LAYOUTS if any(key in columns for key in layout.keys))


def recognise(row: Columns) -> Layout | None:
    return next((layout for layout in candidates(tuple(row)) if layout.matches(row)), None) or gathering.layout_of(row)


def looks_like_record(row: Columns, output: str) -> bool:
    """`output` is the mapped output column, or "" if it is to be guessed."""
    return (follow(row, output) is not ABSENT if output else names_output(row)) or recognise(row) is not None
