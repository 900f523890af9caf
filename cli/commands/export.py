"""Taking labelled records out: exports and snapshots."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from llm_triage.cli import options, output
from llm_triage.core.errors import InputError
from llm_triage.core.message import Message, headings

if TYPE_CHECKING:
    from llm_triage.core.filters import Filter
    from llm_triage.workflows.project import Project

app = typer.Typer()
snapshot_app = typer.Typer(help="Freeze a filter's records and labels under a name.", no_args_is_help=True)
app.add_typer(snapshot_app, name="snapshot")


class SplitSide(StrEnum):
    TRAIN = "train"
    TEST = "test"


@app.command()
@options.uses_project
def export(
    project: "Project",
    chosen: "Filter",
    format: Annotated[
        str | None,
        Option(
            help="jsonl, csv, xlsx or parquet; to train on: sft, dpo, kto, contrast or openai. Default: from --out."
        ),
    ] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="The file to write. Default: standard output.")] = None,
    snapshot: Annotated[
        str | None, Option(metavar="NAME", help="Export this snapshot instead of using filters.")
    ] = None,
    split: Annotated[SplitSide | None, Option(help="Only this side of a split by prompt.")] = None,
    test_share: Annotated[float | None, Option(help="The test side's share of the prompts. Default: 0.2.")] = None,
    card: Annotated[Path | None, Option(metavar="FILE", help="Also write a data card, in Markdown.")] = None,
) -> None:
    """Write labelled records, or examples to train on."""
    from llm_triage.core.filters import EVERYTHING
    from llm_triage.workflows.exporting import exports
    from llm_triage.workflows.exporting.splitting import TEST_SHARE, Part, Side

    if snapshot is not None and chosen != EVERYTHING:
        raise InputError(Message("export.snapshot_with_filters"))
    if test_share is not None and not split:
        raise InputError(Message("export.test_share_needs_split"))
    source, format = chosen if snapshot is None else snapshot, format or exports.format_of(out)
    if format in ("xlsx", "parquet") and not out and sys.stdout.isatty():
        raise InputError(Message("export.not_for_terminal", format=format))
    part = Part(Side(split), TEST_SHARE if test_share is None else test_share) if split else None
    with output.progress_bar() as progress:
        result = exports.export(project, source, format, out or sys.stdout.buffer, progress, part=part, card=card)
    counts, remembered = result.card.counts, exports.is_remembered(format, part)
    if out or remembered:
        output.tell(Message("export.wrote_to" if out else "export.wrote", written=result.summary, path=out))
    if remembered:
        output.tell(Message("export.left_out", left_out=counts.left_out.total(), selected=counts.selected))
        output.tell(
            *(
                "  " + output.say(Message("said.left_out", why=why, records=records))
                for why, records in counts.left_out_rows()
            )
        )
    output.warn(*result.warnings)


@app.command("forget-training")
@options.uses_project
def forget_training(project: "Project", yes: options.Yes = False) -> None:
    """Forget which prompts were exported for training. Their train or test side is forgotten too."""
    from llm_triage.workflows.exporting import splitting

    output.confirm(Message("said.ask_forget"), yes)
    splitting.forget(project)
    output.tell(Message("said.forgotten"))


@snapshot_app.command()
@options.uses_project
def create(project: "Project", chosen: "Filter", name: str) -> None:
    """Freeze the records that the filters match."""
    from llm_triage.workflows.exporting import snapshots

    with output.progress_bar() as progress:
        made = snapshots.freeze(project, name, chosen, progress)
    output.tell(Message("snapshot.frozen", records=made.records, name=made.name))


@snapshot_app.command("list")
@options.uses_project
def listing(project: "Project") -> None:
    """List the snapshots."""
    from llm_triage.workflows.exporting import snapshots

    output.print_table(headings(*snapshots.HEADINGS), map(snapshots.cells, snapshots.listing(project)))


@snapshot_app.command()
@options.uses_project
def delete(project: "Project", name: str, yes: options.Yes = False) -> None:
    """Delete a snapshot. Its records and their reviews stay."""
    from llm_triage.workflows.exporting import snapshots

    output.confirm(Message("said.ask_delete_snapshot", name=name), yes)
    snapshots.delete(project, name)
    output.tell(Message("said.snapshot_deleted", name=name))
