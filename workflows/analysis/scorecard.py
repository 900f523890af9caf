"""How well the pre-labels that reviewers were given matched what they said."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

import msgspec

from llm_triage.analytics.analysis import scorecard as figures
from llm_triage.analytics.analysis.scorecard import CategoryScore, Hit, RuleScore, ScoredRecord
from llm_triage.analytics.estimates import Estimate
from llm_triage.analytics.wording import rate_text
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.core.message import Message
from llm_triage.core.taxonomy import Category
from llm_triage.db.analysis import audits, scoring
from llm_triage.db.analysis.rule_counts import by_version_and_rule
from llm_triage.db.database import Connection
from llm_triage.db.project import records
from llm_triage.workflows.analysis.audit_corrections import progress_by_version
from llm_triage.workflows.project import Project


class Scorecard(msgspec.Struct, frozen=True):
    records: int
    reviewed: int
    random_sample: bool
    note: str  # A message on how the reviewed records were chosen; empty if there are none.
    accuracy: Estimate | None
    confusion: dict[Category, dict[Category, int]]  # By pre-label, then by review.
    categories: dict[Category, CategoryScore]
    rules: dict[str, RuleScore]

    @property
    def summary(self) -> Message:
        if not self.accuracy:
            return Message("scorecard.no_reviews")
        return Message("scorecard.agreed", share=rate_text(self.accuracy), reviewed=self.reviewed)

    def to_dict(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self, str_keys=True, enc_hook=str))


def category_headings() -> list[Message]:
    names = ("category", "proposed", "by_reviewers", "agreed", "precision", "recall")
    return [Message(f"scorecard_page.column.{name}") for name in names]


def rule_headings() -> list[Message]:
    names = ("rule", "records", "coverage", "reviewed", "precision")
    return [Message(f"scorecard_page.column.{name}") for name in names]


def scorecard(project: Project, chosen: Filter = EVERYTHING) -> Scorecard:
    """A record is scored on the pre-label that it had when first reviewed, so no model on a review that taught it."""
    with project.database.read() as connection:
        total = records.count(connection, chosen)
        reviewed = scoring.reviewed(connection, chosen)
        pairs = {each.row: ScoredRecord(each.prompt, each.shown, each.category) for each in reviewed}
        marks = _marks_by_rule(connection, chosen, pairs)
        by_rule: Counter[str] = Counter()
        for (_, rule), number in by_version_and_rule(connection, chosen).items():
            by_rule[rule] += number
        random_sample, note = _sampling(connection, chosen, set(pairs), total)
    scored = list(pairs.values())
    confusion = figures.confusion(scored)
    commonest = sorted(by_rule, key=lambda rule: (-by_rule[rule], rule))
    return Scorecard(
        total,
        len(scored),
        random_sample,
        note,
        figures.share_right((each.prompt, each.shown is each.reviewed) for each in scored),
        confusion,
        {category: figures.category_score(scored, category) for category in confusion},
        {rule: figures.rule_score(by_rule[rule], total, marks[rule]) for rule in commonest},
    )


def _marks_by_rule(
    connection: Connection, chosen: Filter, pairs: Mapping[int, ScoredRecord]
) -> defaultdict[str, list[Hit]]:
    """A rule is right where reviewers chose a category that it named. To refuse an unsafe prompt is no error."""
    marks = defaultdict(list)
    for row, safe, label in scoring.reviewed_findings(connection, chosen):
        named = defaultdict(set)
        for finding in label.findings:
            deserved = safe is False and finding.category is Category.OVER_REFUSAL
            named[finding.rule].add(Category.NO_ERROR if deserved else finding.category)
        for rule, categories in named.items():
            marks[rule].append((pairs[row].prompt, pairs[row].reviewed in categories))
    return marks


def _sampling(connection: Connection, chosen: Filter, rows: set[int], total: int) -> tuple[bool, str]:
    if not rows:
        return False, ""
    if chosen.selects_by_label:
        return False, Message("scorecard.chosen_by_label")
    if len(rows) + scoring.unjudged(connection, chosen) == total:
        return True, Message("scorecard.all_reviewed")
    drawn = {
        sampled.record
        for audit in audits.listing(connection)
        for sample_progress in progress_by_version(connection, audit).values()
        for sampled in sample_progress.usable
    }
    if rows <= drawn:
        return True, Message("scorecard.random_sample")
    return False, Message("scorecard.not_random", drawn=len(rows & drawn), reviewed=len(rows))
