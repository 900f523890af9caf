"""The charts of a comparison."""

from collections.abc import Sequence

from llm_triage.analytics.analysis.changes import Change, ChangeResult, measure_name
from llm_triage.analytics.analysis.comparison import Comparison
from llm_triage.analytics.analysis.matching import ANY_FAILURE, LABELS
from llm_triage.analytics.analysis.scores import ScoreChange
from llm_triage.analytics.analysis.trend import ScoreTrend, Trend
from llm_triage.analytics.charts import parts
from llm_triage.analytics.charts.parts import INK, Chart, Spec, layer, measured, nominal, number
from llm_triage.analytics.charts.trend import across_versions, line, point_size
from llm_triage.analytics.palette import (
    BETTER,
    CATEGORY_COLOURS,
    GREEN,
    NEUTRAL,
    ORANGE,
    WORSE,
    category_scale,
    scale_of,
)
from llm_triage.analytics.wording import difference_text, mean_text, rate_text, score_difference_text
from llm_triage.core.glossary import display_name
from llm_triage.core.message import words
from llm_triage.core.taxonomy import FAILURES, Category

_MOVE_COLOURS = {"failing": WORSE, "passing": BETTER, "another": ORANGE, "same": NEUTRAL}
_TALLY_COLOURS = {"wins": BETTER, "ties": NEUTRAL, "losses": WORSE}
_RESULT_COLOURS = {ChangeResult.BETTER: BETTER, ChangeResult.NO_CHANGE: NEUTRAL, ChangeResult.WORSE: WORSE}
_DOT = {"size": 80, "opacity": 1}


def difference_chart(comparison: Comparison) -> Chart:
    """A bar for each kind of failure. A click anywhere on its row selects its `measure`."""
    changes = comparison.changes
    shown = [changes.overall, *(changes.parts[category] for category in FAILURES)]
    marks = [
        {
            "measure": change.measure,
            "name": change.name,
            **{key: 100 * share for key, share in change.difference.to_dict().items()},
            "before": rate_text(change.rate_a),
            "after": rate_text(change.rate_b),
            "change": difference_text(change.difference),
            "result": change.result_text,
            "colour": CATEGORY_COLOURS.get(change.measure, NEUTRAL),
            "detected": change.detected,
        }
        for change in shown
    ]
    reach = 105 * max(max(change.difference.high, -change.difference.low) for change in shown)
    axis = {"format": "+.2~f", "labelExpr": "datum.value ? datum.label : '0'", "tickCount": 7}
    bars = layer(
        "bar",
        {"size": 20},
        x=measured("value", words("axis.change_in_points"), axis, scale={"domain": [-reach, reach], "nice": False}),
        color=nominal("colour", scale=None),
        opacity={"condition": {"test": "datum.detected", "value": 1}, "value": 0.4},
    )
    picked = {"condition": {"param": "pick", "empty": False, "value": 0.15}, "value": 0.001}
    targets = layer("rect", {"color": NEUTRAL, "aria": False}, pick=["measure"], opacity=picked)
    return parts.chart(
        marks,
        [bars, parts.zero_line(), parts.intervals("x", color=INK, strokeWidth=1.5), targets],
        y=parts.rows("name", [change.name for change in shown]),
        tooltip={
            "name": words("axis.failure"),
            "before": words("axis.before"),
            "after": words("axis.after"),
            "change": words("axis.change"),
            "result": words("axis.result"),
        },
        height={"step": 34},
    )


def transition_chart(comparison: Comparison) -> Chart:
    """Prompts by their label on A (rows) and on B (columns)."""
    used = {label for move in comparison.transitions for label in move}
    order = [display_name(label) for label in (Category.NO_ERROR, *LABELS[:-1]) if label in used]
    marks = (
        {
            "from": display_name(old),
            "to": display_name(new),
            "prompts": prompts,
            "move": _move(old, new),
            "name": _move_name(_move(old, new)),
        }
        for (old, new), prompts in comparison.transitions.items()
    )
    name_a, name_b = comparison.names
    cells = layer(
        "rect",
        {"cornerRadius": 3},
        color=parts.colour_by("move", scale_of(_MOVE_COLOURS), _move_name, parts.legend()),
        fillOpacity=number("prompts", scale={"type": "sqrt", "range": [0.15, 0.7], "zero": True}, legend=None),
    )
    return parts.chart(
        marks,
        [cells, parts.figures("prompts", ",", fontSize=13)],
        x=parts.columns("to", order, top=True, wrap=True, title=words("chart.to", side=name_b)),
        y=parts.rows("from", order, title=words("chart.from", side=name_a)),
        tooltip={
            "from": words("axis.before"),
            "to": words("axis.after"),
            "prompts": words("axis.prompts"),
            "name": words("axis.change"),
        },
        height={"step": 36},
        config=parts.gaps(),
    )


def trend_chart(trend: Trend) -> Chart:
    """The failure rate of each version, with its interval."""
    y = measured("value", rate_title(trend.scope.covers_content), parts.percent_axis())
    return line(_trend_marks(trend, [ANY_FAILURE]), y, _trend_tooltip())


