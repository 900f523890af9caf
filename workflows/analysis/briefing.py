"""What a lead wants to know first: how the newest version compares, its largest failure, and what to do next."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from msgspec.structs import replace

from llm_triage.analytics.analysis.changes import ChangeResult
from llm_triage.analytics.analysis.comparison import Comparison
from llm_triage.analytics.analysis.matching import By
from llm_triage.analytics.analysis.shifts import lasting_shift
from llm_triage.analytics.wording import whole_percent
from llm_triage.core.errors import InputError
from llm_triage.core.filters import Filter
from llm_triage.core.message import Message, message_of, sentences
from llm_triage.core.taxonomy import FAILURES, Category
from llm_triage.workflows.analysis import comparing, trained_prompts
from llm_triage.workflows.analysis.passes import Passes, passes_of
from llm_triage.workflows.analysis.stats import VersionStats, stats
from llm_triage.workflows.analysis.version_pairs import MANY_VERSIONS, newer_than, pair_within, trend_order
from llm_triage.workflows.project import Project, blinding

AT_ONCE = 20_000  # Records of two versions. A comparison reads every label, so a larger one waits to be asked for.


class LinkTarget(StrEnum):
    """What shows a statement's evidence, or where its step is taken."""

    COMPARISON = "comparison"
    FAILURES = "failures"
    RECORDS = "records"
    REVIEW = "review"
    QUEUE = "queue"
    AUDIT = "audit"
    REMEDIES = "remedies"
    IMPORT = "import"


class Statement(NamedTuple):
    text: Message
    target: LinkTarget | None = None
    records: Filter = Filter()  # Those it is about.


class VersionStanding(NamedTuple):
    """How the version compares."""

    headline: Message
    pair: tuple[str, str] | None = None  # Earlier and newer.
    comparison: Comparison | None = None
    caveats: Message | None = None
    postponed: bool = False  # The pair is too large to compare unasked.

    @property
    def result(self) -> ChangeResult:
        return self.comparison.result if self.comparison else ChangeResult.NO_CHANGE


class Briefing(NamedTuple):
    standing: VersionStanding
    failure: Statement
    checked: Statement
    next_step: Statement
    shift: Statement | None = None  # Among many versions, the last two say little about an earlier change.


def brief(
    project: Project,
    chosen: Filter,
    versions: Sequence[VersionStats],
    *,
    however_large: bool = False,
) -> Briefing:
    """`versions`, at least one, are those of `chosen`. It holds totals only, never a record's label."""
    # One chosen version is compared with a version outside the filter, as on Compare.
    across = replace(chosen, model_version=()) if len(chosen.model_version) == 1 else chosen
    candidates = versions if across == chosen else stats(project, across)
    sizes = {each.model_version: each.records for each in candidates}
    _, earlier, newer = pair_within(project, list(sizes), chosen.model_version)
    subject = next((each for each in versions if each.model_version == newer), versions[0])
    if earlier is None or earlier == newer:
        standing = VersionStanding(Message("briefing.one_version", version=newer))
    elif sizes[earlier] + sizes[newer] > AT_ONCE and not however_large:
        standing = VersionStanding(Message("briefing.postponed", a=earlier, b=newer), (earlier, newer), postponed=True)
    else:
        standing = _compared(project, across, earlier, newer, [each.model_version for each in versions])

    own, passed = replace(chosen, model_version=(subject.model_version,)), passes_of(subject)
    largest = max(FAILURES, key=subject.counts.__getitem__) if subject.counts["failure"] else None
    return Briefing(
        standing,
        _failure(subject, largest, own),
        _checked(subject, passed, own),
        _next_step(project, standing, subject, passed, largest, own),
        _shift(project, chosen, versions) if len(versions) >= MANY_VERSIONS else None,
    )


def _compared(project: Project, chosen: Filter, a: str, b: str, names: Sequence[str]) -> VersionStanding:
    try:
        comparison = comparing.compare(project, a, b, By.VERSION, chosen)
    except InputError as error:
        return VersionStanding(Message("briefing.not_comparable", a=a, b=b), caveats=sentences(message_of(error)))
    apart, unpaired = trained_prompts.apart(project, a, b, By.VERSION, chosen), newer_than(project, names, b)
    caveats = sentences(
        comparison.label_source.basis,
        apart.warning if apart else None,
        Message("briefing.newer_unpaired", version=unpaired[-1]) if unpaired else None,
    )
    return VersionStanding(comparison.summary.headline, (a, b), comparison, caveats)


def _shift(project: Project, chosen: Filter, versions: Sequence[VersionStats]) -> Statement | None:
    bases = {name for each in versions for name in each.chain[1:]}
    rates = {each.model_version: rate for each in versions if (rate := each.rates["failure"])}
    # Where each version was tuned from the one before, nearly all are base models, and all belong in the line.
    order = trend_order(project, rates.keys() - bases if 2 * len(bases) < len(rates) else rates)
    if (found := lasting_shift([rates[name] for name in order])) is None:
        return None
    last, first = order[found.place - 1 : found.place + 1]
    text = Message("briefing.shift", version=first, before=found.before, after=found.after)
    return Statement(text, LinkTarget.COMPARISON, replace(chosen, model_version=(last, first)))


def _failure(subject: VersionStats, largest: Category | None, own: Filter) -> Statement:
    name = subject.model_version
    if largest is None:
        return Statement(Message("briefing.no_failure", version=name))
    text = Message(
        "briefing.largest_failure",
        version=name,
        category=largest,
        records=subject.counts[largest],
        share=whole_percent(subject.counts[largest], subject.known),
    )
    return Statement(text, LinkTarget.FAILURES, replace(own, category=(largest.value,), in_rates=True))


def _checked(subject: VersionStats, passed: Passes, own: Filter) -> Statement:
    text = Message(
        "briefing.checked",
        records=subject.records,
        checked=whole_percent(subject.counts["failure"] + passed.checked, subject.records),
        reviewed=whole_percent(subject.reviewed, subject.records),
    )
    return Statement(text, LinkTarget.RECORDS, own)


def _next_step(
    project: Project,
    standing: VersionStanding,
    subject: VersionStats,
    passed: Passes,
    largest: Category | None,
    own: Filter,
) -> Statement:
    """The first that applies: what keeps a result from being trusted comes before acting on it."""
    comparison = standing.comparison
    sides = replace(own, model_version=standing.pair or own.model_version)
    unconfirmed = not subject.corrected and subject.reviewed < subject.records
    if queue := blinding.unfinished_queue(project):
        return Statement(Message("next_step.finish_queue", queue=queue.title), LinkTarget.QUEUE)
    if standing.result is ChangeResult.WORSE:
        return Statement(Message("next_step.read_regression"), LinkTarget.COMPARISON, sides)
    if not comparison.judges_quality if comparison else passed.mostly_unchecked and unconfirmed:
        if comparison and (columns := comparing.offered_scores(project)):
            return Statement(Message("next_step.choose_score", column=columns[0]), LinkTarget.COMPARISON, sides)
        return Statement(Message("next_step.check_content"), LinkTarget.AUDIT, sides)
    if largest and not subject.reviewed:
        failures = replace(own, category=(largest.value,))
        return Statement(Message("next_step.review_failures"), LinkTarget.REVIEW, failures)
    if largest:
        return Statement(Message("next_step.choose_remedy"), LinkTarget.REMEDIES, own)
    if unconfirmed:
        return Statement(Message("next_step.find_missed"), LinkTarget.AUDIT, sides)
    return Statement(Message("next_step.import_next"), LinkTarget.IMPORT)
