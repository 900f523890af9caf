"""One colour for each thing, on every chart.

Categories have Okabe and Ito's hues, and causes Paul Tol's muted ones, with the two darkest lightened for a dark page.
Both sets were made for colour-blind readers.
"""

from collections.abc import Iterable, Mapping

from llm_triage.core.taxonomy import Category, Cause

ORANGE, SKY, GREEN, BLUE, VERMILION, PINK = "#E69F00", "#56B4E9", "#009E73", "#0072B2", "#D55E00", "#CC79A7"
SAND, WINE, TEAL, INDIGO = "#DDCC77", "#9E2F62", "#44AA99", "#5B4FC4"
GREY, PALE_GREY, BROWN = "#858B94", "#B9BFC7", "#7A5C3E"

CATEGORY_COLOURS: dict[str, str] = {
    Category.OVER_REFUSAL: ORANGE,
    Category.FORMATTING: SKY,
    Category.INTRINSIC: VERMILION,
    Category.EXTRINSIC: PINK,
    Category.REASONING: BLUE,
    Category.OTHER: BROWN,
    Category.NO_ERROR: PALE_GREY,
    Category.UNDETERMINED: GREY,
}
CAUSE_COLOURS: dict[str, str] = {
    Cause.SETUP: SAND,
    Cause.TEMPERATURE: WINE,
    Cause.INSTRUCTION_TUNING: TEAL,
    Cause.PRETRAINING_GAP: INDIGO,
    Cause.UNKNOWN: GREY,
}
WORSE, BETTER, NEUTRAL = VERMILION, BLUE, GREY


def category_scale(categories: Iterable[str] = Category) -> dict[str, list[str]]:
    return _among(CATEGORY_COLOURS, categories)


def cause_scale(causes: Iterable[str] = Cause) -> dict[str, list[str]]:
    return _among(CAUSE_COLOURS, causes)


def scale_of(colours: Mapping[str, str]) -> dict[str, list[str]]:
    return {"domain": list(colours), "range": list(colours.values())}


def _among(colours: Mapping[str, str], values: Iterable[str]) -> dict[str, list[str]]:
    wanted = set(values)
    return scale_of({str(value): colour for value, colour in colours.items() if value in wanted})
