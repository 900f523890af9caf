"""The results of `stats` and `compare`, with their JSON. The commands and the Python interface share them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from llm_triage.analytics.analysis.matching import By
from llm_triage.analytics.analysis.scores import Score
from llm_triage.core.filters import Filter
from llm_triage.workflows.analysis.comparing import Compared, ProjectComparison, compare
from llm_triage.workflows.analysis.graders import GraderReason, reasons
from llm_triage.workflows.analysis.mode_rates import ModeRate, mode_rates
from llm_triage.workflows.analysis.passes import Passes, passes
from llm_triage.workflows.analysis.stats import VersionStats, stats
from llm_triage.workflows.analysis.trained_prompts import Apart, apart
from llm_triage.workflows.project import Project


class StatsResult(NamedTuple):
    versions: list[VersionStats]
    passes: dict[str, Passes]  # By version.
    reasons: list[GraderReason]
    modes: list[ModeRate]

    def to_dict(self) -> dict[str, Any]:
        return {"versions": [self._version(each) for each in self.versions]}

    def _version(self, version: VersionStats) -> dict[str, Any]:
        name = version.model_version
        return version.to_dict() | {
            "passes": self.passes[name]._asdict(),
            "modes": {each.mode.name: each.to_dict() for each in self.modes if each.version == name},
            "grader_reasons": [
                {"reason": each.text, "count": each.by_version[name]} for each in self.reasons if each.by_version[name]
            ],
        }


class CompareResult(NamedTuple):
    comparison: ProjectComparison
    training: Apart | None

    def to_dict(self) -> dict[str, Any]:
        return self.comparison.to_dict() | {"training": self.training and self.training.to_dict()}


def stats_result(project: Project, chosen: Filter) -> StatsResult:
    versions = stats(project, chosen)
    passed, given = passes(project, chosen, versions), reasons(project, chosen)
    return StatsResult(versions, passed, given, mode_rates(project, chosen))


def compare_result(
    project: Project, a: Compared, b: Compared, by: By, chosen: Filter, scores: Sequence[Score]
) -> CompareResult:
    found = compare(project, a, b, by, chosen, scores)
    return CompareResult(found, apart(project, found.a, found.b, found.by, chosen, scores))
