"""The runs that show why a failure happened."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from llm_triage.cli import endpoint_options as calling
from llm_triage.cli import options, output
from llm_triage.core.errors import InputError
from llm_triage.core.message import Message

if TYPE_CHECKING:
    from llm_triage.core.filters import Filter
    from llm_triage.workflows.project import Project

app = typer.Typer()


@app.command()
@options.uses_project
def probe(
    project: "Project",
    chosen: "Filter",
    url: calling.Url = None,
    model: Annotated[str, typer.Option(help="The version's name at --url, if it differs.")] = "",
    base_model_url: Annotated[str | None, typer.Option(help="The address that serves the base model.")] = None,
    base_model: Annotated[str, typer.Option(help="The base model's name there, if it differs or is not set.")] = "",
    examples: Annotated[Path | None, typer.Option(metavar="FILE", help="Worked examples for the base model.")] = None,
    response_format: Annotated[
        bool, typer.Option(help="Send each record's JSON schema or format, as the original run did.")
    ] = True,
    encoding: options.Encoding = None,
    limit: calling.Limit = None,
    concurrency: calling.Concurrency = None,
    max_tokens: calling.MaxTokens = None,
    reasoning_effort: calling.ReasoningEffort = None,
    timeout: calling.Timeout = None,
    dry_run: calling.DryRun = False,
    yes: calling.YesToCalls = False,
) -> None:
    """Re-run failures at temperature 0 and on the base model.

    The outputs are evidence for `attribute`, and count in no rate. The keys come from LLM_TRIAGE_PROBE_KEY and
    LLM_TRIAGE_BASE_KEY.
    """
    from llm_triage.workflows.endpoints import probing
    from llm_triage.workflows.endpoints.endpoint_settings import Endpoint, Use

    if (base_model or examples) and not base_model_url:
        raise InputError(Message("option.needs_base_url"))
    settings = calling.given(
        concurrency=concurrency, max_tokens=max_tokens, timeout=timeout, reasoning_effort=reasoning_effort
    )
    own = Endpoint(Use.PROBE, url, model, **settings) if url else None
    base = Endpoint(Use.BASE, base_model_url, base_model, **settings) if base_model_url else None
    worked = calling.read_and_tell(examples, encoding) if examples else ""
    with output.progress_bar() as progress:
        planned = probing.plan(project, chosen, own, base, worked, limit, progress, with_format=response_format)
    if not calling.approved(planned.summary, planned.calls, dry_run, yes):
        return
    with output.progress_bar() as progress:
        result = probing.run(project, planned, progress)
    output.tell(result.summary)
    output.warn(*result.warnings)
    raise typer.Exit(1 if result.failures or result.unfinished else 0)
