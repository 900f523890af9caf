"""Who has reserved which record, until when. Writers take turns, so a check and its insert cannot be split."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import func, select

from llm_triage.db.bulk import chunks
from llm_triage.db.database import Connection
from llm_triage.db.filtering import Condition
from llm_triage.db.review.pools import Pool
from llm_triage.db.tables.base import now
from llm_triage.db.tables.project import labels, records
from llm_triage.db.tables.review import reservations


class PoolItem(NamedTuple):
    row: int
    position: int


def upcoming(
    connection: Connection, pool: Pool, reviewer: str, *, after: int, besides: Collection[int], limit: int
) -> list[PoolItem]:
    """The next records that the reviewer could take. It may read a lot, so it belongs outside a write."""
    query = pool.select(labels.c.record, pool.position).where(
        pool.position > after, labels.c.record.not_in(besides), _available(pool, reviewer)
    )
    return list(map(PoolItem._make, connection.execute(query.order_by(pool.position).limit(limit))))


def sizes(connection: Connection, rows: Collection[int]) -> dict[int, int]:
    """The characters that each record is stored in, without its images."""
    texts = (records.c.rest, records.c.prompt, records.c.generation, records.c.context)
    query = select(records.c.record, *map(func.length, texts)).where(records.c.record.in_(rows))
    return {row: sum(filter(None, lengths)) for row, *lengths in connection.execute(query)}


def available(connection: Connection, pool: Pool, reviewer: str, rows: Collection[int]) -> set[int]:
    if not rows:
        return set()  # Even building the query takes time, during which other writers wait.
    query = pool.select(labels.c.record).where(_available(pool, reviewer))
    return {row for chunk in chunks(rows) for row in connection.scalars(query.where(labels.c.record.in_(chunk)))}


def keep_only(connection: Connection, reviewer: str, tab: str, rows: Sequence[int], until: datetime) -> None:
    """Frees whatever else the tab held, and whatever has expired."""
    connection.execute(reservations.delete().where((reservations.c.tab == tab) | (reservations.c.expires_at <= now())))
    reserve(connection, dict.fromkeys(rows, reviewer), tab, until)


def reserve(connection: Connection, holders: Mapping[int, str], tab: str, until: datetime) -> None:
    for reviewer in set(holders.values()):
        for chunk in chunks(row for row, holder in holders.items() if holder == reviewer):
            earlier = (reservations.c.reviewer == reviewer) & reservations.c.record.in_(chunk)
            connection.execute(reservations.delete().where(earlier))
            values = [{"record": row, "reviewer": reviewer, "tab": tab, "expires_at": until} for row in chunk]
            connection.execute(reservations.insert(), values)


def ask_for(connection: Connection, pool: Pool, reviewer: str) -> None:
    """Tells those who hold the pool's open records that this reviewer has none."""
    wanted = pool.select(1).where(pool.open, labels.c.record == reservations.c.record).correlate(reservations)
    others = reservations.update().where(reservations.c.reviewer != reviewer, wanted.exists())
    connection.execute(others.values(wanted_by=reviewer))


def requests_to(connection: Connection, reviewer: str) -> dict[int, str]:
    """Who is waiting for each of the reviewer's records, and has not got it from someone else."""
    theirs = reservations.alias("theirs")
    served = select(1).where(theirs.c.record == reservations.c.record, theirs.c.reviewer == reservations.c.wanted_by)
    query = select(reservations.c.record, reservations.c.wanted_by).where(
        reservations.c.reviewer == reviewer, reservations.c.wanted_by.is_not(None), ~served.exists()
    )
    return dict(connection.execute(query).all())


def _available(pool: Pool, reviewer: str) -> Condition:
    live = (reservations.c.record == labels.c.record) & (reservations.c.expires_at > now())
    holders = select(func.count()).where(live).correlate(labels).scalar_subquery()
    own = select(1).where(live, reservations.c.reviewer == reviewer).correlate(labels).exists()
    return pool.open & ((holders < pool.most_holders) | own)