def category_trend_chart(trend: Trend) -> Chart:
    """A line for each category that any version has."""
    present = [category for category in FAILURES if any(point.rates[category].value for point in trend.points)]
    lines = layer(
        "line",
        {"point": {"size": point_size(len(trend.points))}},
        y=measured("value", words("axis.share_of_outputs"), parts.percent_axis()),
        color=parts.colour_by("measure", category_scale(present or FAILURES), display_name, parts.legend(columns=3)),
    )
    return across_versions(_trend_marks(trend, present or FAILURES), [lines], _trend_tooltip(), 360)


def score_trend_chart(trend: ScoreTrend) -> Chart:
    """The mean score of each version, with its interval."""
    marks = [
        {"version": point.version, "mean": mean_text(point.mean), "prompts": point.prompts, **point.mean.to_dict()}
        for point in trend.points
    ]
    title = words("axis.mean_score")
    y = measured("value", title, scale={"zero": False})
    return line(marks, y, {"mean": title, "prompts": words("axis.prompts")})


def tally_chart(changes: Sequence[ScoreChange]) -> Chart:
    """A bar for each score: the prompts that B wins, ties and loses."""
    marks = (
        {"score": change.measure, "outcome": outcome, "place": place, "name": _tally_name(outcome), "prompts": count}
        for change in changes
        for place, (outcome, count) in enumerate(change.tally.items())
    )
    bars = layer(
        "bar",
        {"size": 20},
        x=measured("prompts", words("axis.prompts"), parts.count_axis()),
        color=parts.colour_by("outcome", scale_of(_TALLY_COLOURS), _tally_name, parts.legend()),
        order=number("place"),
    )
    return parts.chart(
        marks,
        [bars],
        y=parts.rows("score", [change.measure for change in changes]),
        tooltip={"score": words("axis.score"), "name": words("axis.result"), "prompts": words("axis.prompts")},
        height={"step": 34},
    )


def score_slice_chart(changes: Sequence[ScoreChange]) -> Chart:
    """The change of a score in each slice, in the order given."""
    marks = (
        {
            "slice": change.measure,
            "change": score_difference_text(change.difference),
            "prompts": change.prompts,
            "result": change.result.text,
            "colour": _RESULT_COLOURS[change.result],
            **change.difference.to_dict(),
        }
        for change in changes
    )
    dots = layer("circle", _DOT, x=measured("value", words("axis.change_in_mean")))
    return parts.chart(
        marks,
        [parts.zero_line(), parts.intervals("x", strokeWidth=2), dots],
        y=parts.rows("slice", [change.measure for change in changes]),
        color=nominal("colour", scale=None),
        tooltip={
            "slice": words("axis.slice"),
            "change": words("axis.change"),
            "result": words("axis.result"),
            "prompts": words("axis.prompts"),
        },
        height={"step": 28},
    )


def slice_chart(changes: Sequence[Change], names: tuple[str, str]) -> Chart:
    """Both sides' failure rates in each slice, in the order given."""
    marks = (
        {"slice": change.measure, "side": name, "rate": rate_text(rate), "prompts": change.prompts, **rate.to_dict()}
        for change in changes
        for name, rate in zip(names, (change.rate_a, change.rate_b), strict=True)
    )
    sides = list(map(parts.chartable, names))
    title = rate_title(all(change.covers_content for change in changes))
    legend = {**parts.legend(), "description": words("chart.legend", names=sides)}
    return parts.chart(
        marks,
        [parts.intervals("x", strokeWidth=2), layer("circle", _DOT, x=measured("value", title, parts.percent_axis()))],
        y=parts.rows("slice", [change.measure for change in changes]),
        yOffset=nominal("side", scale={"domain": sides}),
        color=nominal("side", scale=scale_of(dict(zip(sides, (NEUTRAL, GREEN), strict=True))), legend=legend),
        tooltip={
            "slice": words("axis.slice"),
            "side": words("axis.side"),
            "rate": title,
            "prompts": words("axis.prompts"),
        },
        height={"step": 12},
        config={"scale": {"bandWithNestedOffsetPaddingInner": 0.4}},
    )


def rate_title(covers_content: bool) -> str:
    return words("axis.failure_rate" if covers_content else "axis.rate_of_checked_failures")


def _move(old: Category, new: Category) -> str:
    if old is new:
        return "same"
    if old is Category.NO_ERROR:
        return "failing"
    return "passing" if new is Category.NO_ERROR else "another"


def _move_name(move: str) -> str:
    return words(f"move_legend.{move}")


def _tally_name(outcome: str) -> str:
    return words(f"tally_legend.{outcome}")


def _trend_marks(trend: Trend, measures: Sequence[str]) -> list[Spec]:
    return [
        {
            "measure": str(measure),
            "version": point.version,
            "name": measure_name(measure, covers_content=trend.scope.covers_content),
            "rate": rate_text(point.rates[measure]),
            "prompts": point.prompts,
            **point.rates[measure].to_dict(),
        }
        for point in trend.points
        for measure in measures
    ]


def _trend_tooltip() -> dict[str, str]:
    return {"name": words("axis.failure"), "rate": words("axis.share_with_interval"), "prompts": words("axis.prompts")}
