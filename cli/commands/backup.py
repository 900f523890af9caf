"""Copying a whole project."""

from typing import TYPE_CHECKING, Annotated

import typer

from llm_triage.cli import options, output
from llm_triage.core.message import Message

if TYPE_CHECKING:
    from llm_triage.workflows.project import Project

app = typer.Typer()


@app.command()
@options.uses_project
def backup(
    project: "Project",
    target: Annotated[str, typer.Argument(metavar="FILE", help="A new file, or an empty PostgreSQL database's URL.")],
) -> None:
    """Copy the project, even while people work. The copy can be SQLite or PostgreSQL."""
    with output.progress_bar() as progress:
        name = project.back_up(target, progress)
    output.tell(Message("backup.copied", name=name))
