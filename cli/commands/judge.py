"""The LLM judge."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from llm_triage.cli import endpoint_options as calling
from llm_triage.cli import options, output
from llm_triage.core.errors import InputError
from llm_triage.core.message import Message

if TYPE_CHECKING:
    from llm_triage.core.filters import Filter
    from llm_triage.workflows.endpoints.endpoint_settings import Endpoint
    from llm_triage.workflows.project import Project

app = typer.Typer()


@app.command()
@options.uses_project
def judge(
    project: "Project",
    chosen: "Filter",
    url: calling.Url = None,
    model: calling.JudgeModel = None,
    check: Annotated[list[str] | None, typer.Option(help="claims (the default), steps or rubric.")] = None,
    rubric: Annotated[Path | None, typer.Option(metavar="FILE", help="Check these criteria, one a line.")] = None,
    trial: Annotated[
        bool, typer.Option("--trial", help="Only score --rubric and the saved rubric against your reviews.")
    ] = False,
    sample: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Only N random prompts that two versions share.")
    ] = None,
    encoding: options.Encoding = None,
    limit: calling.Limit = None,
    concurrency: calling.Concurrency = None,
    max_tokens: calling.MaxTokens = None,
    reasoning_effort: calling.ReasoningEffort = None,
    timeout: calling.Timeout = None,
    dry_run: calling.DryRun = False,
    yes: calling.YesToCalls = False,
    forget: Annotated[bool, typer.Option("--forget", help="Only remove the judge's findings.")] = False,
    clear_cache: Annotated[bool, typer.Option("--clear-cache", help="Only delete every cached reply.")] = False,
) -> None:
    """Have a language model check records.

    The key comes from LLM_TRIAGE_JUDGE_KEY. The endpoint and the rubric are remembered for the next run.
    """
    from llm_triage.workflows.endpoints import judge_settings, judging
    from llm_triage.workflows.project.catalogue import require_known

    if forget or clear_cache:
        if dry_run or limit or sample or trial:
            raise InputError(Message("option.removal_takes_no_limit"))
        if forget:
            output.tell(Message("option.findings_removed", records=judging.forget(project, chosen)))
        if clear_cache:
            output.tell(Message("option.cache_cleared", calls=judging.clear_cache(project)))
        return
    settings = calling.given(
        url=url,
        model=model,
        concurrency=concurrency,
        max_tokens=max_tokens,
        reasoning_effort=reasoning_effort,
        timeout=timeout,
    )
    endpoint = judge_settings.endpoint_with(project, **settings)
    criteria = calling.criteria(project, rubric, encoding)
    if trial:
        if not rubric or check or sample:
            raise InputError(Message("judge.trial.flags"))
        _try_rubric(project, chosen, endpoint, criteria, limit, dry_run, yes)
        return
    names = [*(check or ()), *(["rubric"] if rubric else [])] or ["claims"]
    require_known("check", names, list(judging.Topic))
    with output.progress_bar() as progress:
        plan = partial(judging.plan, project, chosen, endpoint, limit=limit, progress=progress, sample=sample)
        planned = plan([*map(judging.Topic, names)], criteria)
        if not check and planned.needs_rubric and planned.with_own_criteria:
            planned = plan([judging.Topic.RUBRIC], criteria)
    if not calling.approved(planned.summary, planned.calls, dry_run, yes):
        return
    judge_settings.set_endpoint(project, endpoint)
    judge_settings.set_rubric(project, criteria)
    with output.progress_bar() as progress:
        result = judging.run(project, planned, progress)
    output.tell(result.summary)
    output.warn(*result.warnings)
    raise typer.Exit(1 if result.went_wrong else 0)


def _try_rubric(
    project: "Project",
    chosen: "Filter",
    endpoint: "Endpoint",
    criteria: Sequence[str],
    limit: int | None,
    dry_run: bool,
    yes: bool,
) -> None:
    from llm_triage.workflows.endpoints import rubric_trial

    planned = rubric_trial.plan(project, chosen, endpoint, criteria, limit)
    if not calling.approved(planned.summary, planned.calls, dry_run, yes):
        return
    with output.progress_bar() as progress:
        result = rubric_trial.run(project, planned, progress)
    output.show(result.summary, "")
    output.print_table(*result.table())
    output.tell(Message("judge.trial.not_saved"))
    output.warn(*result.warnings)
    raise typer.Exit(1 if result.log.went_wrong else 0)
