"""The result of `compare`, with its JSON. The command and the Python interface share it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from llm_triage.analytics.analysis.matching import By
from llm_triage.analytics.analysis.scores import Score
from llm_triage.core.filters import Filter
from llm_triage.workflows.analysis.comparing import Compared, ProjectComparison, compare
from llm_triage.workflows.analysis.trained_prompts import Apart, apart
from llm_triage.workflows.project import Project


class CompareResult(NamedTuple):
    comparison: ProjectComparison
    training: Apart | None

    def to_dict(self) -> dict[str, Any]:
        return self.comparison.to_dict() | {"training": self.training and self.training.to_dict()}


def compare_result(
    project: Project, a: Compared, b: Compared, by: By, chosen: Filter, scores: Sequence[Score]
) -> CompareResult:
    found = compare(project, a, b, by, chosen, scores)
    return CompareResult(found, apart(project, found.a, found.b, found.by, chosen, scores))
