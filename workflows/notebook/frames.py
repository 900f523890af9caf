"""DataFrames on their way in, and records and their causes as DataFrames."""

from tempfile import TemporaryFile
from typing import Any

import msgspec
import pandas as pd

from llm_triage.core.filters import Filter
from llm_triage.formats.export_table import (
    BOOLEAN_COLUMNS,
    NUMBER_COLUMNS,
    WHOLE_NUMBER_COLUMNS,
    ExportTable,
    is_export,
)
from llm_triage.workflows.analysis import attributing
from llm_triage.workflows.exporting.exports import export
from llm_triage.workflows.project import Project
from llm_triage.workflows.project.catalogue import catalogue

ATTRIBUTION_COLUMNS = (
    *("id", "key", "model_version", "category", "cause", "basis"),
    *("evidence", "next_step", "stage", "within_noise"),
)
# Stated, so that a column has the same type when it is empty or has gaps.
_TYPES = (
    dict.fromkeys(BOOLEAN_COLUMNS, "boolean")
    | dict.fromkeys(NUMBER_COLUMNS, "float64")
    | dict.fromkeys(WHOLE_NUMBER_COLUMNS, "Int64")
)


def with_whole_numbers(frame: pd.DataFrame) -> pd.DataFrame:
    """One gap makes pandas turn a column's 100 into 100.0, which would be another version, or another record."""
    if is_export(frame.columns):
        return frame
    restored = frame.copy(deep=False)
    for place, (_, column) in enumerate(frame.items()):
        if pd.api.types.is_float_dtype(column) and column.hasnans:
            numbers = column.dropna()
            if (numbers.abs() < 2**53).all() and (numbers == numbers.round()).all():
                restored.isetitem(place, column.astype("Int64").array)
    return restored


def records(project: Project, chosen: Filter) -> pd.DataFrame:
    """The values of a JSONL export. Each metadata key is also a column, as in an exported table."""
    with TemporaryFile() as file:
        export(project, chosen, "jsonl", file)
        file.seek(0)
        rows = list(map(msgspec.json.decode, file))
    own = ExportTable(()).columns
    frame = pd.DataFrame(rows, columns=own, dtype=None if rows else object).astype(_TYPES)
    keys = sorted({key for row in rows for key in row["metadata"]} if rows else catalogue(project).metadata)
    metadata = {f"metadata.{key}" if key in own else key: [row["metadata"].get(key) for row in rows] for key in keys}
    return frame.join(pd.DataFrame({name: _column(values) for name, values in metadata.items()}))


def _column(values: list[object]) -> "pd.Series[Any]":
    """Whole numbers with gaps would become floats, which cannot hold a long id."""
    as_they_are = set(map(type, values)) == {int, type(None)}
    return pd.Series(values, dtype=object if as_they_are else None)


def attributions(project: Project, chosen: Filter) -> pd.DataFrame:
    rows = msgspec.to_builtins([each.to_dict() for each in attributing.attributions(project, chosen)])
    return pd.DataFrame(rows, columns=list(ATTRIBUTION_COLUMNS)).astype({"within_noise": bool})
