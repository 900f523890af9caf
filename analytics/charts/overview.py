"""Categories and subtypes by version. Each chart has one point selection, so that a click can open records."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Protocol

from llm_triage.analytics.charts import parts
from llm_triage.analytics.charts.parts import INK, Chart, Spec, layer, measured, nominal, number
from llm_triage.analytics.estimates import Estimate
from llm_triage.analytics.palette import CATEGORY_COLOURS, category_scale
from llm_triage.analytics.wording import rate_text
from llm_triage.core.glossary import display_name
from llm_triage.core.measures import Rate, SubtypeKey
from llm_triage.core.message import Message, words
from llm_triage.core.taxonomy import FAILURES, HALLUCINATIONS, Category


class Figures(Protocol):
    """One version's figures."""

    @property
    def model_version(self) -> str: ...
    @property
    def counts(self) -> Mapping[Rate, int]: ...
    @property
    def rates(self) -> Mapping[str, Estimate | None]: ...
    @property
    def corrected(self) -> Mapping[str, Estimate]: ...
    @property
    def subtypes(self) -> Mapping[SubtypeKey, int]: ...


def distribution(versions: Sequence[Figures], *, as_counts: bool = False) -> Chart:
    """Each version's failures, stacked by category."""
    bars = [
        {**_bar(version, category), "order": order}
        for version in versions
        for order, category in enumerate(FAILURES)
        if version.counts[category]
    ]
    if as_counts:
        x = measured("count", words("axis.failed_records"), parts.count_axis())
    else:
        x = measured("share", words("axis.share_of_known"), parts.percent_axis())
    scale = category_scale(bar["category"] for bar in bars)
    colour = parts.colour_by("category", scale, display_name, parts.legend(side="top"))
    stacked = layer("bar", pick=("version", "category"), x=x, color=colour, order=number("order"))
    return _by_version(versions, bars, [stacked], 34 if len(versions) < 7 else 24)


def category_rates(versions: Sequence[Figures], measure: Rate, largest: float) -> Chart:
    """One category's rate in each version, with its interval, and any corrected rate as a diamond."""
    bars = [_bar(version, measure) for version in versions if version.rates[measure]]
    colour = CATEGORY_COLOURS[HALLUCINATIONS[0] if measure == "hallucination" else measure]
    layers = parts.rate_bars("share", largest * 1.6, colour, ("version", "category"))
    if any(bar["audited"] is not None for bar in bars):
        style = {
            "color": INK,
            "aria": False,
            "cursor": "pointer",
            "shape": "diamond",
            "filled": True,
            "opacity": 1,
            "size": 60,
        }
        diamonds = layer("point", style, x=number("audited"))
        layers.append({**diamonds, "transform": [{"filter": "isValid(datum.audited)"}]})
    return _by_version(versions, bars, layers, 24)


def subtypes(versions: Sequence[Figures]) -> Chart:
    """Counts, shaded by their share of the version's records."""
    cells = [
        {
            "version": version.model_version,
            "category": key.category.value,
            "subtype": key.subtype,
            "row": _subtype_row(key),
            "count": count,
            "share": count / sum(version.counts[each] for each in (*FAILURES, Category.NO_ERROR)),
            "description": words(
                "axis.subtype_cell", version=version.model_version, subtype=_subtype_row(key), records=count
            ),
        }
        for version in versions
        for key, count in version.subtypes.items()
    ]
    totals = sum((Counter(version.subtypes) for version in versions), Counter[SubtypeKey]())
    order = sorted(totals, key=lambda key: (FAILURES.index(key.category), -totals[key], key.subtype))
    return parts.count_grid(
        cells,
        [version.model_version for version in versions],
        [_subtype_row(key) for key in order],
        words("axis.subtype"),
        nominal("category", scale=category_scale(), legend=None),
        pick=("version", "category", "subtype"),
    )


def measure_name(measure: Rate) -> str:
    return words("axis.hallucination") if measure == "hallucination" else display_name(measure)


def _subtype_row(key: SubtypeKey) -> str:
    subtype = display_name(key.subtype) or words("axis.no_subtype")
    return words("axis.subtype_row", subtype=subtype, category=words(f"short_category.{key.category}"))


def _bar(version: Figures, measure: Rate) -> Spec:
    rate, count = version.rates[measure] or Estimate(0, 0, 0), version.counts[measure]
    corrected = version.corrected.get(measure)
    name, share = measure_name(measure), rate_text(rate)
    both = corrected and Message("chart.rate_and_corrected", rate=share, corrected=rate_text(corrected))
    return {
        "version": version.model_version,
        "category": str(measure),
        "name": name,
        "count": count,
        "share": rate.value,
        "low": rate.low,
        "high": rate.high,
        "audited": corrected.value if corrected else None,
        "edge": max(rate.high, corrected.value if corrected else 0),
        "label": words("axis.rate_and_count", rate=rate.value, records=count),
        "interval": both or share,
        "description": Message(
            "chart.category_bar", version=version.model_version, name=name, records=count, rate=share
        ),
    }


def _by_version(versions: Sequence[Figures], bars: parts.Marks, layers: Sequence[Spec], step: int) -> Chart:
    return parts.chart(
        bars,
        layers,
        y=parts.rows("version", [version.model_version for version in versions], longest=parts.LONGEST_VERSION),
        tooltip={
            "version": words("axis.version"),
            "name": words("axis.category"),
            "count": words("axis.records"),
            "interval": words("axis.share_with_interval"),
        },
        height={"step": step},
    )
