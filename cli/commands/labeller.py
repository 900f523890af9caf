"""Improving the pre-labels, and measuring them."""

from typing import TYPE_CHECKING, Annotated

import typer

from llm_triage.cli import options, output
from llm_triage.core.errors import InputError
from llm_triage.core.message import Message

if TYPE_CHECKING:
    from llm_triage.core.filters import Filter
    from llm_triage.workflows.project import Project

app = typer.Typer()


@app.command()
@options.uses_project
def learn(
    project: "Project",
    chosen: "Filter",
    off: Annotated[bool, typer.Option("--off", help="Delete the model and go back to the rules.")] = False,
    json: options.Json = False,
) -> None:
    """Train the pre-labeller on your reviews.

    The model is adopted only if it does better than the current labeller in cross-validation. It then labels every
    unreviewed record, and later imports. The filters choose the reviews to learn from.
    """
    from llm_triage.core.filters import EVERYTHING
    from llm_triage.workflows.labelling import learning

    if off:
        if json or chosen != EVERYTHING:
            raise InputError(Message("learning.off_takes_nothing"))
        with output.progress_bar() as progress:
            changed = learning.switch_off(project, progress)
        output.tell(Message("learning_page.switched_off", changed=changed))
        return
    with output.progress_bar() as progress:
        result = learning.learn(project, chosen, progress)
    if json:
        output.print_json(result.to_dict())
    else:
        output.show(result.summary)


@app.command()
@options.uses_project
def relabel(project: "Project", chosen: "Filter") -> None:
    """Apply the current rules to stored records.

    Reviews and the judge's findings are left alone. A run that was stopped continues where it stopped.
    """
    from msgspec.structs import replace

    from llm_triage.workflows.labelling import prelabelling

    with output.progress_bar() as progress:
        changed = prelabelling.relabel(project, replace(chosen, probes=True), progress)
    output.tell(Message("learning_page.relabelled", changed=changed))


@app.command()
@options.uses_project
def labellers(
    project: "Project",
    on: Annotated[str | None, typer.Option(metavar="NAME", help="Switch this plug-in on.")] = None,
    off: Annotated[str | None, typer.Option(metavar="NAME", help="Switch this plug-in off.")] = None,
) -> None:
    """List the plug-in labellers, or switch one on or off.

    Switching relabels every record of the project. Reviews are left alone.
    """
    from llm_triage.workflows.labelling import switches

    if on is not None and off is not None:
        raise InputError(Message("labellers.one_at_a_time"))
    if (name := off if on is None else on) is not None:
        with output.progress_bar() as progress:
            changed = switches.switch(project, name, on is not None, progress)
        output.tell(Message("labellers.now_off" if on is None else "labellers.now_on", name=name, changed=changed))
    elif found := switches.plugins(project):
        headings = [Message("labellers.plugin_heading"), Message("labellers.state_heading")]
        output.print_table(headings, [(each.name, each.switch.text) for each in found])
    else:
        output.tell(Message("labellers.none_installed"))


@app.command("set-score")
@options.uses_project
def set_score(
    project: "Project",
    column: Annotated[str | None, typer.Argument(help="A numeric column. Leave it out to see the setting.")] = None,
    pass_from: Annotated[float | None, typer.Option(metavar="N", help="N and higher scores pass.")] = None,
    pass_up_to: Annotated[float | None, typer.Option(metavar="N", help="N and lower scores pass.")] = None,
    off: Annotated[bool, typer.Option("--off", help="Stop grading by the score.")] = False,
) -> None:
    """Turn a score into pass or fail.

    The score becomes the grader of the records that have it and no `passed`, in later imports too. Records and
    reviews are left alone.
    """
    from llm_triage.core.scores import ScoreRule
    from llm_triage.workflows.labelling import score_rule

    threshold = pass_up_to if pass_from is None else pass_from
    choices = (pass_from is not None) + (pass_up_to is not None) + off
    if column is None and not choices:
        output.show(score_rule.status(project))
        return
    if choices != 1 or (column is None and not off):
        raise InputError(Message("score_rule.one_choice"))
    with output.progress_bar() as progress:
        if column is None or threshold is None:
            done = score_rule.switch_off(project, column, progress)
        else:
            done = score_rule.set_rule(project, ScoreRule(column, threshold, pass_up_to is not None), progress)
    output.tell(done)


@app.command()
@options.uses_project
def scorecard(project: "Project", chosen: "Filter", json: options.Json = False) -> None:
    """Score the pre-labels against the reviews."""
    from llm_triage.analytics.wording import estimate_text
    from llm_triage.core.glossary import display_name
    from llm_triage.core.message import points
    from llm_triage.workflows.analysis.graders import differences
    from llm_triage.workflows.analysis.scorecard import category_headings, rule_headings, scorecard

    card = scorecard(project, chosen)
    if json:
        output.print_json(card.to_dict())
        return
    output.show(card.summary)
    if card.reviewed:
        output.show(card.note, "")
        output.print_table(
            [Message("scorecard_page.pre_label"), *map(display_name, card.confusion)],
            [(display_name(shown), *row.values()) for shown, row in card.confusion.items()],
            Message("scorecard_page.rows_and_columns"),
        )
        print()
        output.print_table(
            category_headings(),
            [
                (display_name(name), s.proposed, s.reviewed, s.agreed, *map(estimate_text, (s.precision, s.recall)))
                for name, s in card.categories.items()
            ],
        )
    if differing := differences(project, chosen):
        output.show("", *(each.summary for each in differing), Message("grader.how_to_list"))
    if card.rules:
        print()
        output.print_table(
            rule_headings(),
            [
                (name, score.records, f"{points(score.coverage)}%", score.reviewed, estimate_text(score.precision))
                for name, score in card.rules.items()
            ],
        )
