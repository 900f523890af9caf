"""The sentences that open the Overview, each a link to its evidence."""

from collections.abc import Sequence

from llm_triage.analytics.analysis.changes import ChangeResult
from llm_triage.core.filters import Filter
from llm_triage.core.message import words
from llm_triage.dashboard.widgets import filters
from llm_triage.dashboard.widgets.text import Html, NoticeKind, anchor, html, notice
from llm_triage.workflows.analysis.briefing import Briefing, LinkTarget

NOTICE_OF: dict[ChangeResult, NoticeKind] = {
    ChangeResult.WORSE: "warning",
    ChangeResult.BETTER: "success",
    ChangeResult.NO_CHANGE: "info",
}
_PAGES = {
    LinkTarget.COMPARISON: "compare",
    LinkTarget.FAILURES: "records",
    LinkTarget.RECORDS: "records",
    LinkTarget.REVIEW: "review",
    LinkTarget.QUEUE: "queues",
    LinkTarget.AUDIT: "audit",
    LinkTarget.REMEDIES: "actions",
    LinkTarget.IMPORT: "upload",
}


def show(briefing: Briefing, chosen: Filter) -> None:
    """A line each for the verdict, any earlier shift, two facts, and the next step."""
    standing, step, shift = briefing.standing, briefing.next_step, briefing.shift

    def linked(
        text: str, target: LinkTarget | None, records: Filter, pair: Sequence[str] | None = standing.pair
    ) -> Html:
        address = filters.parameters(records)
        if pair and target is LinkTarget.COMPARISON:
            address |= {"model_version": [], "a": [pair[0]], "b": [pair[1]]}
        return anchor(text, _PAGES[target], **address) if target else html(text)

    verdict = linked(standing.headline, LinkTarget.COMPARISON if standing.pair else None, chosen)
    way = linked(words(f"briefing_link.{step.target}"), step.target, step.records) if step.target else ""
    rows = (
        f'<strong>{verdict}</strong> <span class="triage-quiet">{html(standing.caveats or "")}</span>',
        *([linked(*shift, shift.records.model_version)] if shift else []),
        f"{linked(*briefing.failure)} {linked(*briefing.checked)}",
        f"{html(step.text)} <strong>{way}</strong>",
    )
    notice(Html("<br>".join(rows)), NOTICE_OF[standing.result])
