"""Makes and lists queues. A queue's records and their order are fixed when it is made."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, count, islice, zip_longest
from typing import Any

import msgspec

from llm_triage.core.errors import InputError, NotFoundError
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.core.message import Message
from llm_triage.core.queue import Ordering, Queue, QueueProgress
from llm_triage.core.review import ANSWERED, Status
from llm_triage.db.project import records
from llm_triage.db.review import queues
from llm_triage.workflows.project import Project, Role, blinding
from llm_triage.workflows.project.catalogue import catalogue, require_known

LARGEST = 100_000  # Reviewers wait while a queue is written.
MOST_REVIEWERS = 20
LONGEST_NAME = 200


def create(
    project: Project,
    name: str,
    chosen: Filter = EVERYTHING,
    *,
    ordering: Ordering = Ordering.RANDOM,
    size: int | None = None,
    reviewers: int = 1,
    blind: bool = False,
    beside_version: str | None = None,
    seed: int | None = None,
) -> Queue:
    """A queue of the filter's first `size` records. If it asks for reviewed records, they are reviewed again."""
    afresh = any(status in ANSWERED for status in chosen.status)
    queue = _checked(project, name, ordering, reviewers, blind, afresh, beside_version)
    if size is not None and not 1 <= size <= LARGEST:
        raise InputError(Message("queue.size_range", largest=LARGEST))
    with project.database.read() as connection:
        hidden = blinding.given_away(project, connection, chosen)
        if reviewers == 1 and not chosen.status:  # Reviewed records would be finished already, yet use up the size.
            chosen = msgspec.structs.replace(chosen, status=(Status.UNREVIEWED, Status.DEFERRED))
        candidates = queues.candidates(connection, chosen, hidden)
    if not candidates:
        raise InputError(Message("queue.no_match"))
    if size is None and len(candidates) > LARGEST:
        raise InputError(Message("queue.too_many", matching=len(candidates), largest=LARGEST))
    return _store(project, queue, list(islice(_ordered(candidates, ordering, random.Random(seed)), size)))


def create_from_keys(
    project: Project,
    name: str,
    keys: Sequence[str],
    *,
    blind: bool = False,
    reviewers: int = 1,
    strict_order: bool = False,
    beside_version: str | None = None,
    audit: int | None = None,
    follows_audit: int | None = None,
) -> Queue:
    """A queue of these records, in this order. With `strict_order`, reviews made elsewhere do not count.

    A queue for an audit replaces the audit's earlier one. If another queue has its name, it gets a free one.
    """
    queue = _checked(project, name, Ordering.GIVEN, reviewers, blind, strict_order, beside_version)
    queue = msgspec.structs.replace(queue, audit=audit, follows_audit=follows_audit)
    with project.database.read() as connection:
        rows = records.rows_by_key(connection, keys)
    if missing := [key for key in keys if key not in rows]:
        raise NotFoundError(Message("queue.unknown_key", key=missing[0]))
    if not rows:
        raise InputError(Message("queue.empty"))
    return _store(project, queue, [rows[key] for key in dict.fromkeys(keys)])


def listing(project: Project) -> list[Queue]:
    """Oldest first."""
    with project.database.read() as connection:
        return queues.listing(connection)


def named(project: Project, name: str) -> Queue:
    by_name = {queue.name: queue for queue in listing(project)}
    require_known("queue", [name], list(by_name))
    return by_name[name]


def progress(project: Project, queue: Queue) -> QueueProgress:
    with project.database.read() as connection:
        return queues.progress(connection, queue, project.actor.name)


def delete(project: Project, name: str) -> None:
    """Deletes a queue. Its reviews stay."""
    queue = named(project, name)
    project.require(Role.REVIEWER, "delete_a_queue")
    project.require(role_to_delete(project, queue), "delete_someone_elses_queue")
    with project.database.write() as connection:
        queues.delete(connection, queue)


def role_to_delete(project: Project, queue: Queue) -> Role:
    return Role.REVIEWER if queue.created_by == project.actor.name else Role.ADMIN


def _checked(
    project: Project, name: str, ordering: Ordering, reviewers: int, blind: bool, afresh: bool, beside: str | None
) -> Queue:
    project.require(Role.REVIEWER, "make_a_queue")
    name = name.strip()
    if not 0 < len(name) <= LONGEST_NAME:
        raise InputError(Message("queue.name_length", longest=LONGEST_NAME))
    if not 1 <= reviewers <= MOST_REVIEWERS:
        raise InputError(Message("queue.reviewers_range", most=MOST_REVIEWERS))
    if beside is not None:
        require_known("version", [beside], catalogue(project).versions)
    return Queue(
        name=name,
        ordering=ordering,
        reviewers=reviewers,
        blind=blind,
        afresh=afresh,
        beside_version=beside,
        created_by=project.actor.name,
    )


def _store(project: Project, queue: Queue, rows: Sequence[int]) -> Queue:
    with project.database.write() as connection:
        others = queues.listing(connection)
        taken = {other.name for other in others}
        if queue.audit is None and queue.follows_audit is None:
            if queue.name in taken:
                raise InputError(Message("queue.name_taken", name=queue.name))
            return queues.add(connection, queue, rows)
        name = _free_name(queue.name, taken)
        for earlier in others:
            if (earlier.audit, earlier.follows_audit) == (queue.audit, queue.follows_audit):
                name = earlier.name  # Links to the Review page hold the name.
                queues.delete(connection, earlier)
        return queues.add(connection, msgspec.structs.replace(queue, name=name), rows)


def _free_name(name: str, taken: set[str]) -> str:
    numbered = (f"{name} ({number})" for number in count(2))
    return next(each for each in chain([name], numbered) if each not in taken)


def _ordered(candidates: Sequence[Any], ordering: Ordering, chance: random.Random) -> Iterator[int]:
    if ordering is Ordering.GIVEN:
        return (each.record for each in candidates)
    shuffled = chance.sample(candidates, len(candidates))
    if ordering is Ordering.STRATIFIED:
        return _stratified(shuffled, chance)
    if ordering is Ordering.LEAST_CONFIDENT:
        shuffled.sort(key=lambda each: each.confidence)
    return (each.record for each in shuffled)


def _stratified(candidates: Sequence[Any], chance: random.Random) -> Iterator[int]:
    """One record of each version and category in turn. Each turn is shuffled, or its place would reveal a label."""
    strata = defaultdict(list)
    for each in candidates:
        strata[each.model_version, each.category].append(each.record)
    for turn in zip_longest(*strata.values()):
        rows = [row for row in turn if row is not None]
        yield from chance.sample(rows, len(rows))
