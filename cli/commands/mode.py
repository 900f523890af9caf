"""A team's own failure modes."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from llm_triage.cli import options, output
from llm_triage.core.message import Message
from llm_triage.core.taxonomy import Category

if TYPE_CHECKING:
    from llm_triage.core.filters import Filter
    from llm_triage.workflows.project import Project

app = typer.Typer()
group = typer.Typer(no_args_is_help=True)
app.add_typer(group, name="mode", help="Name your own kinds of failure, and find their records.")

_DEFINITION = typer.Option(metavar="TEXT", help="What an output with this mode does wrong.")
_COLUMNS = ("name", "category", "present", "absent", "disputed", "definition")
_CATEGORY = typer.Option(metavar="NAME", help="The category of failure that it belongs to.")


@group.command()
@options.uses_project
def add(
    project: "Project",
    name: str,
    definition: Annotated[str, _DEFINITION] = "",
    category: Annotated[Category, _CATEGORY] = Category.OTHER,
) -> None:
    """Add a mode."""
    from llm_triage.workflows.modes import managing

    mode = managing.add(project, name, definition, category)
    output.tell(Message("mode.added", name=mode.name, category=mode.category))


@group.command()
@options.uses_project
def mark(
    project: "Project",
    chosen: "Filter",
    name: str,
    file: Annotated[Path, typer.Argument(help="Rows of key or id, reviewer and present.")],
    reviewer: Annotated[str | None, typer.Option(help="The reviewer of rows that name no reviewer.")] = None,
    encoding: options.Encoding = None,
) -> None:
    """Mark records as having a mode or not. Filters say which record an id means."""
    from llm_triage.workflows.modes import managing
    from llm_triage.workflows.modes.mark_files import import_marks

    mode = managing.named_now(project, name)
    saved = import_marks(
        project, mode, *options.source(file), chosen=chosen, reviewer=reviewer, encoding=encoding, tell=output.tell
    )
    output.tell(saved)


@group.command("list")
@options.uses_project
def list_modes(project: "Project", chosen: "Filter", as_json: options.Json = False) -> None:
    """List the modes, and how many records people have marked for each."""
    from llm_triage.core.glossary import display_name
    from llm_triage.workflows.modes import marking

    counts = marking.counts(project, chosen)
    rows = [
        (mode.name, mode.category, present, absent, disputed, mode.definition)
        for mode, present, absent, disputed in counts
    ]
    if as_json:
        output.print_json([dict(zip(_COLUMNS, row, strict=True)) for row in rows])
    elif rows:
        named = [(name, display_name(category), *rest) for name, category, *rest in rows]
        output.print_table([Message(f"mode_list.{column}") for column in _COLUMNS], named)
    else:
        output.tell(Message("mode.none", fix=Message("mode.add_one")))


@group.command()
@options.uses_project
def edit(
    project: "Project",
    name: str,
    definition: Annotated[str | None, _DEFINITION] = None,
    category: Annotated[Category | None, _CATEGORY] = None,
) -> None:
    """Change a mode's definition, or move it to another category."""
    from llm_triage.workflows.modes import managing

    mode = managing.edit(project, managing.named_now(project, name), definition=definition, category=category)
    output.tell(Message("mode.saved", name=mode.name, category=mode.category))


@group.command()
@options.uses_project
def rename(project: "Project", old: str, new: str) -> None:
    """Rename a mode. Its marks, verdicts and action follow."""
    from llm_triage.workflows.modes import managing

    mode = managing.named_now(project, old)
    output.tell(Message("mode.renamed", old=mode.name, new=managing.edit(project, mode, name=new).name))


@group.command()
@options.uses_project
def merge(
    project: "Project",
    name: str,
    into: str,
    ask_again: Annotated[bool, typer.Option("--ask-again", help="Reopen an audit that this would bias.")] = False,
) -> None:
    """Merge the mode NAME into the mode INTO. A record that had either has INTO."""
    from llm_triage.workflows.modes import managing

    mode = managing.named_now(project, name)
    kept = managing.merge(project, mode, managing.named_now(project, into), ask_again=ask_again)
    output.tell(Message("mode.merged", old=mode.name, new=kept.name))


@group.command()
@options.uses_project
def delete(project: "Project", name: str, yes: options.Yes = False) -> None:
    """Delete a mode and its marks. Verdicts keep their category."""
    from llm_triage.workflows.modes import managing

    mode = managing.named_now(project, name)
    output.confirm(Message("terminal.go_ahead", warning=managing.delete_warning(project, mode)), yes)
    managing.delete(project, mode)
    output.tell(Message("mode.deleted", name=mode.name))
