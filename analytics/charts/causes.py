"""Failures by cause and by training stage. Each chart has one point selection, so that a click can open records."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from llm_triage.analytics.charts import parts
from llm_triage.analytics.charts.parts import Chart, layer, measured, nominal, number
from llm_triage.analytics.palette import cause_scale
from llm_triage.core.glossary import display_name
from llm_triage.core.measures import CauseKey
from llm_triage.core.message import Message, words
from llm_triage.core.taxonomy import FAILURES, Basis, Cause

_MOST_STAGES = 8

Counts = Mapping[CauseKey, int]
Group = tuple[str, str, Counts]  # What a click on the row returns, the row's name, and its failures.


class CausesOfVersion(Protocol):
    @property
    def model_version(self) -> str: ...
    @property
    def causes(self) -> Counts: ...
    @property
    def chain(self) -> Sequence[str]: ...


def by_version(versions: Sequence[CausesOfVersion], basis: Basis) -> Chart:
    return _of_one_basis("version", [(each.model_version, each.model_version, each.causes) for each in versions], basis)


def by_category(version: CausesOfVersion, basis: Basis) -> Chart:
    groups = [(each.value, display_name(each), _having(version.causes, category=each)) for each in FAILURES]
    return _of_one_basis("category", [group for group in groups if group[2]], basis)


def by_stage(version: CausesOfVersion) -> Chart:
    """A row for each stage, from the root to the version itself, and one for failures that have no stage.

    A long chain shows only the stages where a failure begins.
    """
    groups = [(stage, stage, _having(version.causes, stage=stage)) for stage in reversed(version.chain)]
    if len(groups) > _MOST_STAGES:
        groups = [group for group in groups if group[2]]
    if rest := _having(version.causes, stage=""):
        groups.append(("", words("chart.no_stage"), rest))
    return _bars("stage", groups, max(sum(counts.values()) for *_, counts in groups))


def _having(counts: Counts, **fields: str) -> Counts:
    return {key: n for key, n in counts.items() if all(getattr(key, name) == fields[name] for name in fields)}


def _of_one_basis(field: str, groups: Sequence[Group], basis: Basis) -> Chart:
    """Every basis has the same axis."""
    largest = max(sum(_having(counts, basis=each).values()) for *_, counts in groups for each in Basis)
    return _bars(field, [(value, row, _having(counts, basis=basis)) for value, row, counts in groups], largest)


def _bars(field: str, groups: Sequence[Group], largest: int) -> Chart:
    marks = [{field: value, **mark} for value, row, counts in groups for mark in _marks(row, counts)]
    scale = cause_scale(mark["cause"] for mark in marks)
    bars = layer(
        "bar",
        pick=(field, "cause", "basis", "noise"),
        x=measured("count", words("axis.failed_records"), parts.count_axis(), scale={"domain": [0, largest]}),
        color=parts.colour_by("cause", scale, lambda cause: display_name(Cause(cause)), parts.legend(columns=2)),
        fillOpacity=nominal("noise", scale={"domain": ["no", "yes"], "range": [1, 0.3]}, legend=None),
        order=number("order"),
    )
    titles = {"version": words("axis.version"), "category": words("axis.category"), "stage": words("axis.stage")}
    return parts.chart(
        marks,
        [bars],
        y=parts.rows("row", [row for _, row, _ in groups], longest=parts.LONGEST_VERSION),
        tooltip={"row": titles[field], "name": words("axis.cause"), "count": words("axis.records")},
        height={"step": 24},
    )


def _marks(row: str, counts: Counts) -> list[dict[str, Any]]:
    merged: Counter[tuple[Cause, Basis, bool]] = Counter()
    for key, count in counts.items():
        merged[key.cause, key.basis, key.within_noise] += count
    return [
        {
            "row": row,
            "cause": cause.value,
            "basis": basis.value,
            "noise": "yes" if noise else "no",
            "name": Message("chart.cause_within_noise", cause=cause) if noise else display_name(cause),
            "count": count,
            "order": 2 * list(Cause).index(cause) + noise,
            "description": Message(
                "chart.cause_bar_within_noise" if noise else "chart.cause_bar",
                row=row,
                cause=cause,
                basis=basis,
                records=count,
            ),
        }
        for (cause, basis, noise), count in merged.items()
    ]
