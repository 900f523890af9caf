"""The judge's choice between two versions, prompt by prompt."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from llm_triage.cli import endpoint_options as calling
from llm_triage.cli import options, output

if TYPE_CHECKING:
    from llm_triage.core.filters import Filter
    from llm_triage.workflows.project import Project

app = typer.Typer()


@app.command()
@options.uses_project
def pairwise(
    project: "Project",
    chosen: "Filter",
    a: Annotated[str, typer.Argument(metavar="A", help="The earlier version.")],
    b: Annotated[str, typer.Argument(metavar="B", help="The one to judge against it.")],
    url: calling.Url = None,
    model: calling.JudgeModel = None,
    rubric: Annotated[Path | None, typer.Option(metavar="FILE", help="Criteria. Default: the saved rubric.")] = None,
    encoding: options.Encoding = None,
    sample: Annotated[int | None, typer.Option(min=1, metavar="N", help="Only N random shared prompts.")] = None,
    concurrency: calling.Concurrency = None,
    max_tokens: calling.MaxTokens = None,
    reasoning_effort: calling.ReasoningEffort = None,
    timeout: calling.Timeout = None,
    dry_run: calling.DryRun = False,
    yes: calling.YesToCalls = False,
) -> None:
    """Ask the judge which of two versions is better. Its answers to each prompt give a win rate.

    Each prompt takes two calls, one for each order. The endpoint is the judge's. `compare` shows the result again.
    """
    from llm_triage.workflows.analysis.pairwise import result
    from llm_triage.workflows.endpoints import judge_settings, pair_judging

    settings = calling.given(concurrency=concurrency, max_tokens=max_tokens, timeout=timeout)
    settings |= calling.given(url=url, model=model, reasoning_effort=reasoning_effort)
    endpoint = judge_settings.endpoint_with(project, **settings)
    criteria = calling.criteria(project, rubric, encoding)
    with output.progress_bar() as progress:
        planned = pair_judging.plan(project, (a, b), chosen, endpoint, criteria, sample, progress)
    if not calling.approved(planned.summary, planned.calls, dry_run, yes):
        return
    judge_settings.set_endpoint(project, endpoint)
    with output.progress_bar() as progress:
        done = pair_judging.run(project, planned, progress)
    output.tell(done.summary)
    if found := result(project, a, b, chosen):
        output.print_table(*found.table())
        output.show(*found.notes)
    output.warn(*done.warnings)
    raise typer.Exit(1 if done.log.went_wrong else 0)
