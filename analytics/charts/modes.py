"""Each mode's rate by version."""

from collections.abc import Sequence
from typing import NamedTuple

from llm_triage.analytics.charts import parts
from llm_triage.analytics.charts.parts import INK, Chart, layer, measured, nominal, number
from llm_triage.analytics.estimates import Estimate
from llm_triage.analytics.palette import CATEGORY_COLOURS
from llm_triage.analytics.wording import rate_text
from llm_triage.core.message import words
from llm_triage.core.taxonomy import Category


class ModeBar(NamedTuple):
    version: str
    rate: Estimate
    provisional: bool


def rates_chart(bars: Sequence[ModeBar], category: Category, largest: float) -> Chart:
    """One mode's rate in each version, with its interval. A provisional rate is faded."""
    marks = [
        {
            "version": bar.version,
            **bar.rate.to_dict(),
            "label": words("mode_rate.provisional_rate", rate=rate_text(bar.rate))
            if bar.provisional
            else rate_text(bar.rate),
            "provisional": bar.provisional,
        }
        for bar in bars
    ]
    axis = {"format": "~%", "tickCount": 3, "labelExpr": "datum.value > 1 ? '' : datum.label", "title": None}
    # Room is left on the right for the figures.
    x = measured("value", words("axis.share"), axis, scale={"domain": [0, largest * 2], "nice": False})
    faded = {"condition": {"test": "datum.provisional", "value": 0.45}, "value": 1}
    beside = {"color": INK, "aria": False, "align": "left", "dx": 8}
    return parts.chart(
        marks,
        [
            layer("bar", {"color": CATEGORY_COLOURS[category]}, x=x, opacity=faded),
            parts.intervals("x", color=INK),
            layer("text", beside, x=number("high"), text=nominal("label")),
        ],
        y=parts.rows("version", [bar.version for bar in bars], longest=parts.LONGEST_VERSION),
        tooltip={"version": words("axis.version"), "label": words("heading.mode_rate")},
        height={"step": 24},
    )
