"""A named list of records to review."""

from datetime import datetime
from enum import StrEnum

import msgspec

from llm_triage.core.message import Message


class Ordering(StrEnum):
    RANDOM = "random"
    STRATIFIED = "stratified"
    LEAST_CONFIDENT = "least-confident"
    GIVEN = "given"


class Queue(msgspec.Struct, frozen=True, kw_only=True):
    id: int = 0  # Until it is stored.
    name: str
    ordering: Ordering
    reviewers: int  # How many people answer each record.
    blind: bool
    afresh: bool  # Reviews made outside the queue do not count, and none is offered for reuse.
    beside_version: str | None = None  # Its output for the same prompt is shown beside each record.
    created_by: str
    created_at: datetime | None = None
    audit: int | None = None  # The id of the audit whose sample it serves.
    follows_audit: int | None = None  # The id of the audit after which it serves the newly failing records.

    @property
    def title(self) -> str:
        """The name to show. An audit's queues are stored under English names, and shown in the reader's language."""
        if self.audit is not None:
            own = Message("audit.name", number=self.audit)
        elif self.follows_audit is not None:
            own = Message("review_plan.queue_name", number=self.follows_audit)
        else:
            return self.name
        return own if own == self.name else self.name


class QueueProgress(msgspec.Struct, frozen=True):
    records: int
    finished: int  # Records that have all their reviewers, or a decision.
    reviews_left: int
    deferred: int  # Unfinished records that the person asking has deferred.
    seconds_each: float | None  # The median of the queue's latest reviews.

    @property
    def seconds_left(self) -> float | None:
        return None if self.seconds_each is None else self.seconds_each * self.reviews_left
