"""Broken instructions by kind and version."""

from collections import Counter
from collections.abc import Mapping

from llm_triage.analytics.charts.parts import Chart, count_grid
from llm_triage.analytics.palette import CATEGORY_COLOURS
from llm_triage.core.glossary import rule_name
from llm_triage.core.message import Message, words
from llm_triage.core.taxonomy import Category


def by_kind(counts: Mapping[tuple[str, str], int], records: Mapping[str, int]) -> Chart:
    """`counts` are by version and rule. Each is shaded by its share of the version's `records`."""
    cells = [
        {
            "version": version,
            "rule": rule,
            "row": rule_name(rule),
            "count": count,
            "share": count / records[version],
            "description": Message("instructions.chart_cell", version=version, kind=rule_name(rule), records=count),
        }
        for (version, rule), count in sorted(counts.items())
        if records.get(version)
    ]
    totals: Counter[str] = Counter()
    for (_, rule), count in sorted(counts.items()):
        totals[rule_name(rule)] += count
    order = [kind for kind, _ in totals.most_common()]
    return count_grid(
        cells, list(records), order, words("axis.kind"), CATEGORY_COLOURS[Category.FORMATTING], ("version", "rule")
    )
