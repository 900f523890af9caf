"""Results as rows of text, for a page, a terminal or a report."""

from collections.abc import Iterable

from llm_triage.analytics.analysis.changes import Change
from llm_triage.analytics.analysis.comparison import Comparison
from llm_triage.analytics.analysis.refusals import Refusals, Safety
from llm_triage.analytics.analysis.scores import ScoreChange
from llm_triage.analytics.analysis.trend import ScoreTrend
from llm_triage.analytics.table import Table
from llm_triage.analytics.wording import (
    difference_text,
    estimate_text,
    mean_text,
    p_text,
    rate_text,
    score_difference_text,
    score_text,
    whole_percent,
)
from llm_triage.core.message import Message, headings, points

_SCORE_HEADINGS = ("change", "wins", "ties", "losses", "p", "result")
CHANGE_HEADINGS = ("change_in_points", "p", "result")


def change_table(comparison: Comparison) -> Table:
    """The failure rate, then each kind of failure that either side has. The p-values of the kinds are adjusted."""
    changes, raw = comparison.changes, comparison.raw
    shown = [changes.overall, *(change for change in changes.parts.values() if change.occurs)]
    top = [*headings("failure"), *comparison.names, *headings(*CHANGE_HEADINGS)]
    rows: list[list[str]] = [[change.name, *change_cells(change)] for change in shown]
    if comparison.corrected:
        top += headings("uncorrected_change")
        for row, change in zip(rows, shown, strict=True):
            row.append(difference_text(raw.parts.get(change.measure, raw.overall).difference))
    return Table(top, rows)


def slice_table(changes: Iterable[Change], names: tuple[str, str]) -> Table:
    rows = [[change.measure, f"{change.prompts:,}", *change_cells(change)] for change in changes]
    return Table([*headings("slice", "prompts"), *names, *headings(*CHANGE_HEADINGS)], rows)


def score_table(changes: Iterable[ScoreChange], names: tuple[str, str], heading: str | None = None) -> Table:
    """A row for each score, or for each slice of one. Wins are the second side's."""
    rows = [
        [
            change.measure,
            f"{change.prompts:,}",
            *(score_text(mean.value, change.difference) for mean in (change.mean_a, change.mean_b)),
            *_score_cells(change),
        ]
        for change in changes
    ]
    return Table([heading or Message("heading.score"), *headings("prompts"), *names, *headings(*_SCORE_HEADINGS)], rows)


def score_trend_table(trend: ScoreTrend) -> Table:
    """Each version's mean, and its paired change from the version in the row above."""
    preferences = any(point.win_rate for point in trend.points)
    rows = [
        [
            point.version,
            f"{point.prompts:,}",
            mean_text(point.mean),
            *[estimate_text(point.win_rate)] * preferences,
            *(_score_cells(point.step) if point.step else ["–"] * len(_SCORE_HEADINGS)),
        ]
        for point in trend.points
    ]
    return Table(headings("version", "prompts", "mean", *["win_rate"] * preferences, *_SCORE_HEADINGS), rows)


def refusal_table(refusals: Refusals, safety: Safety) -> Table:
    shown = [row for row in refusals.by_version if row.safety is safety]
    audited = any(row.corrected for row in shown)
    rows = [
        [
            row.version,
            rate_text(row.refused),
            *[estimate_text(row.corrected)] * audited,
            *map(rate_text, (row.full, row.partial)),
            f"{row.records:,}",
            whole_percent(row.reviewed, row.records),
        ]
        for row in shown
    ]
    corrected = ["corrected_by_audit"] * audited
    return Table(headings("version", "refused", *corrected, "fully", "partly", "records", "reviewed"), rows)


def _score_cells(change: ScoreChange) -> list[str]:
    tally = (f"{count:,}" for count in change.tally.values())
    return [score_difference_text(change.difference), *tally, p_text(change.adjusted_p_value), change.result.text]


def change_cells(change: Change) -> list[str]:
    """The two rates, then the cells under `CHANGE_HEADINGS`."""
    rates = (f"{points(rate.value)}%" for rate in (change.rate_a, change.rate_b))
    return [*rates, difference_text(change.difference), p_text(change.adjusted_p_value), change.result_text]
