"""Random audits, which correct the pre-labels' rates."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from llm_triage.cli import options, output
from llm_triage.core.message import Message, sentences

if TYPE_CHECKING:
    from llm_triage.core.filters import Filter
    from llm_triage.workflows.project import Project

app = typer.Typer()

Seed = Annotated[int, typer.Option(help="The same seed draws the same records, so their reviews count again.")]


@app.command()
@options.uses_project
def sample(
    project: "Project",
    chosen: "Filter",
    size: Annotated[int, typer.Argument(metavar="N", help="Records of each version.")],
    seed: Seed = 0,
    ask: Annotated[
        list[str] | None,
        typer.Option(metavar="MODE", help="Ask whether each record has this mode, in place of a review."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what an audit of this size can show.")] = False,
) -> None:
    """Draw a random audit. Its records are printed as `export` prints them, in the order to review them."""
    from llm_triage.workflows.analysis import audit_samples
    from llm_triage.workflows.modes import managing

    about = [managing.named_now(project, name) for name in ask or ()]
    output.tell(audit_samples.reach(project, size, chosen))
    if dry_run:
        return
    audit, new = audit_samples.draw(project, size, seed, chosen, about)
    audit_samples.write_sample(project, audit, sys.stdout.buffer)
    sys.stdout.flush()
    sizes = {name: frozen.everything.records for name, frozen in audit.versions.items()}
    short = {name: held for name, held in sizes.items() if held < size}
    output.warn(*(Message("audit.small_version", version=name, records=held) for name, held in short.items()))
    queue = audit_samples.queue_of(project, audit)
    drawn = Message("audit.drawn" if new else "audit.drawn_before", audit=audit.name)
    if about:
        output.tell(sentences(drawn, Message("mode_audit.answer_it", names=[mode.name for mode in about])))
        return
    output.tell(sentences(drawn, Message("audit.review_it", queue=queue.title) if queue else Message("audit.answered")))


@app.command("plan-review")
@options.uses_project
def plan_review(
    project: "Project",
    chosen: "Filter",
    budget: Annotated[int, typer.Argument(metavar="BUDGET", help="How many reviews there is time for.")],
    earlier: options.Earlier = None,
    newer: options.Newer = None,
    seed: Seed = 0,
) -> None:
    """Queue a new version's review. An audit comes first, then its newly failing records."""
    from llm_triage.workflows.analysis.review_budget import plan

    output.tell(*plan(project, budget, earlier, newer, seed, chosen).steps)
