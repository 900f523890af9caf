"""Failure rate against temperature."""

from llm_triage.analytics.analysis.temperature import TemperatureCurves
from llm_triage.analytics.charts import parts
from llm_triage.analytics.charts.parts import INK, Chart, layer, measured
from llm_triage.analytics.palette import CAUSE_COLOURS
from llm_triage.analytics.wording import rate_text
from llm_triage.core.message import words
from llm_triage.core.taxonomy import Cause

_MOST_TICKS = 6


def temperature_chart(curves: TemperatureCurves, version: str) -> Chart:
    """One version's curve, on axes that every version shares."""
    every = [point for points in curves.points.values() for point in points]
    ticks = sorted({point.temperature for point in every})
    marks = (
        {"temperature": each.temperature, "rate": rate_text(each.rate), "prompts": each.prompts, **each.rate.to_dict()}
        for each in curves.points[version]
    )
    titles = {
        "temperature": words("axis.temperature"),
        "rate": words("axis.failure_rate"),
        "prompts": words("axis.prompts"),
    }
    axis = {"format": ".2~f", "grid": False, **({"values": ticks} if len(ticks) <= _MOST_TICKS else {})}
    across = {"domain": [ticks[0], ticks[-1]], "nice": False, "padding": 16}
    up = {"domain": [0, max(point.rate.high for point in every)], "nice": True}
    colour = CAUSE_COLOURS[Cause.TEMPERATURE]
    line = layer(
        "line",
        {"color": colour, "point": {"color": colour, "size": 70, "opacity": 1}},
        y=measured("value", titles["rate"], parts.percent_axis(), scale=up),
    )
    x = measured("temperature", titles["temperature"], axis, scale=across)
    return parts.chart(marks, [parts.intervals("y", color=INK, strokeWidth=1.5), line], x=x, tooltip=titles, height=220)
