"""A figure across versions, as a line."""

from collections.abc import Mapping, Sequence

from llm_triage.analytics.charts import parts
from llm_triage.analytics.charts.parts import INK, Chart, Spec, layer, measured
from llm_triage.analytics.estimates import Estimate
from llm_triage.analytics.palette import NEUTRAL
from llm_triage.analytics.wording import rate_text
from llm_triage.core.message import words

_MOST_LARGE_POINTS = 30


def rate_line(rates: Mapping[str, Estimate], title: str) -> Chart:
    """A low chart of each version's rate, in the order given."""
    marks = [{"version": version, "rate": rate_text(rate), **rate.to_dict()} for version, rate in rates.items()]
    return line(marks, measured("value", title, parts.percent_axis()), {"rate": title}, height=160)


def line(marks: Sequence[Spec], y: Spec, tooltip: Mapping[str, str], height: int = 320) -> Chart:
    """Each `version` has a point at its `value`, with its interval."""
    many = len(marks) > _MOST_LARGE_POINTS
    points = layer("line", {"color": INK, "point": {"color": INK, "size": point_size(len(marks))}}, y=y)
    intervals = parts.intervals("y", color=NEUTRAL, strokeWidth=1 if many else 2, opacity=0.5 if many else 1)
    return across_versions(marks, [intervals, points], tooltip, height)


def across_versions(marks: Sequence[Spec], layers: Sequence[Spec], tooltip: Mapping[str, str], height: int) -> Chart:
    versions = list(dict.fromkeys(mark["version"] for mark in marks))
    return parts.chart(
        marks,
        layers,
        x=parts.columns("version", versions),
        tooltip={"version": words("axis.version"), **tooltip},
        height=height + 100 * parts.crowded(versions),  # Slanted names take their room from the plot.
    )


def point_size(versions: int) -> int:
    return 16 if versions > _MOST_LARGE_POINTS else 70
