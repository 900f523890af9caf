"""Figures as they are written in a sentence or a table."""

import math
import re

from llm_triage.analytics.estimates import Estimate
from llm_triage.core.glossary import display_name
from llm_triage.core.measures import Rate
from llm_triage.core.message import Message
from llm_triage.core.taxonomy import Category

_NOT_IN_MARKUP = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def count(number: int, noun: str) -> Message:
    """`noun` names one of the catalogue's "count." messages."""
    return Message(f"count.{noun}", count=number)


def rate_text(estimate: Estimate) -> Message:
    return Message("figure.rate", value=estimate.value, low=estimate.low, high=estimate.high)


def difference_text(estimate: Estimate) -> Message:
    return Message("figure.difference", value=estimate.value, low=estimate.low, high=estimate.high)


def score_text(value: float, precision: Estimate, *, signed: bool = False) -> str:
    """A score has any scale, so it gets as many decimals as show two digits of an interval's width."""
    width = precision.high - precision.low
    decimals = min(max(1 - math.floor(math.log10(width)), 0), 8) if width > 0 else 2
    return f"{value:{'+' if signed and value else ''},.{decimals}f}".replace("-", "−")


def mean_text(estimate: Estimate, *, signed: bool = False) -> Message:
    value, low, high = (score_text(each, estimate, signed=signed) for each in estimate.to_dict().values())
    return Message("score.interval", value=value, low=low, high=high)


def score_difference_text(estimate: Estimate) -> Message:
    return mean_text(estimate, signed=True)


def p_text(p_value: float) -> str:
    return "< 0.001" if p_value < 0.001 else f"{p_value:.3f}"


def whole_percent(part: int, whole: int) -> Message:
    """Never rounds some down to none, nor most up to all."""
    percent = round(100 * part / whole) if part else 0
    if 0 < part < whole and percent in (0, 100):
        return Message("percent.almost_all" if percent else "percent.almost_none")
    return Message("percent.whole", percent=percent)


def rate_name(rate: Rate) -> str:
    return display_name(rate) if isinstance(rate, Category) else Message(f"rate_name.{rate}")


def visible(text: str) -> str:
    """With a symbol for each character that HTML and SVG cannot hold."""
    return _NOT_IN_MARKUP.sub(lambda found: chr(0x2400 + ord(found[0])) if found[0] < " " else "\ufffd", text)


def estimate_text(estimate: Estimate | None) -> str:
    return rate_text(estimate) if estimate else "–"
