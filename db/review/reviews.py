"""Appends reviews, and keeps current labels and sums in step with them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Row, bindparam, column, func, select, table

from llm_triage.core.review import Review
from llm_triage.core.stored import current_label
from llm_triage.core.tally import Tally, add
from llm_triage.core.taxonomy import Category
from llm_triage.db.analysis import summary
from llm_triage.db.bulk import chunks, insert_tuples, tuple_maker
from llm_triage.db.database import Connection, Database
from llm_triage.db.filtering import visible, visible_rows
from llm_triage.db.modes import modes, subtypes
from llm_triage.db.project import state
from llm_triage.db.review.history import where
from llm_triage.db.tables.base import now
from llm_triage.db.tables.project import labels
from llm_triage.db.tables.review import reviews

_CURRENT = ("category", "subtype", "status", "cause", "bad_item", "conflict_flag", "unverifiable_flag")
_SET_CURRENT = (
    labels.update()
    .where(labels.c.record == bindparam("row"))
    .values({name: bindparam(f"new_{name}") for name in _CURRENT})
)
_BASIS = ("pre_category", "pre_subtype", "subtype")  # What can change a planned label without a new review.
_WITHOUT_ID = table(reviews.name, *(column(each.name, each.type) for each in reviews.c if each.name != "id"))
_MOST_REDONE = 500  # If more records change while reviews are planned, they are planned again.

Chooser = Callable[[Connection, Sequence[int]], Sequence[tuple[int, Review]]]


class _Planned(NamedTuple):
    """One record's new reviews, ready to be stored, and its label after them."""

    prompt_hash: int
    basis: tuple[Any, ...]
    current: tuple[Any, ...]
    reviews: list[tuple[Any, ...]]
    with_subtypes: list[Review]  # Those that may name a mode which is new.


def append(connection: Connection, new: Sequence[tuple[int, Review]]) -> None:
    """Saves (record, review) pairs in order."""
    for chunk in chunks(subtypes.add_modes_for(connection, new)):
        rows = {row for row, _ in chunk}
        with summary.relabelling(connection, rows):
            connection.execute(reviews.insert(), [_columns(row, review) for row, review in chunk])
            lay_over_labels(connection, rows)


def append_many(database: Database, rows: Collection[int], choose: Chooser) -> int:
    """Saves the reviews that `choose` gives for these records, all or none, and returns how many.

    They are worked out on a snapshot, so that other writers wait only while they are stored.
    """
    while True:
        with database.read() as snapshot:
            structure = state.read(snapshot).structure
            last_review = snapshot.scalar(select(func.max(reviews.c.id))) or 0
            planned = {row: plan for chunk in chunks(rows) for row, plan in _plan(snapshot, choose(snapshot, chunk))}
            effect = _effect(snapshot, planned)
            with database.write() as connection:
                since = select(labels.c.prompt_hash).join(reviews).where(reviews.c.id > last_review)
                reviewed = set(connection.scalars(since))
                outdated = {row for row, plan in planned.items() if plan.prompt_hash in reviewed}
                if restructured := state.read(connection).structure != structure:
                    outdated |= _relabelled_or_gone(connection, planned)
                if len(outdated) > _MOST_REDONE or modes.listing(connection) != modes.listing(snapshot):
                    continue
                dropped = {row: planned.pop(row) for row in outdated}
                if restructured:
                    effect = _effect(connection, planned)
                else:
                    add(effect, _effect(snapshot, dropped), -1)
                saved = _store(connection, planned, effect)
                append(connection, redone := choose(connection, sorted(outdated)))
                return saved + len(redone)


def append_unseen(database: Database, new: Sequence[tuple[int, Review]]) -> int:
    """Leaves out what a record's history already holds, so that a file read twice adds nothing. Returns the rest."""
    brought = defaultdict(list)
    for row, review in new:
        brought[row].append(review)

    def unseen(connection: Connection, rows: Sequence[int]) -> list[tuple[int, Review]]:
        held = histories(connection, rows)
        seen = {(row, each.reviewer, each.kind, each.verdict) for row, history in held.items() for each in history}
        given = [(row, each) for row in visible_rows(connection, rows) for each in brought[row]]
        given = subtypes.with_current_names(connection, given)
        return [(row, each) for row, each in given if (row, each.reviewer, each.kind, each.verdict) not in seen]

    return append_many(database, brought, unseen)


