"""Each mode's rate by version."""

from collections.abc import Sequence
from typing import NamedTuple

from llm_triage.analytics.charts import parts
from llm_triage.analytics.charts.parts import Chart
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
            "edge": bar.rate.high,
            "provisional": bar.provisional,
        }
        for bar in bars
    ]
    faded = {"condition": {"test": "datum.provisional", "value": 0.45}, "value": 1}
    return parts.chart(
        marks,
        parts.rate_bars("value", largest * 2, CATEGORY_COLOURS[category], opacity=faded),
        y=parts.rows("version", [bar.version for bar in bars], longest=parts.LONGEST_VERSION),
        tooltip={"version": words("axis.version"), "label": words("heading.mode_rate")},
        height={"step": 24},
    )
