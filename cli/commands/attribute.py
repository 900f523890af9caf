"""Why each failure happened."""

from typing import TYPE_CHECKING

import typer

from llm_triage.cli import options, output
from llm_triage.core.message import Message, headings

if TYPE_CHECKING:
    from llm_triage.core.filters import Filter
    from llm_triage.workflows.project import Project

app = typer.Typer()


@app.command()
@options.uses_project
def attribute(project: "Project", chosen: "Filter", json: options.Json = False) -> None:
    """Count failures by cause and training stage. With --json, print a line for each failed record."""
    from llm_triage.workflows.analysis import attributing
    from llm_triage.workflows.analysis.stats import stats

    if json:
        output.print_json_lines(each.to_dict() for each in attributing.attributions(project, chosen))
        return
    versions = stats(project, chosen)
    rows = [
        (version.model_version, *attributing.cause_cells(key), f"{failures:,}")
        for version in versions
        for key, failures in attributing.largest_first(version)
    ]
    if not rows:
        output.tell(Message("said.no_failures"))
        return
    output.print_table(headings("version", *attributing.CAUSE_HEADINGS, "failures"), rows)
    if note := attributing.noise_note(versions):
        print()
        output.show(note)
    missing = attributing.experiments(versions, chosen).missing
    for table in (attributing.net_effect_table(versions), attributing.missing_run_table(missing)):
        if table.rows:
            print()
            output.print_table(*table)
