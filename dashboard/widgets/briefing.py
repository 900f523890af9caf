"""The sentences that open the Overview, each with a link to its evidence."""

from typing import Literal

from llm_triage.analytics.analysis.changes import ChangeResult
from llm_triage.core.filters import Filter
from llm_triage.core.message import words
from llm_triage.dashboard.widgets import filters
from llm_triage.dashboard.widgets.text import Html, anchor, html, notice
from llm_triage.workflows.analysis.briefing import Briefing, LinkTarget, Statement

NOTICE_OF: dict[ChangeResult, Literal["warning", "success", "info"]] = {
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
    standing = briefing.standing
    verdict = [f"<strong>{html(standing.headline)}</strong>"]
    if standing.caveats:
        verdict.append(html(standing.caveats))
    if standing.pair:
        verdict.append(
            _link(LinkTarget.COMPARISON, filters.parameters(chosen, model_version=standing.pair), standing.pair)
        )
    statements = (briefing.failure, briefing.checked, briefing.next_step)
    rows = [" ".join(verdict), *(_linked(each, standing.pair) for each in statements)]
    notice(Html("<br>".join(rows)), NOTICE_OF[standing.result])


def _linked(statement: Statement, pair: tuple[str, str] | None) -> str:
    if statement.target is None:
        return html(statement.text)
    return f"{html(statement.text)} {_link(statement.target, filters.parameters(statement.records), pair)}"


def _link(target: LinkTarget, address: dict[str, list[str]], pair: tuple[str, str] | None) -> Html:
    if pair and target is LinkTarget.COMPARISON:
        address = {**address, "model_version": [], "a": [pair[0]], "b": [pair[1]]}
    return anchor(words(f"briefing_link.{target}"), _PAGES[target], **address)
