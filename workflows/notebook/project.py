"""`llm_triage.open_project`: the commands' workflows, with DataFrames in and out."""

import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self, Unpack

import pandas as pd

from llm_triage.analytics.analysis.matching import By
from llm_triage.core.errors import InputError
from llm_triage.core.message import Message
from llm_triage.core.values import as_text
from llm_triage.formats.frames import FrameReading
from llm_triage.workflows.analysis.compare_result import compare_result
from llm_triage.workflows.analysis.score_choice import chosen_scores
from llm_triage.workflows.analysis.stats_result import stats_result
from llm_triage.workflows.importing.sources import ReadOptions, Source, Unit, sorted_details
from llm_triage.workflows.importing.storing import import_files
from llm_triage.workflows.notebook import frames
from llm_triage.workflows.notebook.display import ShownComparison, ShownStats
from llm_triage.workflows.notebook.filters import FilterArguments, as_dict, filter_of, require_choice, texts
from llm_triage.workflows.notebook.wording import naming_arguments, said
from llm_triage.workflows.project import access

_FRAME_DATASET = "python"  # One name for all frames, so that a row is stored once however often it is added.
# Details that a command prints among others. Here nothing is printed, so they would go unseen.
_DETAILS_TO_WARN_OF = ("column.fixed_as_metadata", "import.skipped_row", "import.skipped_more")


@dataclass(frozen=True)
class AddedRecords:
    """How many rows `add` stored, found already stored, and left out."""

    dataset: str
    added: int
    already_there: int
    skipped: int


class TriageProject:
    """A database of records, which the dashboard and the commands may use at the same time."""

    def __init__(self, db: str | os.PathLike[str] | None = None) -> None:
        with naming_arguments():
            self._project = access.open_project(None if db is None else os.fspath(db))

    def add(
        self,
        frame_or_path: pd.DataFrame | str | os.PathLike[str],
        dataset: str | None = None,
        mapping: Mapping[str, str] | None = None,
        fixed: Mapping[str, Any] | None = None,
        *,
        encoding: str | None = None,
        labels: Mapping[str, str] | None = None,
        requests: str | os.PathLike[str] | None = None,
        samples: bool = False,
        skip_bad_rows: bool = False,
        skip_uneven_rows: bool = False,
        unit: Literal["trace", "call"] | None = None,
    ) -> AddedRecords:
        """Stores and pre-labels a DataFrame, a file or a folder, as `import` does. Adding it again adds nothing."""
        if unit is not None:
            require_choice("unit", unit, list(Unit))
        options = ReadOptions(
            mapping=_as_texts("mapping", mapping),
            fixed={str(name): value for name, value in as_dict("fixed", fixed).items()},
            requests=None if requests is None else _existing(requests),
            label_map=_as_texts("labels", labels),
            encoding=encoding,
            samples=samples,
            skip_uneven_rows=skip_uneven_rows,
            unit=Unit(unit) if unit else None,
        )
        source = _source(frame_or_path, None if dataset is None else str(dataset), options)
        with naming_arguments():
            (result,) = import_files(self._project, [source], skip_bad_rows=skip_bad_rows)
        details, doubts = sorted_details(result.details)
        for warning in (*(each for each in details if each.id in _DETAILS_TO_WARN_OF), *doubts, *result.warnings):
            warnings.warn(said(warning), stacklevel=2)
        return AddedRecords(result.dataset, result.added, result.already_there, result.skipped)

    def records(self, **filters: Unpack[FilterArguments]) -> pd.DataFrame:
        """A row for each record, with its current label, as `export` gives it."""
        return frames.records(self._project, filter_of(self._project, filters))

    def attribute(self, **filters: Unpack[FilterArguments]) -> pd.DataFrame:
        """A row for each failure, with its cause, as `attribute --json` gives it."""
        return frames.attributions(self._project, filter_of(self._project, filters))

    def stats(self, **filters: Unpack[FilterArguments]) -> ShownStats:
        """Each version's failure rates."""
        chosen = filter_of(self._project, filters)
        if chosen.selects_by_label:
            warnings.warn(said(Message("stats.among_chosen_labels")), stacklevel=2)
        return ShownStats(self._project, stats_result(self._project, chosen))

    def compare(
        self,
        a: str | float,
        b: str | float,
        *,
        by: Literal["version", "temperature"] = "version",
        score: str | Iterable[str] | None = None,
        lower_is_better: bool = False,
        lower_score: str | Iterable[str] | None = None,
        **filters: Unpack[FilterArguments],
    ) -> ShownComparison:
        """Tests whether `b` fails less, or scores better, than `a` on the prompts that both have."""
        require_choice("by", by, [each.name.lower() for each in By])
        if lower_is_better not in (True, False):  # A list of columns would be true, and reverse every score.
            raise InputError(Message("python.one_direction"))
        chosen = filter_of(self._project, filters)
        with naming_arguments():
            scores = chosen_scores(texts("score", score), lower_is_better, texts("lower_score", lower_score))
            result = compare_result(self._project, a, b, By[by.upper()], chosen, scores)
        return ShownComparison(self._project, result)

    def close(self) -> None:
        """Closes the connections to the database."""
        self._project.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._project.database.name!r})"


def open_project(db: str | os.PathLike[str] | None = None) -> TriageProject:
    """Opens a SQLite file, which is made if it is missing, or a PostgreSQL URL. The default is that of the commands.

    >>> with open_project("triage.db") as project:  # doctest: +SKIP
    ...     project.add("outputs.jsonl", fixed={"model_version": "v2"})
    ...     print(project.compare("v1", "v2"))
    """
    return TriageProject(db)


def _as_texts(name: str, given: object) -> dict[str, str]:
    """A frame's columns and a file's labels may be numbers."""
    return {str(key): as_text(value) or "" for key, value in as_dict(name, given).items()}


def _source(given: object, dataset: str | None, options: ReadOptions) -> Source:
    if isinstance(given, pd.DataFrame):
        frame = frames.with_whole_numbers(given)

        class _FrameSource(Source):
            def open(self) -> FrameReading:
                return FrameReading(frame, self.options, self.name)

        return _FrameSource(Path(), "DataFrame", _FRAME_DATASET if dataset is None else dataset, options)
    if not isinstance(given, str | os.PathLike):
        raise InputError(Message("python.not_a_frame_or_path", type=type(given).__name__))
    path = _existing(given)
    return Source(path, path.absolute().name, dataset, options)


def _existing(given: str | os.PathLike[str]) -> Path:
    path = Path(given).expanduser()
    if given == "" or not path.exists():  # Path("") is the current folder.
        raise InputError(Message("option.no_such_file", path=given))
    return path
