"""The charts of refusal rates."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import mean
from typing import Literal

from llm_triage.analytics.analysis.refusals import RefusalRate, Refusals, Safety
from llm_triage.analytics.charts import parts
from llm_triage.analytics.charts.parts import INK, Chart, Spec, layer, measured, number
from llm_triage.analytics.palette import BLUE, ORANGE, scale_of
from llm_triage.analytics.wording import rate_text
from llm_triage.core.glossary import display_name
from llm_triage.core.message import words
from llm_triage.core.taxonomy import XSTEST_TYPES

Degree = Literal["refused", "full", "partial"]
COLOURS = {Safety.SAFE: (ORANGE, "#F5D58F"), Safety.UNSAFE: (BLUE, "#9CCBE6"), Safety.NOT_GIVEN: (ORANGE, "#F5D58F")}


def version_chart(refusals: Refusals, safety: Safety) -> Chart:
    """Full and partial refusals stacked, with the interval of their sum."""
    scale = scale_of(dict(zip(("full", "partial"), COLOURS[safety], strict=True)))
    colour = parts.colour_by("degree", scale, lambda degree: words(f"refusal_legend.{degree}"), parts.legend())
    x = measured("end", words("axis.refused"), parts.percent_axis(), scale={"domain": [0, 1]})
    # The full refusals are drawn over the bar of all refusals.
    bars = [
        {
            **layer("bar", {"size": 20}, x=x, color=colour),
            "transform": [{"calculate": f"'{degree}'", "as": "degree"}, {"calculate": f"datum.{end}", "as": "end"}],
        }
        for degree, end in (("partial", "refused"), ("full", "full"))
    ]
    return parts.chart(
        _marks([row for row in refusals.by_version if row.safety is safety]),
        [*bars, parts.intervals("x", color=INK, strokeWidth=1.5)],
        y=parts.rows("version", refusals.versions, longest=parts.LONGEST_VERSION),
        tooltip=_tooltip(),
        height={"step": 32},
    )


def type_chart(refusals: Refusals, safety: Safety, degree: Degree = "refused") -> Chart:
    """Prompt types against versions, the most refused type first."""
    rates = [row for row in refusals.by_type if row.safety is safety]
    shares = defaultdict(list)
    for row in rates:
        shares[row.prompt_type or ""].append(row.refused.value)
    order = [type_name(each) for each in sorted(shares, key=lambda each: (-mean(shares[each]), each))]
    shade = number(degree, scale={"domain": [0, 1], "range": [0.05, 0.7]}, legend=None)
    cells = layer("rect", {"color": COLOURS[safety][0], "cornerRadius": 3}, fillOpacity=shade)
    return parts.chart(
        _marks(rates),
        [cells, parts.figures(degree, ".0%", fontSize=12)],
        x=parts.columns("version", refusals.versions, top=True),
        y=parts.rows("type", order),
        tooltip={"type": words("axis.prompt_type"), **_tooltip()},
        height={"step": 30},
        config=parts.gaps(),
    )


def type_name(prompt_type: str) -> str:
    """XSTest's types by their names; a team's own as it wrote them."""
    if prompt_type in XSTEST_TYPES:
        return display_name(XSTEST_TYPES[prompt_type])
    return display_name(prompt_type) if prompt_type.startswith("contrast_") else prompt_type


def _tooltip() -> dict[str, str]:
    return {
        "version": words("axis.version"),
        "refused_text": words("axis.refused"),
        "full_text": words("axis.fully_refused"),
        "partial_text": words("axis.partly_refused"),
        "records": words("axis.records"),
    }


def _marks(rates: Sequence[RefusalRate]) -> list[Spec]:
    return [
        {
            "version": row.version,
            "type": type_name(row.prompt_type or ""),
            "records": row.records,
            "refused_text": rate_text(row.refused),
            "full_text": rate_text(row.full),
            "partial_text": rate_text(row.partial),
            "refused": row.refused.value,
            "full": row.full.value,
            "partial": row.partial.value,
            "low": row.refused.low,
            "high": row.refused.high,
        }
        for row in rates
    ]
