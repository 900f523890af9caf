"""Each version's rates."""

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
def stats(project: "Project", chosen: "Filter", json: options.Json = False) -> None:
    """Count each version's failures by category. Each rate has a 95% interval."""
    from llm_triage.analytics.wording import rate_name, rate_text
    from llm_triage.core.measures import Rate
    from llm_triage.core.taxonomy import Category
    from llm_triage.workflows.analysis.graders import REASONS_SHOWN
    from llm_triage.workflows.analysis.mode_rates import rate_caption, rate_cells, rate_headings
    from llm_triage.workflows.analysis.passes import caution, passes
    from llm_triage.workflows.analysis.stats_result import rate_table, shown_stats, stats_result

    result = stats_result(project, chosen)
    versions, passed, given = result.versions, passes(result.versions), result.reasons
    if chosen.selects_by_label:
        output.warn(Message("stats.among_chosen_labels"))
    if json:
        output.print_json(result.to_dict())
        return
    if not versions:
        output.tell(Message("said.no_records"))
    latest = versions if chosen.model_version else shown_stats(project, versions)
    if earlier := [each for each in versions if each not in latest]:
        output.print_table(*rate_table(earlier))
        output.show(Message("stats.earlier_versions"), "")
    measures: tuple[Rate, ...] = ("failure", "over_refusal", *Category)
    for version in latest:
        rows = [
            (rate_name(measure), f"{version.counts[measure]:,}", rate_text(rate), rate_text(audited) if audited else "")
            for measure in measures
            for rate, audited in [(version.rates[measure], version.corrected.get(measure))]
            if rate and (version.counts[measure] or audited or measure in ("failure", "over_refusal"))
        ]
        title = Message(
            "stats.title", version=version.model_version, records=version.records, reviewed=version.reviewed
        )
        output.print_table(
            ["", *headings("count", "rate"), Message("heading.corrected") if version.corrected else ""], rows, title
        )
        if version.audit_note:
            output.show(version.audit_note)
        if (own := passed[version.model_version]).unchecked:
            output.show(Message("passes.split", checked=own.checked, unchecked=own.unchecked))
        output.show(Message("stats.checked", coverage=version.coverage_text), "")
    if result.modes:
        output.print_table(rate_headings(), map(rate_cells, result.modes))
        output.show(rate_caption(result.modes), "")
    if commonest := given[:REASONS_SHOWN]:
        counts = [(each.text, *(f"{each.by_version[name]:,}" for name in passed)) for each in commonest]
        output.print_table([*headings("graders_reason"), *passed], counts)
        output.show(Message("grader.reasons_shown", shown=len(commonest), count=len(given)), "")
    if warning := caution(passed):
        output.show(warning)
