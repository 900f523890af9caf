"""How far reviewers agree, and deciding where they do not."""

from typing import TYPE_CHECKING, Annotated

import typer

from llm_triage.cli import options, output
from llm_triage.core.message import Message, headings
from llm_triage.core.taxonomy import Category

if TYPE_CHECKING:
    from llm_triage.core.filters import Filter
    from llm_triage.workflows.project import Project

app = typer.Typer()


@app.command()
@options.uses_project
def agreement(project: "Project", chosen: "Filter", json: options.Json = False) -> None:
    """Show how much reviewers agree. It also lists the categories that they confuse."""
    from llm_triage.workflows.review.agreement import CONFUSION_HEADINGS, PAIR_HEADINGS, agreement, coefficient_text

    found = agreement(project, chosen)
    if json:
        output.print_json(found.to_dict())
        return
    output.show(found.summary)
    if found.records:
        output.show(Message("agreement.alpha", alpha=coefficient_text(found.krippendorff_alpha)), "")
        output.print_table(headings(*PAIR_HEADINGS), found.pair_rows())
    if found.confusions:
        print()
        output.print_table(headings(*CONFUSION_HEADINGS), found.confusion_rows())
    output.show("", Message("said.waiting", disputed=found.disputed, deferred=found.deferred, decided=found.decided))
    if found.disputed or found.deferred:
        output.tell(Message("said.how_to_decide"))


@app.command()
@options.uses_project
def decide(
    project: "Project",
    key: Annotated[str, typer.Argument(help="The record's key, as `export` prints it.")],
    category: Annotated[Category, typer.Argument(metavar="CATEGORY", help="Its category from now on.")],
    subtype: Annotated[str | None, typer.Option(help="Its subtype.")] = None,
    note: Annotated[str | None, typer.Option(help="The reason, or the answer to a reviewer's question.")] = None,
    correction: Annotated[str | None, typer.Option(help="The output as it should have been.")] = None,
    bad_item: Annotated[bool, typer.Option("--bad-item", help="Leave its prompt out of every rate.")] = False,
    reviewer: Annotated[str | None, typer.Option(help="Who decides. Default: the system's user name.")] = None,
) -> None:
    """Decide a disputed or deferred record. The decision overrides the reviews."""
    from llm_triage.core.review import Verdict
    from llm_triage.workflows.review.agreement import answer_name, answer_of, decide

    decider = project.acting_as(reviewer.strip()) if reviewer and reviewer.strip() else project
    verdict = Verdict(category, subtype, note=note, correction=correction, bad_item=bad_item)
    output.tell(Message("agreement.decided", answer=answer_name(answer_of(decide(decider, key, verdict)))))
