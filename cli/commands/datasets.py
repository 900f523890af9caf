"""Listing, renaming and deleting datasets, imports and versions, and setting a base model."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from llm_triage.cli import options, output
from llm_triage.core.message import Message, headings

if TYPE_CHECKING:
    from llm_triage.workflows.project import Project

app = typer.Typer()


@app.command()
@options.uses_project
def datasets(project: "Project") -> None:
    """List the datasets."""
    from llm_triage.workflows.project.catalogue import catalogue

    rows = [(each.name, f"{each.records:,}", f"{each.imported_at:%Y-%m-%d}") for each in catalogue(project).datasets]
    output.print_table(headings("dataset", "records", "imported"), rows)


@app.command("delete-dataset")
@options.uses_project
def delete_dataset(project: "Project", name: str, yes: options.Yes = False) -> None:
    """Delete a dataset and its reviews."""
    from llm_triage.workflows.project import catalogue

    _confirm(catalogue.delete_warning(project, name), yes)
    output.tell(catalogue.delete_dataset(project, name))


@app.command("rename-dataset")
@options.uses_project
def rename_dataset(project: "Project", old: str, new: str) -> None:
    """Rename a dataset. Its records keep their keys and reviews."""
    from llm_triage.workflows.project import renaming

    output.tell(renaming.rename_dataset(project, old, new))


@app.command("rename-version")
@options.uses_project
def rename_version(project: "Project", old: str, new: str, yes: options.Yes = False) -> None:
    """Rename a version, or merge it into another. Its records keep their keys and reviews."""
    from llm_triage.workflows.project import renaming

    if sys.stdin.isatty() and (warning := renaming.merge_warning(project, old, new)):
        _confirm(warning, yes)
    output.tell(renaming.rename_version(project, old, new))


@app.command()
@options.uses_project
def imports(project: "Project") -> None:
    """List the imports. Each has a number that undo-import takes."""
    from llm_triage.workflows.project import past_imports

    output.print_table(headings(*past_imports.HEADINGS), map(past_imports.cells, past_imports.listing(project)))


@app.command("undo-import")
@options.uses_project
def undo_import(
    project: "Project",
    number: Annotated[int, typer.Argument(metavar="N", help="The import's number, from `imports`.")],
    yes: options.Yes = False,
) -> None:
    """Delete one import's records and their reviews."""
    from llm_triage.workflows.project import past_imports

    _confirm(past_imports.undo_warning(project, number), yes)
    output.tell(past_imports.undo_import(project, number))


@app.command("set-base")
@options.uses_project
def set_base(
    project: "Project",
    version: str,
    base: Annotated[str | None, typer.Argument(help="The base model. Leave it out to clear the setting.")] = None,
) -> None:
    """Name the model that a version was tuned from."""
    from llm_triage.workflows.project.catalogue import catalogue, set_base_model

    set_base_model(project, version, base)
    output.tell(Message("said.base_set" if base else "said.base_cleared", version=version, base=base))
    if base and base not in catalogue(project).versions:
        output.warn(Message("catalogue.base_model_not_imported", name=base))


def _confirm(warning: Message, yes: bool) -> None:
    output.confirm(Message("terminal.go_ahead", warning=warning), yes)
