"""Whether one version, or temperature, is better than another."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from llm_triage.cli import options, output, score_options

if TYPE_CHECKING:
    from llm_triage.core.filters import Filter
    from llm_triage.workflows.project import Project

REGRESSION_STATUS = 3  # 1 is an error and 2 a misused flag.

app = typer.Typer()


class CompareBy(StrEnum):
    VERSION = "version"
    TEMPERATURE = "temperature"


@app.command()
@options.uses_project
def compare(
    project: "Project",
    chosen: "Filter",
    a: Annotated[str, typer.Argument(metavar="A", help="The earlier version, or a temperature.")],
    b: Annotated[str, typer.Argument(metavar="B", help="The one to judge against it.")],
    by: Annotated[CompareBy, typer.Option(help="What A and B are.")] = CompareBy.VERSION,
    score: score_options.Scores = None,
    lower_is_better: score_options.LowerIsBetter = False,
    lower_score: score_options.LowerScores = None,
    fail_on_regression: Annotated[
        bool, typer.Option("--fail-on-regression", help=f"Exit with status {REGRESSION_STATUS} if B is worse.")
    ] = False,
    json: options.Json = False,
) -> None:
    """Test whether B fails less or scores better than A. Only the prompts that both have are used."""
    from llm_triage.analytics.analysis.matching import By
    from llm_triage.analytics.table import Table
    from llm_triage.core.message import Message
    from llm_triage.workflows.analysis.compare_outline import outline
    from llm_triage.workflows.analysis.compare_result import compare_result
    from llm_triage.workflows.analysis.score_choice import chosen_scores

    scores = chosen_scores(score, lower_is_better, lower_score)
    found = compare_result(project, a, b, By[by.name], chosen, scores)
    result = found.comparison
    if json:
        output.print_json(found.to_dict())
    else:
        for number, section in enumerate(outline(project, found).values()):
            if number:
                print()
            for part in section:
                if isinstance(part, Table):
                    output.print_table(*part)
                else:
                    output.show(part)
    output.tell(*result.notes)
    if fail_on_regression and json and not result.judges_quality:
        output.warn(result.summary.headline)
    if fail_on_regression and result.regressions:
        output.tell(Message("comparison.regression_in", measures=result.regressions))
        raise typer.Exit(REGRESSION_STATUS)