def _plan(connection: Connection, new: Sequence[tuple[int, Review]]) -> Iterator[tuple[int, _Planned]]:
    added = defaultdict(list)
    for row, review in subtypes.with_current_names(connection, new):
        added[row].append(review)
    held, as_tuple = histories(connection, added), tuple_maker(connection, _WITHOUT_ID)
    for label in connection.execute(select(labels).where(labels.c.record.in_(added))):
        row = label.record
        current = _current(label, (*held.get(row, ()), *added[row]))
        yield (
            row,
            _Planned(
                label.prompt_hash,
                tuple(getattr(label, name) for name in _BASIS),
                tuple(current[f"new_{name}"] for name in _CURRENT),
                [as_tuple(_columns(row, each)) for each in added[row]],
                [each for each in added[row] if subtypes.own_subtype(each)],
            ),
        )


def _relabelled_or_gone(connection: Connection, planned: Mapping[int, _Planned]) -> set[int]:
    query = select(labels.c.record, *(labels.c[name] for name in _BASIS)).where(visible(connection))
    found = (row for chunk in chunks(planned) for row in connection.execute(query.where(labels.c.record.in_(chunk))))
    return planned.keys() - {row[0] for row in found if row[1:] == planned[row[0]].basis}


def _effect(connection: Connection, planned: Mapping[int, _Planned]) -> Tally:
    new = {row: dict(zip(_CURRENT, plan.current, strict=True)) for row, plan in planned.items()}
    return summary.effect_of_labels(connection, [plan.prompt_hash for plan in planned.values()], new)


def _store(connection: Connection, planned: Mapping[int, _Planned], effect: Tally) -> int:
    if not planned:
        return 0
    new = [review for plan in planned.values() for review in plan.reviews]
    subtypes.add_modes_for(connection, [(row, each) for row, plan in planned.items() for each in plan.with_subtypes])
    insert_tuples(connection, _WITHOUT_ID, new)
    alike = defaultdict(list)
    for row, plan in planned.items():
        alike[plan.current].append(row)
    for current, rows in alike.items():
        update = labels.update().values(dict(zip(_CURRENT, current, strict=True)))
        for chunk in chunks(rows):
            connection.execute(update.where(labels.c.record.in_(chunk)))
    summary.apply(connection, effect)
    return len(new)


def histories(connection: Connection, rows: Collection[int]) -> dict[int, tuple[Review, ...]]:
    """Oldest first. A record that nobody has reviewed has no entry."""
    found = defaultdict(list)
    for chunk in chunks(rows):
        for row, review in where(connection, reviews.c.record.in_(chunk)):
            found[row].append(review)
    return {row: tuple(history) for row, history in found.items()}


def sent_by(connection: Connection, client: str, sequences: Collection[int]) -> dict[int, tuple[int, Review]]:
    """The (record, review) already saved under each of a browser's sequence numbers."""
    conditions = ((reviews.c.client == client) & reviews.c.sequence.in_(chunk) for chunk in chunks(sequences))
    return {review.sequence or 0: (row, review) for each in conditions for row, review in where(connection, each)}


def in_batch(connection: Connection, batch: str) -> list[tuple[int, Review]]:
    return where(connection, reviews.c.batch == batch)


def last_open_batch(connection: Connection, reviewer: str) -> tuple[str, int] | None:
    """The reviewer's latest bulk confirmation that was not undone, and its size."""
    query = (
        select(reviews.c.batch, func.count())
        .where(reviews.c.batch.is_not(None), reviews.c.reviewer == reviewer)
        .group_by(reviews.c.batch)
        .having(func.count(reviews.c.undoes) == 0)
        .order_by(func.max(reviews.c.id).desc())
    )
    found = connection.execute(query.limit(1)).first()
    return (found[0], found[1]) if found else None


def lay_over_labels(connection: Connection, rows: Collection[int]) -> None:
    """Works out the current labels from the reviews. Only inside `summary.relabelling` or `summary.retallying`."""
    if history := histories(connection, rows):
        reviewed = connection.execute(select(labels).where(labels.c.record.in_(history))).all()
        connection.execute(_SET_CURRENT, [_current(label, history[label.record]) for label in reviewed])


def _columns(record: int, review: Review) -> dict[str, Any]:
    values = msgspec.structs.asdict(review)
    del values["id"]
    verdict = review.verdict and msgspec.json.encode(review.verdict).decode()
    return {**values, "record": record, "verdict": verdict, "created_at": review.created_at or now()}


def _current(row: Row[Any], history: tuple[Review, ...]) -> dict[str, Any]:
    flags = (row.given_conflict, row.given_unverifiable)
    label = current_label(Category(row.pre_category), row.pre_subtype, flags, history)
    values = {name: getattr(label, name) for name in _CURRENT if name != "cause"}
    values["cause"] = label.verdict and label.verdict.cause
    return {"row": row.record, **{f"new_{name}": value for name, value in values.items()}}
