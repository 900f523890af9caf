"""Failed episodes by the tool and by the turn at which they first went wrong, for each version."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from llm_triage.analytics.charts.parts import Chart, count_grid
from llm_triage.analytics.palette import CATEGORY_COLOURS
from llm_triage.core.message import Message, words
from llm_triage.core.taxonomy import Category

MOST_TOOLS = 12
_MOST_RANGES = 10


def by_tool(counts: Mapping[tuple[str, str | None], int], records: Mapping[str, int]) -> Chart:
    """The tools that fail most come first, and the rarest share a row. `records` are each version's."""
    totals: Counter[str | None] = Counter()
    for (_, tool), count in sorted(counts.items(), key=lambda item: item[0][1] or ""):
        totals[tool] += count
    names = {tool: Message("steps.reply") if tool is None else tool for tool, _ in totals.most_common(MOST_TOOLS)}
    others = Message("steps.other_tools")
    cells: Counter[tuple[str, str]] = Counter()
    for (version, tool), count in counts.items():
        cells[version, names.get(tool, others)] += count
    return _grid(cells, [*names.values(), *[others] * (len(totals) > MOST_TOOLS)], records, words("axis.tool"))


def by_turn(counts: Mapping[tuple[str, int], int], records: Mapping[str, int]) -> Chart:
    """Turns are grouped into equal ranges, and numbered from 0 as on the card and in exports."""
    turns = [turn for _, turn in counts]
    width = 1 if max(turns) - min(turns) < _MOST_RANGES else 5 * math.ceil((max(turns) + 1) / (5 * _MOST_RANGES))
    names = {
        place: Message("steps.turn", turn=place)
        if width == 1
        else Message("steps.turns", first=place * width, last=(place + 1) * width - 1)
        for place in range(min(turns) // width, max(turns) // width + 1)
    }
    cells: Counter[tuple[str, str]] = Counter()
    for (version, turn), count in counts.items():
        cells[version, names[turn // width]] += count
    return _grid(cells, list(names.values()), records, words("axis.step"))


def _grid(cells: Mapping[tuple[str, str], int], order: Sequence[str], records: Mapping[str, int], title: str) -> Chart:
    marks = [
        {
            "version": version,
            "row": place,
            "count": count,
            "share": count / records[version],
            "description": Message("steps.chart_cell", version=version, place=place, records=count),
        }
        for (version, place), count in cells.items()
        if records.get(version)
    ]
    return count_grid(marks, list(records), order, title, CATEGORY_COLOURS[Category.REASONING])
