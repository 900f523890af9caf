"""Pieces that several charts share.

Layers and encodings are plain Vega-Lite. Building them from Altair's classes takes up to a tenth of a second a chart.
"""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal

import altair as alt
import pandas as pd

from llm_triage.analytics.palette import NEUTRAL
from llm_triage.core.message import Message, page_text, words

Spec = dict[str, Any]
Marks = Iterable[Mapping[str, Any]]  # A row of data for each mark.

INK = "currentColor"  # The page's text colour, light or dark.
_LABEL_WIDTH = 360  # Pixels: 30 Japanese characters.
LONGEST_VERSION = 28  # Characters. Charts of versions stand two or three abreast.
_LONGEST_LABEL = 60
_MOST_COLUMN_LABELS = 30
_UNSEEN = "\u2060"
# Vega keeps names as keys of plain JavaScript objects, and fails on one that every such object inherits.
_INHERITED = frozenset(
    {"constructor", "hasOwnProperty", "isPrototypeOf", "propertyIsEnumerable", "toLocaleString", "toString", "valueOf"}
    | {"__proto__", "__defineGetter__", "__defineSetter__", "__lookupGetter__", "__lookupSetter__"}
)


class Chart(alt.LayerChart):
    """Altair's chart, made from layers that are plain Vega-Lite."""

    def __init__(self, **spec: Any) -> None:
        alt.TopLevelLayerSpec.__init__(self, **spec)


def chartable(value: Any) -> Any:
    """A value that looks the same and that Vega can take. `original` undoes it."""
    if isinstance(value, Message):
        value = page_text(value)
    return value + _UNSEEN if isinstance(value, str) and value in _INHERITED else value


def original(value: Any) -> Any:
    return value[:-1] if isinstance(value, str) and value[-1:] == _UNSEEN and value[:-1] in _INHERITED else value


def chart(
    marks: Marks,
    layers: Sequence[Spec],
    *,
    tooltip: Mapping[str, str],
    height: int | Spec,
    config: Spec | None = None,
    **shared: Spec,
) -> Chart:
    """`tooltip` has a title for each field. It and the `shared` encodings go to each layer without its own data.

    A screen reader is given each mark's `description`, or else its tooltip.
    """
    data = _frame({**mark, "description": mark.get("description") or _described(mark, tooltip)} for mark in marks)
    tips = [_tip(data, field, title) for field, title in tooltip.items()]
    common = {**shared, "tooltip": tips, "description": nominal("description")}
    drawn = [each if "data" in each else {**each, "encoding": common | each["encoding"]} for each in layers]
    return Chart(data=data, layer=drawn, height=height, config=config or alt.Undefined)


def unvalidated(drawn: Chart) -> Spec:
    """The chart without its data, for a page. `to_dict` checks it against Vega-Lite's schema, as the tests do."""
    return alt.SchemaBase.to_dict(drawn, validate=False, ignore=["data"])


def _frame(marks: Marks) -> pd.DataFrame:
    return pd.DataFrame({field: chartable(value) for field, value in mark.items()} for mark in marks)


def layer(mark: str, style: Spec | None = None, *, pick: Sequence[str] = (), **encoding: Spec) -> Spec:
    """With `pick`, a click on a mark selects those fields."""
    drawn: Spec = {"mark": {"type": mark, **(style or {})}, "encoding": encoding}
    if pick:
        drawn["mark"]["cursor"] = "pointer"
        drawn["params"] = [{"name": "pick", "select": {"type": "point", "fields": list(pick), "toggle": False}}]
    return drawn


def intervals(axis: Literal["x", "y"], **style: Any) -> Spec:
    """A line from each mark's `low` to its `high`."""
    ends = {axis: number("low"), f"{axis}2": {"field": "high"}}
    return {"mark": {"type": "rule", "aria": False, **style}, "encoding": ends}


def rate_bars(field: str, end: float, colour: str, pick: Sequence[str] = (), **encoding: Spec) -> list[Spec]:
    """Bars with their intervals, and each mark's `label` from its `edge` on. `end` leaves room for the labels."""
    axis = {"format": "~%", "tickCount": 3, "labelExpr": "datum.value > 1 ? '' : datum.label", "title": None}
    x = measured(field, words("axis.share"), axis, scale={"domain": [0, end], "nice": False})
    beside = {"color": INK, "aria": False, "cursor": "pointer" if pick else "default"}
    return [
        layer("bar", {"color": colour}, pick=pick, x=x, **encoding),
        intervals("x", **beside),
        layer("text", {**beside, "align": "left", "dx": 8}, x=number("edge"), text=nominal("label")),
    ]


def figures(field: str, format: str, **style: Any) -> Spec:
    """A number in each cell of a grid."""
    return layer("text", {"color": INK, "aria": False, **style}, text=number(field, format=format))


def zero_line() -> Spec:
    return {**layer("rule", {"color": NEUTRAL, "aria": False}, x={"datum": 0}), "data": {"values": [{}]}}


