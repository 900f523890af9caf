"""The result of `stats`, with its JSON. The command and the Python interface share it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from llm_triage.analytics.table import Table
from llm_triage.core.filters import Filter
from llm_triage.core.message import headings
from llm_triage.workflows.analysis.graders import GraderReason, reasons
from llm_triage.workflows.analysis.mode_rates import ModeRate, mode_rates
from llm_triage.workflows.analysis.passes import passes_of
from llm_triage.workflows.analysis.stats import VersionStats, stats
from llm_triage.workflows.analysis.version_pairs import shown_versions
from llm_triage.workflows.project import Project


class StatsResult(NamedTuple):
    versions: list[VersionStats]
    reasons: list[GraderReason]
    modes: list[ModeRate]

    def to_dict(self) -> dict[str, Any]:
        return {"versions": [self._version(each) for each in self.versions]}

    def _version(self, version: VersionStats) -> dict[str, Any]:
        name = version.model_version
        return version.to_dict() | {
            "passes": passes_of(version)._asdict(),
            "modes": {each.mode.name: each.to_dict() for each in self.modes if each.version == name},
            "grader_reasons": [
                {"reason": each.text, "count": each.by_version[name]} for each in self.reasons if each.by_version[name]
            ],
        }


def stats_result(project: Project, chosen: Filter) -> StatsResult:
    return StatsResult(stats(project, chosen), reasons(project, chosen), mode_rates(project, chosen))


def shown_stats(project: Project, versions: Sequence[VersionStats]) -> list[VersionStats]:
    """All of a few versions, or the latest of many."""
    by_name = {each.model_version: each for each in versions}
    return [by_name[name] for name in shown_versions(project, list(by_name))]


def rate_table(versions: Sequence[VersionStats]) -> Table:
    """A row for each version."""
    rows = [
        (v.model_version, f"{v.records:,}", f"{v.reviewed:,}", v.rate_text("failure") or "–", v.coverage_text)
        for v in versions
    ]
    return Table(headings("version", "records", "reviewed", "rate_with_interval", "checked"), rows)
