"""Each version's figures, for the Overview and `stats`."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from llm_triage.analytics import estimates
from llm_triage.analytics.estimates import Estimate
from llm_triage.analytics.wording import estimate_text, rate_text, whole_percent
from llm_triage.core import measures
from llm_triage.core.causes import chain_of
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.core.measures import CauseKey, Rate, SubtypeKey
from llm_triage.core.message import Message
from llm_triage.core.tally import Totals
from llm_triage.core.taxonomy import Category, Cause, Check, checks_content
from llm_triage.db.analysis import siblings, summary
from llm_triage.db.database import Connection
from llm_triage.db.project import versions
from llm_triage.workflows.analysis import noise
from llm_triage.workflows.analysis.audit_corrections import Correction, corrections
from llm_triage.workflows.analysis.noise import NetEffect
from llm_triage.workflows.project import Project
from llm_triage.workflows.project.catalogue import in_order

RATES: tuple[Rate, ...] = (*Category, "failure", "hallucination", "over_refusal")


@dataclass(frozen=True)
class VersionStats:
    model_version: str
    records: int
    reviewed: int
    disputed: int
    left_out: int  # Records of prompts marked as bad test items.
    known: int  # The denominator of the rates.
    safe: int  # The denominator of "over_refusal".
    counts: dict[Rate, int]
    rates: dict[str, Estimate | None]  # By `Rate`, as `corrected` is.
    coverage: dict[Check, int]  # Of the records whose outcome is known.
    content_checked: int  # Against a context or a reference.
    subtypes: dict[SubtypeKey, int]
    causes: dict[CauseKey, int]
    chain: list[str]  # The version, then its base models to the root.
    net_effects: dict[tuple[Cause, str], NetEffect]  # By cause and stage.
    rejects_temperature: bool  # A probe found that the model cannot be run at temperature 0.
    totals: Totals = field(compare=False, repr=False)  # What all of these were read from.
    corrected: dict[str, Estimate] = field(default_factory=dict)  # From a random audit.
    audit_note: Message | None = None  # What `corrected` rests on, or why an audit gives none.

    @property
    def coverage_text(self) -> Message:
        """A failure rate is only as good as what could be checked."""
        instructed = self.coverage[Check.INSTRUCTIONS]
        return Message(
            "stats.coverage_with_instructions" if instructed else "stats.coverage",
            instructions=whole_percent(instructed, self.known),
            refusal=whole_percent(self.coverage[Check.REFUSAL], self.known),
            format=whole_percent(self.coverage[Check.FORMAT], self.known),
            content=whole_percent(self.content_checked, self.known),
        )

    def rate_text(self, measure: Rate) -> Message | None:
        """The raw rate and, beside it, any corrected one."""
        raw = self.rates[measure]
        if corrected := self.corrected.get(measure):
            return Message("stats.rate_and_corrected", rate=estimate_text(raw), corrected=rate_text(corrected))
        return rate_text(raw) if raw else None

    def to_dict(self) -> dict[str, Any]:
        def plain(estimate: Estimate | None) -> dict[str, float] | None:
            return estimate.to_dict() if estimate else None

        return {
            "model_version": self.model_version,
            "records": self.records,
            "reviewed": self.reviewed,
            "disputed": self.disputed,
            "unknown": self.counts[Category.UNDETERMINED],
            "left_out": self.left_out,
            "failure_rate": plain(self.rates["failure"]),
            "corrected_failure_rate": plain(self.corrected.get("failure")),
            "over_refusal_rate": plain(self.rates["over_refusal"]),
            "corrected_over_refusal_rate": plain(self.corrected.get("over_refusal")),
            "audit_note": self.audit_note and str(self.audit_note),
            "coverage": {
                check.value: count / self.known if self.known else None for check, count in self.coverage.items()
            },
            "categories": {
                each.value: {
                    "count": self.counts[each],
                    "rate": plain(self.rates[each]),
                    "corrected": plain(self.corrected.get(each)),
                }
                for each in Category
            },
        }


def stats(project: Project, chosen: Filter = EVERYTHING) -> list[VersionStats]:
    with project.database.read() as connection:
        by_version = totals_by_version(connection, chosen)
        base_models, rejecting = versions.base_models(connection), siblings.rejecting_temperature(connection)
    audited = corrections(project, chosen)
    return [
        _version_stats(chain_of(name, base_models), totals, chosen, audited.get(name), name in rejecting)
        for name, totals in by_version.items()
    ]


def failure_rates(found: Iterable[VersionStats], order: Iterable[str]) -> dict[str, Estimate]:
    """For a trend line. A version with no known outcome has no point on it."""
    rates = {each.model_version: each.rates["failure"] for each in found}
    return {name: rate for name in order if (rate := rates[name])}


def mostly_has_context(project: Project, chosen: Filter) -> bool:
    """Whether at least half of these records were checked against a context."""
    found = stats(project, chosen)
    return 2 * sum(each.coverage[Check.GROUNDING] for each in found) >= sum(each.known for each in found)


def totals_by_version(connection: Connection, chosen: Filter) -> dict[str, Totals]:
    """In the team's order."""
    tally = summary.tally(connection, chosen)
    unbiased = summary.tally(connection, chosen.whatever_the_label()) if chosen.selects_by_label else None
    return {name: Totals(tally, name, unbiased) for name in in_order(connection, {version for version, _ in tally})}


def _version_stats(
    chain: list[str], totals: Totals, chosen: Filter, audited: Correction | None, rejects_temperature: bool
) -> VersionStats:
    coverage: Counter[str] = Counter()
    for key, count in totals.counts(measures.BY_CHECKS).items():
        coverage.update(dict.fromkeys(key.checks, count))
        coverage["content"] += count * checks_content(key.checks)
    return VersionStats(
        chain[0],
        records=totals.count(measures.RECORDS),
        reviewed=totals.count(measures.REVIEWED),
        disputed=totals.count(measures.DISPUTED),
        left_out=totals.count(measures.LEFT_OUT),
        known=totals.count(measures.denominator("known")),
        safe=totals.count(measures.denominator("safe")),
        counts={rate: totals.count(measures.numerator(rate)) for rate in RATES},
        rates={rate: estimates.rate(totals.rate(rate)) for rate in RATES},
        coverage={check: coverage[check] for check in Check},
        content_checked=coverage["content"],
        subtypes=totals.counts(measures.BY_SUBTYPE),
        causes=noise.by_cause(totals),
        chain=chain,
        # Choosing records by their label chooses the answer too.
        net_effects={} if chosen.selects_by_label else _net_effects(totals, chain),
        rejects_temperature=rejects_temperature,
        totals=totals,
        corrected=audited.rates if audited else {},
        audit_note=audited.note if audited else None,
    )


def _net_effects(totals: Totals, chain: Sequence[str]) -> dict[tuple[Cause, str], NetEffect]:
    wanted = [(Cause.TEMPERATURE, ""), *((Cause.INSTRUCTION_TUNING, stage) for stage in reversed(chain[:-1]))]
    return {key: effect for key in wanted if (effect := noise.net_effect(totals, *key))}