def number(field: str, **options: Any) -> Spec:
    return {"field": field, "type": "quantitative", **options}


def nominal(field: str, **options: Any) -> Spec:
    return {"field": field, "type": "nominal", **options}


def measured(field: str, title: str, axis: Spec | None = None, **options: Any) -> Spec:
    """A number along an axis. Vega would describe the axis in English."""
    return number(field, title=title, axis={"description": title, **(axis or {})}, **options)


def percent_axis() -> Spec:
    return {"format": "~%", "tickCount": 5}


def count_axis() -> Spec:
    return {"tickMinStep": 1, "tickCount": 5}


def rows(field: str, order: Sequence[str], *, longest: int = _LONGEST_LABEL, title: str | None = None) -> Spec:
    """One row a name, in the order given."""
    axis = {"labelExpr": _shortened(longest), "labelFlush": False, "domain": False, "maxExtent": _LABEL_WIDTH}
    return _names(field, order, title, axis)


def columns(
    field: str, order: Sequence[str], *, top: bool = False, wrap: bool = False, title: str | None = None
) -> Spec:
    """One column a name: a word to a line with `wrap`, else slanted when the names would run into each other."""
    slanted = not wrap and crowded(order)
    axis: Spec = {
        "labelAngle": (35 if top else -35) if slanted else 0,
        "labelExpr": "split(datum.label, ' ')" if wrap else _shortened(LONGEST_VERSION if slanted else _LONGEST_LABEL),
        "orient": "top" if top else "bottom",
        "labelPadding": 22 if wrap and top else 8,  # Further lines grow downwards.
    }
    if len(order) > _MOST_COLUMN_LABELS:  # Counted from the end, so that the latest is named.
        axis["values"] = [chartable(name) for name in order[:: -(len(order) // _MOST_COLUMN_LABELS * 2)]]
    encoding = _names(field, order, title, axis)
    encoding["scale"]["type"] = "band"
    return encoding


def crowded(names: Sequence[str]) -> bool:
    return len(names) * max(map(len, names), default=0) > 70


def gaps() -> Spec:
    """The `config` of a grid with a gap between its cells."""
    return {"scale": {"bandPaddingInner": 0.06}}


def count_grid(
    marks: Marks,
    versions: Sequence[str],
    order: Sequence[str],
    title: str,
    colour: str | Spec,
    pick: Sequence[str] = (),
) -> Chart:
    """Counts by `version` and `row`, each shaded by its `share`. With `pick`, a click selects those fields."""
    shade = number("share", scale={"range": [0.15, 0.65], "zero": True}, legend=None)
    cells = layer("rect", pick=pick, color={"value": colour} if isinstance(colour, str) else colour, fillOpacity=shade)
    return chart(
        marks,
        [cells, figures("count", ",", cursor="pointer" if pick else "default")],
        x=columns("version", versions, top=True),
        y=rows("row", order),
        tooltip={
            "version": words("axis.version"),
            "row": title,
            "count": words("axis.records"),
            "share": words("axis.share"),
        },
        height={"step": 24},
    )


def legend(columns: int | None = None, side: Literal["top", "bottom"] = "bottom") -> Spec:
    """In one row unless `columns` is given."""
    return {"title": None, "orient": side, "labelLimit": _LABEL_WIDTH, **({"columns": columns} if columns else {})}


def colour_by(field: str, scale: Spec, name: Callable[[str], str], legend: Spec) -> Spec:
    """For a field that holds ids. The legend shows each id's `name`, which must not be a user's text."""
    names = {value: page_text(name(value)) for value in scale["domain"]}
    named = {
        "labelExpr": f"{json.dumps(names, ensure_ascii=False)}[datum.value]",
        "description": words("chart.legend", names=list(names.values())),
    }
    return nominal(field, scale=scale, legend=legend | named)


def _names(field: str, order: Sequence[str], title: str | None, axis: Spec) -> Spec:
    names = list(map(chartable, order))
    plain = {"labelLimit": _LABEL_WIDTH, "labelOverlap": False, "ticks": False, "labelPadding": 8}
    described = {"description": words("axis.names", names=names)}
    return nominal(field, title=title, scale={"domain": names}, axis=plain | described | axis)


def _tip(data: pd.DataFrame, field: str, title: str) -> Spec:
    if field in data and pd.api.types.is_numeric_dtype(data[field]):
        return number(field, title=title, format=".1%" if field == "share" else ",")
    return nominal(field, title=title)


def _described(mark: Mapping[str, Any], tooltip: Mapping[str, str]) -> str:
    return words("axis.mark", fields=[words("axis.field", title=tooltip[name], value=mark[name]) for name in tooltip])


def _shortened(longest: int) -> str:
    """Checkpoints' names differ at the end, so it is the middle that goes."""
    return f"truncate(datum.label, {longest}, 'center')"
