"""Making, listing and deleting review queues."""

from typing import TYPE_CHECKING, Annotated

import typer

from llm_triage.cli import options, output
from llm_triage.core.message import Message, headings
from llm_triage.core.queue import Ordering

if TYPE_CHECKING:
    from llm_triage.core.filters import Filter
    from llm_triage.workflows.project import Project

app = typer.Typer()
_queue = typer.Typer(no_args_is_help=True)
app.add_typer(_queue, name="queue", help="Share records among reviewers.")


@_queue.command()
@options.uses_project
def create(
    project: "Project",
    chosen: "Filter",
    name: str,
    order: Annotated[Ordering, typer.Option(help="The order of review. `given` is import order.")] = Ordering.RANDOM,
    size: Annotated[int | None, typer.Option(help="The maximum number of records. Default: all.")] = None,
    reviewers: Annotated[int, typer.Option(help="How many people answer each record.")] = 1,
    blind: Annotated[bool, typer.Option("--blind", help="Hide the pre-label and other people's answers.")] = False,
    beside: Annotated[str | None, typer.Option(metavar="VERSION", help="Also show this version's output.")] = None,
    seed: Annotated[int | None, typer.Option(help="Makes the order repeatable.")] = None,
) -> None:
    """Make a queue of the records that the filters match."""
    from urllib.parse import urlencode

    from llm_triage.workflows.review import queues

    queue = queues.create(
        project,
        name,
        chosen,
        ordering=order,
        size=size,
        reviewers=reviewers,
        blind=blind,
        beside_version=beside,
        seed=seed,
    )
    address = f"/review?{urlencode({'queue': queue.name})}"
    output.tell(Message("queue.created", records=queues.progress(project, queue).records, address=address))


@_queue.command("list")
@options.uses_project
def list_queues(project: "Project") -> None:
    """List the queues and their progress."""
    from llm_triage.workflows.review import queues

    rows = []
    for queue in queues.listing(project):
        progress = queues.progress(project, queue)
        blind = Message("said.yes" if queue.blind else "said.no")
        rows.append((queue.name, progress.records, progress.finished, queue.reviewers, blind, queue.ordering))
    output.print_table(headings("queue", "records", "finished", "reviewers", "blind", "order"), rows)


@_queue.command()
@options.uses_project
def delete(project: "Project", name: str) -> None:
    """Delete a queue. Its reviews stay."""
    from llm_triage.workflows.review import queues

    queues.delete(project, name)
    output.tell(Message("said.queue_deleted", name=name))
