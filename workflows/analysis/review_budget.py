"""Plans a limited number of reviews of a new version: an audit first, then the newly failing records."""

from collections.abc import Collection, Iterator
from itertools import accumulate, islice, zip_longest
from typing import NamedTuple

from msgspec.structs import replace

from llm_triage.analytics.analysis.comparison import compare
from llm_triage.analytics.analysis.matching import ANY_FAILURE, COLUMNS
from llm_triage.core.audit import Audit, counted_reviews
from llm_triage.core.errors import InputError
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.core.message import Message
from llm_triage.core.queue import Queue
from llm_triage.db.analysis import audits
from llm_triage.db.analysis.frames import label_frame
from llm_triage.db.database import Connection
from llm_triage.db.project import records
from llm_triage.db.review import reviews
from llm_triage.workflows.analysis import audit_samples
from llm_triage.workflows.analysis.version_pairs import latest_pair
from llm_triage.workflows.project import Project, Role
from llm_triage.workflows.project.catalogue import catalogue, require_known
from llm_triage.workflows.review import queues

SMALLEST_BUDGET = 6
_NEWLY_FAILING_SHARE = 1 / 3  # At most; the audit gets the rest.


class ReviewPlan(NamedTuple):
    audit: Audit
    audit_queue: str | None
    audit_reviews: int  # Still to make: records that have an answer already cost nothing.
    newly_failing_queue: str | None
    newly_failing_reviews: int

    @property
    def steps(self) -> list[Message]:
        return [
            Message("review_plan.audit", queue=self.audit_queue, reviews=self.audit_reviews)
            if self.audit_reviews
            else Message("review_plan.audit_answered", audit=self.audit.name),
            Message("review_plan.newly_failing", queue=self.newly_failing_queue, records=self.newly_failing_reviews)
            if self.newly_failing_queue
            else Message("review_plan.none_newly_failing"),
        ]


def plan(
    project: Project,
    budget: int,
    earlier: str | None = None,
    newer: str | None = None,
    seed: int = 0,
    record_filter: Filter = EVERYTHING,
) -> ReviewPlan:
    """Queues at most `budget` reviews. By default the versions are those of `latest_pair`."""
    project.require(Role.ADMIN, "plan_a_review")
    if not SMALLEST_BUDGET <= budget <= queues.LARGEST:
        raise InputError(Message("review_plan.budget_range", smallest=SMALLEST_BUDGET, largest=queues.LARGEST))
    earlier, newer = _versions(project, record_filter, earlier, newer)
    chosen = replace(record_filter, model_version=(earlier, newer))
    with project.database.read() as connection:
        shuffled = audit_samples.shuffled_versions(connection, seed, chosen)
        failing = list(islice(_newly_failing(connection, chosen, earlier, newer), budget))
        reserved = min(len(failing), int(budget * _NEWLY_FAILING_SHARE))
        turns = list(zip_longest(*(frame["record"].head(budget).tolist() for frame in shuffled.values())))
        unanswered = _unanswered(connection, [row for turn in turns for row in turn if row])
    costs = accumulate(len(unanswered.intersection(turn)) for turn in turns)
    audit = audit_samples.draw(project, sum(cost <= budget - reserved for cost in costs), seed, chosen).audit

    with project.database.read() as connection:
        sample = audits.sample(connection, audit)
        audit_reviews = sum(not sampled.answers for sampled in sample)
        # Showing an audited record here, with its pre-label, would give the pre-label away.
        audited = {sampled.record for sampled in sample}
        rest = [row for row in failing if row not in audited][: budget - audit_reviews]
        keys = [stored.key for stored in records.by_rows(connection, rest)]
    own = audit_samples.queue_of(project, audit)
    follow_up = _queue_follow_up(project, audit, keys, earlier)
    return ReviewPlan(
        audit, own.title if own else None, audit_reviews, follow_up.title if follow_up else None, len(keys)
    )


def follow_up_of(project: Project, audit: Audit) -> Queue | None:
    """The queue of newly failing records that a plan put after the audit."""
    return next((queue for queue in queues.listing(project) if queue.follows_audit == audit.id), None)


def _queue_follow_up(project: Project, audit: Audit, keys: list[str], beside: str) -> Queue | None:
    if keys:
        name = Message("review_plan.queue_name", number=audit.id)
        return queues.create_from_keys(project, name, keys, beside_version=beside, follows_audit=audit.id)
    if earlier := follow_up_of(project, audit):
        queues.delete(project, earlier.name)
    return None


def _versions(project: Project, chosen: Filter, earlier: str | None, newer: str | None) -> tuple[str, str]:
    known = catalogue(project).versions
    require_known("version", [name for name in (earlier, newer) if name is not None], known)
    offered = [name for name in known if name in (chosen.model_version or known)]
    if offered:
        earlier, newer = latest_pair(project, [*offered, newer] if newer else offered, newer, earlier)
    if earlier is None or newer is None or earlier == newer:
        raise InputError(Message("review_plan.needs_two_versions"))
    return earlier, newer


def _newly_failing(connection: Connection, chosen: Filter, earlier: str, newer: str) -> Iterator[int]:
    """One failed record of each prompt that used to pass, if nobody has answered it yet."""
    pairs = compare(label_frame(connection, chosen, COLUMNS), earlier, newer).pairs
    for prompt in pairs.flipped(worse=True):
        yield from _unanswered(connection, [pairs.outputs(int(prompt), ANY_FAILURE, worse=True)[1].record])


def _unanswered(connection: Connection, rows: Collection[int]) -> set[int]:
    histories = reviews.histories(connection, rows)
    return {row for row in rows if not counted_reviews(histories.get(row, ()))}
