"""Charts as SVG for a white page, drawn without a browser or a network."""

import re
from functools import cache
from pathlib import Path
from typing import Any

import altair as alt
import vl_convert

from llm_triage.analytics.wording import visible

_EMOJI = re.compile("[\U00010000-\U0010ffff]")
_NEVER_SHORTENED = 15
_CONFIG = {
    "font": "Helvetica, Arial, sans-serif",
    "background": "transparent",
    "view": {"stroke": None},
    # vl-convert describes axes and legends in English, whatever it is given. Each mark has its own description.
    "axis": {
        "labelFontSize": 11,
        "titleFontSize": 11,
        "titleFontWeight": "normal",
        "gridColor": "#E6E8EB",
        "aria": False,
    },
    "legend": {"labelFontSize": 11, "columns": 3, "aria": False},
}


def to_svg(chart: alt.Chart | alt.LayerChart, width: int) -> str:
    """An element to put inside HTML, `width` wide with its labels. Vega escapes every name in it."""
    _register_fonts()
    # A control character in a label aborts the whole process, in the code that measures text.
    spec = _shown(chart.to_dict())
    spec.update(width=width, autosize={"type": "fit-x", "contains": "padding"})
    spec["config"] = {**spec.get("config", {}), **_CONFIG}
    svg = vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
    return re.sub(r' xmlns(:xlink)?="[^"]*"', "", svg, count=2)


@cache
def _register_fonts() -> None:
    """Labels are measured here and drawn by the reader's browser, which has fonts that this machine may lack.

    The folder's font gives every full-width character its width, which is the same in any font.
    """
    vl_convert.register_font_directory(str(Path(__file__).parent / "fonts"))


def _shown(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _shown(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_shown(each) for each in value]
    if not isinstance(value, str):
        return value
    # Vega shortens a long label by UTF-16 units, and half an emoji cannot be measured either.
    return visible(_EMOJI.sub("\ufffd", value) if len(value) > _NEVER_SHORTENED else value)
