"""A comparison in reading order, for the command and for a notebook."""

from collections.abc import Iterator

from llm_triage.analytics.analysis.scope import ways_forward
from llm_triage.analytics.analysis.tables import change_table, score_table
from llm_triage.analytics.table import Table
from llm_triage.core.message import Message
from llm_triage.workflows.analysis.compare_result import CompareResult
from llm_triage.workflows.analysis.comparing import offered_scores
from llm_triage.workflows.analysis.mode_changes import mode_caption, mode_table
from llm_triage.workflows.project import Project

Section = list[str | Table]


def outline(project: Project, result: CompareResult) -> dict[str, Section]:
    """The sections that this comparison has, by name. Its notes are in none of them."""
    return dict(_sections(project, result))


def _sections(project: Project, result: CompareResult) -> Iterator[tuple[str, Section]]:
    found, training = result.comparison, result.training
    if training:
        yield "trained_on", [training.warning, training.table()]
    heading = [Message("compare_command.all_paired")] if training else []
    yield "verdict", [*heading, found.summary.headline, *found.summary.details, found.basis]
    if found.scores:
        yield "scores", [score_table([each.change for each in found.scores], found.names)]
    yield "changes", [change_table(found)]
    yield "prompts", [found.newly_changed, *filter(None, [found.trials_text])]
    if found.modes:
        yield "modes", [mode_table(found.modes, found.names), mode_caption(found.modes)]
    if found.pairwise:
        yield "pairwise", [found.pairwise.table(), *found.pairwise.notes]
    if not found.judges_quality:
        yield "ways_forward", [Message("scope.ways_forward"), *ways_forward(offered_scores(project))]
