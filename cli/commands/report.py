"""One HTML file for a meeting."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from llm_triage.cli import options, output, score_options
from llm_triage.core.message import Message

if TYPE_CHECKING:
    from llm_triage.core.filters import Filter
    from llm_triage.workflows.project import Project

app = typer.Typer()


@app.command()
@options.uses_project
def report(
    project: "Project",
    chosen: "Filter",
    out: Annotated[Path, typer.Option(metavar="FILE", help="The HTML file to write.")],
    earlier: options.Earlier = None,
    newer: options.Newer = None,
    score: score_options.Scores = None,
    lower_is_better: score_options.LowerIsBetter = False,
    lower_score: score_options.LowerScores = None,
) -> None:
    """Write one HTML file for a meeting. It has the verdict, causes, actions and examples, and opens offline."""
    from llm_triage.workflows.analysis.score_choice import chosen_scores
    from llm_triage.workflows.report import reporting

    scores = chosen_scores(score, lower_is_better, lower_score)
    with output.progress_bar() as progress:
        reporting.write(project, out, chosen, earlier, newer, progress, scores)
    output.tell(Message("report.written", path=out))
