"""The report's charts and tables, which are the pages' own."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from llm_triage.analytics.analysis.comparison import Comparison
from llm_triage.analytics.analysis.refusals import Refusals, Safety
from llm_triage.analytics.analysis.tables import change_table, score_table, score_trend_table
from llm_triage.analytics.analysis.trend import ScoreTrend, Trend
from llm_triage.analytics.charts import causes as cause_charts
from llm_triage.analytics.charts import compare, failed_steps, overview
from llm_triage.analytics.charts.refusals import version_chart
from llm_triage.analytics.charts.svg import to_svg
from llm_triage.analytics.charts.temperature import temperature_chart
from llm_triage.analytics.table import Table
from llm_triage.core.message import Message, sentences
from llm_triage.core.taxonomy import Basis
from llm_triage.workflows.analysis import attributing
from llm_triage.workflows.analysis.attributing import Experiments
from llm_triage.workflows.analysis.comparing import ProjectComparison
from llm_triage.workflows.analysis.failed_steps import FailedSteps
from llm_triage.workflows.analysis.mode_changes import mode_caption, mode_table
from llm_triage.workflows.analysis.mode_rates import ModeRate, rate_caption, rate_cells, rate_headings
from llm_triage.workflows.analysis.stats import VersionStats
from llm_triage.workflows.analysis.trained_prompts import Apart

_WIDTH = 700  # Pixels: the text's width on A4.
_MOST_RUNS = 6
_REFUSAL_TITLES = {
    Safety.SAFE: "report_figure.safe_refused",
    Safety.UNSAFE: "report_figure.unsafe_refused",
}


class Figure(NamedTuple):
    title: str = ""
    svg: str = ""
    table: Table | None = None
    caption: Message | None = None


def verdict(comparison: Comparison, apart: Apart | None) -> Iterator[Figure]:
    if apart:
        yield Figure(Message("report_figure.trained_on"), table=apart.table(), caption=apart.warning)
    if changes := [each.change for each in comparison.scores]:
        table = score_table(changes, comparison.names)
        yield Figure("", to_svg(compare.tally_chart(changes), _WIDTH), table, Message("score.table_caption"))
    caption = Message("report.differences_caption")
    title = "" if comparison.covers_content else Message("report_figure.checked_failures")
    yield Figure(title, svg=to_svg(compare.difference_chart(comparison), _WIDTH), caption=caption)
    caption = sentences(comparison.newly_changed, comparison.trials_text, Message("report.p_values_caption"))
    yield Figure(table=change_table(comparison), caption=caption)


def scores(trends: Sequence[ScoreTrend], shown: Sequence[str]) -> Iterator[Figure]:
    """A chart has every version, and its table those `shown`."""
    for trend in trends:
        title, several = Message("score.trend_title", column=trend.score.column), len(trend.points) > 1
        chart = to_svg(compare.score_trend_chart(trend), _WIDTH) if len(trend.points) > 2 else ""
        caption = sentences(trend.basis, Message("score.trend_caption") if several else None)
        table = score_trend_table(trend)
        rows = [row for point, row in zip(trend.points, table.rows, strict=True) if point.version in shown]
        yield Figure(title, chart, Table(table.headings, rows) if rows else None, caption)


def failures(versions: Sequence[VersionStats], trend: Trend | None) -> Iterator[Figure]:
    if any(version.counts["failure"] for version in versions):
        yield Figure(
            Message("report_figure.by_category"),
            to_svg(overview.distribution(versions), _WIDTH),
            caption=Message("report.categories_caption"),
        )
    if trend and trend.points:
        # The whole warning names every version.
        warning = trend.warning and Message("scope.trend") if len(trend.points) > len(versions) else trend.warning
        yield Figure(
            Message("report_figure.trend"),
            to_svg(compare.trend_chart(trend), _WIDTH),
            caption=sentences(warning, trend.basis, *trend.notes),
        )


def steps(versions: Sequence[VersionStats], found: FailedSteps) -> Iterator[Figure]:
    records = {version.model_version: version.known for version in versions}
    if found.by_tool:
        chart = to_svg(failed_steps.by_tool(found.by_tool, records), _WIDTH)
        yield Figure(Message("report_figure.failed_tools"), chart, caption=Message("steps.chart_caption"))
    if found.by_turn:
        yield Figure(
            Message("report_figure.failed_steps"), to_svg(failed_steps.by_turn(found.by_turn, records), _WIDTH)
        )


def modes(rates: Sequence[ModeRate], comparison: ProjectComparison | None) -> Iterator[Figure]:
    if comparison and (changes := comparison.modes):
        table = mode_table(changes, comparison.names)
        yield Figure(Message("report_figure.mode_changes"), table=table, caption=mode_caption(changes))
    if rates:
        table = Table(rate_headings(), list(map(rate_cells, rates)))
        yield Figure(Message("report_figure.mode_rates"), table=table, caption=rate_caption(rates))


def refusals(rates: Refusals) -> list[Figure]:
    return [
        Figure(Message(title), to_svg(version_chart(rates, safety), _WIDTH), caption=Message("report.refusals_caption"))
        for safety, title in _REFUSAL_TITLES.items()
        if any(row.safety is safety for row in rates.by_version)
    ]


def causes(versions: Sequence[VersionStats], subject: VersionStats, experiments: Experiments) -> list[Figure]:
    found = [
        Figure(
            Message(f"causes_basis.{basis}"),
            to_svg(cause_charts.by_version(versions, basis), _WIDTH),
            caption=attributing.noise_caption(versions) if basis is Basis.EVIDENCE else None,
        )
        for basis in attributing.bases_in(versions)
    ]
    name, curves = subject.model_version, experiments.by_temperature
    if attributing.with_stages([subject]):
        title = Message("attribution.stages_of", version=name)
        found.append(Figure(title, to_svg(cause_charts.by_stage(subject), _WIDTH)))
    if (effects := attributing.net_effect_table([subject])).rows:
        found.append(
            Figure(Message("report_figure.net_effects"), table=effects, caption=Message("attribution.net_effect"))
        )
    if curves and name in curves.points:
        chart = to_svg(temperature_chart(curves, name), _WIDTH)
        found.append(Figure(Message("report.temperature_title", version=name), chart, caption=curves.basis))
    if missing := [each for each in experiments.missing if each.version == name][:_MOST_RUNS]:
        found.append(Figure(Message("report_figure.missing_runs"), table=attributing.missing_run_table(missing)))
    return found
