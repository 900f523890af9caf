"""The results of `stats` and `compare`, as text for `print` and as HTML for a notebook."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from html import escape
from io import StringIO
from typing import TYPE_CHECKING, Any

from llm_triage.analytics.table import Table
from llm_triage.analytics.wording import estimate_text, visible
from llm_triage.core.glossary import display_name
from llm_triage.core.message import Message, headings
from llm_triage.core.taxonomy import FAILURES
from llm_triage.workflows.analysis.compare_outline import outline
from llm_triage.workflows.analysis.compare_result import CompareResult
from llm_triage.workflows.analysis.mode_rates import rate_caption, rate_cells, rate_headings
from llm_triage.workflows.analysis.passes import caution, passes
from llm_triage.workflows.analysis.stats import failure_rates
from llm_triage.workflows.analysis.stats_result import StatsResult, rate_table, shown_stats
from llm_triage.workflows.analysis.version_pairs import trend_order
from llm_triage.workflows.notebook.wording import said
from llm_triage.workflows.project import Project

if TYPE_CHECKING:
    from llm_triage.analytics.charts.parts import Chart

_CHART_WIDTH = 700
_TEXT_WIDTH = 240
# The classes keep MathJax from reading a name with dollar signs as a formula.
_FRAME = '<div class="tex2jax_ignore mathjax_ignore">{}</div>'
_ON_WHITE = '<div style="background: white; width: fit-content; padding: 8px; margin: 8px 0">{}</div>'
_CELL = '<{tag} style="text-align: left">{text}</{tag}>'

_Part = str | Table | Callable[[], "Chart"] | None  # A chart is made only for HTML.


class _Shown(ABC):
    @abstractmethod
    def _parts(self) -> Iterator[_Part]: ...

    def __repr__(self) -> str:
        parts = (part for part in self._parts() if part and not callable(part))
        return "\n\n".join(_table_text(part) if isinstance(part, Table) else _said(part) for part in parts)

    def _repr_html_(self) -> str:
        return _FRAME.format("".join(_html(part) for part in self._parts() if part))


class ShownStats(_Shown):
    """Each version's failure rates. Of many versions it shows the latest few, and `to_dict` has them all."""

    def __init__(self, project: Project, result: StatsResult) -> None:
        self._result = result
        self._versions = shown_stats(project, result.versions)
        self._trend = failure_rates(result.versions, trend_order(project, (v.model_version for v in result.versions)))

    def to_dict(self) -> dict[str, Any]:
        """What `stats --json` prints."""
        return _as_json(self._result.to_dict())

    def _parts(self) -> Iterator[_Part]:
        from llm_triage.analytics.charts.compare import rate_title
        from llm_triage.analytics.charts.overview import distribution
        from llm_triage.analytics.charts.trend import rate_line

        if not (versions := self._versions):
            yield Message("said.no_records")
            return
        if len(versions) < (in_all := len(self._result.versions)):
            yield Message("python.latest_versions", shown=len(versions), versions=in_all)
            if self._trend:
                yield partial(
                    rate_line, self._trend, rate_title(covers_content=not caution(passes(self._result.versions)))
                )
                yield Message("versions.own_prompts")
        yield rate_table(versions)
        if found := [category for category in FAILURES if any(v.counts[category] for v in versions)]:
            yield partial(distribution, versions)
            rows = [(display_name(each), *(estimate_text(v.rates[each]) for v in versions)) for each in found]
            yield Table([*headings("category"), *(v.model_version for v in versions)], rows)
        passed = passes(versions)
        if modes := [each for each in self._result.modes if each.version in passed]:
            yield from (Table(rate_headings(), list(map(rate_cells, modes))), rate_caption(modes))
        yield caution(passed)


class ShownComparison(_Shown):
    """The verdict on two versions or temperatures, and the changes behind it."""

    def __init__(self, project: Project, result: CompareResult) -> None:
        self._result = result
        self._outline = outline(project, result)

    def to_dict(self) -> dict[str, Any]:
        """What `compare --json` prints."""
        return _as_json(self._result.to_dict())

    def _parts(self) -> Iterator[_Part]:
        from llm_triage.analytics.charts.compare import difference_chart, tally_chart

        found = self._result.comparison
        charts: dict[str, _Part] = {
            "scores": partial(tally_chart, [each.change for each in found.scores]),
            "changes": partial(difference_chart, found),
        }
        for name, section in self._outline.items():
            yield from (charts.get(name), *section)
        yield from found.notes


def _as_json(value: dict[str, Any]) -> dict[str, Any]:
    """With only the types of JSON: no tuple, enum, message or NumPy number."""
    return dict(json.loads(json.dumps(value)))


def _said(text: object) -> str:
    return visible(said(text))


def _table_text(table: Table) -> str:
    from rich import console, text
    from rich import table as grids

    grid = grids.Table(box=None, pad_edge=False)
    for heading in table.headings:
        grid.add_column(text.Text(_said(heading)), overflow="fold")
    for row in table.rows:
        grid.add_row(*(text.Text(_said(cell)) for cell in row))
    out = StringIO()
    console.Console(file=out, width=_TEXT_WIDTH, force_jupyter=False, color_system=None).print(grid)
    return "\n".join(map(str.rstrip, out.getvalue().splitlines()))


def _html(part: str | Table | Callable[[], "Chart"]) -> str:
    from llm_triage.analytics.charts.svg import to_svg

    def row(tag: str, cells: Iterable[object]) -> str:
        return "<tr>" + "".join(_CELL.format(tag=tag, text=escape(_said(cell))) for cell in cells) + "</tr>"

    if isinstance(part, Table):
        body = "".join(row("td", cells) for cells in part.rows)
        return f"<table><thead>{row('th', part.headings)}</thead><tbody>{body}</tbody></table>"
    if isinstance(part, str):
        return f"<p>{escape(_said(part))}</p>"
    return _ON_WHITE.format(to_svg(part(), _CHART_WIDTH))
