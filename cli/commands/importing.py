"""Bringing in records and reviews."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from llm_triage.cli import options, output
from llm_triage.core.errors import InputError
from llm_triage.core.message import Message

if TYPE_CHECKING:
    from llm_triage.core.filters import Filter
    from llm_triage.workflows.project import Project

app = typer.Typer()


@app.command("import")
def import_(
    files: Annotated[list[Path], typer.Argument(help="Files or folders, or - for standard input.")],
    dataset: Annotated[
        str | None, typer.Option(metavar="NAME", help="The dataset's name. Default: each file's name.")
    ] = None,
    mapping: options.Map = None,
    fixed: options.Set = None,
    map_label: options.MapLabel = None,
    requests: options.Requests = None,
    encoding: options.Encoding = None,
    skip_bad_rows: options.SkipBadRows = False,
    skip_uneven_rows: options.SkipUnevenRows = False,
    samples: options.Samples = False,
    unit: options.TraceUnit = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace records that were read from these rows in another way.")
    ] = False,
    keep_both: Annotated[
        bool, typer.Option("--keep-both", help="Add rows that are there in an older reading, or under a new name.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Read the files and give the warnings, but store nothing.")
    ] = False,
    db: options.Db = None,
) -> None:
    """Store and pre-label outputs. Importing a file again adds nothing."""
    from llm_triage.workflows.importing.sources import Earlier, Source, sorted_details
    from llm_triage.workflows.importing.storing import import_files
    from llm_triage.workflows.importing.surveying import rehearse
    from llm_triage.workflows.project import open_project

    read_options = options.read_options(
        mapping, fixed, requests, encoding, map_label, samples=samples, skip_uneven_rows=skip_uneven_rows, unit=unit
    )
    if replace and keep_both:
        raise InputError(Message("reimport.replace_and_keep_both"))
    earlier = Earlier.REPLACE if replace else Earlier.KEEP_BOTH if keep_both else Earlier.LEAVE
    sources = [Source(*options.source(file), dataset, read_options, earlier) for file in files]
    project = open_project(db)
    try:
        with output.progress_bar() as progress:
            results = (
                rehearse(project, sources, skip_bad_rows, progress)
                if dry_run
                else import_files(project, sources, skip_bad_rows=skip_bad_rows, progress=progress, warn=output.warn)
            )
    finally:
        project.database.close()
    for result in results:
        details, doubts = sorted_details(result.details)
        output.tell(result.headline, *(f"  {output.say(line)}" for line in details))
        output.warn(*doubts, *result.warnings)
    if dry_run:
        output.tell(Message("reimport.dry_run"))


@app.command("import-reviews")
@options.uses_project
def import_reviews(
    project: "Project",
    chosen: "Filter",
    file: Annotated[Path, typer.Argument(help="Rows of key or id, reviewer and category.")],
    reviewer: Annotated[str | None, typer.Option(help="The reviewer of rows that name no reviewer.")] = None,
    map_label: options.MapLabel = None,
    encoding: options.Encoding = None,
) -> None:
    """Add reviews made elsewhere. Filters say which record an id means."""
    from llm_triage.workflows.review.review_files import import_reviews

    labels = dict(options.pairs("--label", map_label))
    content, name = options.source(file)
    saved = import_reviews(
        project, content, name, chosen=chosen, reviewer=reviewer, label_map=labels, encoding=encoding, tell=output.tell
    )
    output.tell(saved)
