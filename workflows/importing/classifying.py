"""Pre-labels without a database."""

import tempfile
import warnings
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import msgspec

from llm_triage.classifier import classify
from llm_triage.core.errors import InputError
from llm_triage.core.message import Message
from llm_triage.formats.frames import holds_spans, records_from_frame
from llm_triage.formats.reading import BadRow
from llm_triage.workflows.importing.sources import GoodRows, ReadOptions, Source, is_doubt

if TYPE_CHECKING:
    import pandas as pd

FRAME_COLUMNS = (
    "category",
    "subtype",
    "outcome",
    "refusal",
    "confidence",
    "reason",
    "intervention",
    "checked",
    "findings",
    "notes",
)


def classify_file(source: Source, skip_bad_rows: bool, tell: Callable[[Message], None]) -> Iterator[dict[str, Any]]:
    """Yields nothing until the whole file has been read, so that a bad row leaves no half result."""
    with source.open() as reading, tempfile.SpooledTemporaryFile(32_000_000) as held:
        rows = GoodRows(reading, source.name, skip_bad_rows)
        for row in rows:
            held.write(msgspec.json.encode({"id": row.record.id, **classify(row.record).to_dict()}) + b"\n")
        for line in rows.report():
            tell(line)
        held.seek(0)
        yield from map(msgspec.json.decode, held)


def classify_frame(
    frame: "pd.DataFrame", mapping: dict[str, str] | None = None, fixed: dict[str, Any] | None = None
) -> "pd.DataFrame":
    """A copy of `frame` with each row's pre-label beside it. A column whose name is taken gets `triage_` before it.

    Spans that cannot be labelled row by row are read as traces, and the copy has the first span of each.
    """
    options = ReadOptions(mapping=mapping or {}, fixed=fixed or {})
    try:
        labels, notes = _labels_by_position(frame, options, by_row=True)
    except InputError:
        if not holds_spans(frame):
            raise
        labels, notes = _labels_by_position(frame, options, by_row=False)
    for doubt in filter(is_doubt, notes):
        warnings.warn(doubt, stacklevel=2)
    labelled = frame.iloc[list(labels)].copy()
    for column in FRAME_COLUMNS:
        name = column
        while name in labelled.columns:
            name = f"triage_{name}"
        labelled[name] = [label[column] for label in labels.values()]
    return labelled


def _labels_by_position(
    frame: "pd.DataFrame", options: ReadOptions, *, by_row: bool
) -> tuple[dict[int, dict[str, Any]], list[Message]]:
    labels: dict[int, dict[str, Any]] = {}
    notes: list[Message] = []
    for row in records_from_frame(frame, options, notes, by_row=by_row):
        if isinstance(row, BadRow):
            raise InputError(row.fault)
        if row.at is None or row.at.within or row.at.number - 1 in labels:
            raise InputError(Message("import.one_output_a_row"))
        labels[row.at.number - 1] = classify(row.record).to_dict()
    if by_row and len(labels) != len(frame):
        raise InputError(Message("import.one_output_a_row"))
    return labels, notes
