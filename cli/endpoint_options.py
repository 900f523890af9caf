"""What the commands that call a language model share."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from llm_triage.cli import output
from llm_triage.core.errors import InputError
from llm_triage.core.message import Message

if TYPE_CHECKING:
    from llm_triage.workflows.project import Project

Url = Annotated[str | None, typer.Option(help="An OpenAI-compatible address, such as http://localhost:8000/v1.")]
JudgeModel = Annotated[str | None, typer.Option(help="The judge's name at that address.")]
Concurrency = Annotated[int | None, typer.Option(help="Calls at a time. Default: 4.")]
MaxTokens = Annotated[int | None, typer.Option(help="The token limit of a reply. Default: 1024.")]
Timeout = Annotated[float | None, typer.Option(help="Seconds to wait for a reply. Default: 120.")]
ReasoningEffort = Annotated[
    str | None,
    typer.Option(help="How long a reasoning model thinks: none, minimal, low, medium, high, xhigh, max or default."),
]
Limit = Annotated[int | None, typer.Option(min=1, metavar="N", help="At most N records.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Count the calls and make none.")]
YesToCalls = Annotated[bool, typer.Option("--yes", help="Do not ask before making the calls.")]


def given(**values: object) -> dict[str, Any]:
    """The options that were not left out."""
    return {name: value for name, value in values.items() if value is not None}


def read_and_tell(path: Path, encoding: str | None) -> str:
    """The file's text. Its encoding is named before any call is made."""
    from llm_triage.workflows.importing.sources import read_text

    text, note = read_text(path, encoding)
    output.tell(note)
    return text


def criteria(project: "Project", rubric: Path | None, encoding: str | None) -> tuple[str, ...]:
    """Those of the file, or else the saved rubric."""
    from llm_triage.workflows.endpoints import judge_settings

    return judge_settings.criteria_in(read_and_tell(rubric, encoding)) if rubric else judge_settings.rubric(project)


def approved(summary: str, calls: int, dry_run: bool, yes: bool) -> bool:
    """Calls cost money and send records away, so their count comes first."""
    output.tell(summary)
    if calls and not dry_run:
        if not (yes or sys.stdin.isatty()):
            raise InputError(Message("option.needs_yes"))
        output.confirm(Message("endpoint.confirm"), yes)
    return not dry_run
