"""What goes with an import when it is deleted."""

import json
from collections.abc import Collection
from typing import Any, NamedTuple

from sqlalchemy import Column, func, select

from llm_triage.db.database import Connection
from llm_triage.db.filtering import Condition, visible
from llm_triage.db.tables.analysis import audit_samples, audits
from llm_triage.db.tables.modes import marks
from llm_triage.db.tables.project import import_values, imports, labels
from llm_triage.db.tables.review import queue_items, queues, reviews


class Losses(NamedTuple):
    """What a delete takes. A version, queue or audit goes when all of its records do."""

    records: int
    reviews: int
    marks: int
    versions: list[str]
    queues: list[str]
    audits: list[int]
    shortened_queues: list[str]
    shortened_audits: list[int]


def losses(connection: Connection, doomed: Collection[int]) -> Losses:
    going = labels.c.import_id.in_(doomed)

    def split(owner: Column[Any], joined: Any) -> tuple[list[Any], list[Any]]:
        counts = select(owner, func.count().filter(going), func.count()).select_from(joined).group_by(owner)
        found = connection.execute(counts.where(visible(connection)).order_by(owner)).all()
        return [name for name, lost, size in found if lost == size], [
            name for name, lost, size in found if 0 < lost < size
        ]

    gone_queues, shortened_queues = split(queues.c.name, queues.join(queue_items).join(labels))
    gone_audits, shortened_audits = split(audit_samples.c.audit, audit_samples.join(labels))
    reviewed = select(func.count()).select_from(reviews.join(labels)).where(going, reviews.c.undoes.is_(None))
    marked = select(func.count()).select_from(marks.join(labels)).where(going, marks.c.undoes.is_(None))
    return Losses(
        connection.scalar(select(func.count()).where(going)) or 0,
        connection.scalar(reviewed) or 0,
        connection.scalar(marked) or 0,
        sorted(_versions(connection, imports.c.id.in_(doomed)) - _versions(connection, imports.c.id.not_in(doomed))),
        gone_queues,
        gone_audits,
        shortened_queues,
        shortened_audits,
    )


def hide(connection: Connection, doomed: Collection[int]) -> Losses:
    """Only inside `summary.restructuring`. Afterwards, `imports.discard` clears the rows."""
    lost = losses(connection, doomed)
    connection.execute(queues.delete().where(queues.c.name.in_(lost.queues)))
    connection.execute(audits.delete().where(audits.c.id.in_(lost.audits)))
    connection.execute(imports.update().where(imports.c.id.in_(doomed)).values(state="discarded"))
    return lost


def of_import(import_id: int) -> Condition:
    return labels.c.import_id == import_id


def base_models_set_by(connection: Connection, import_id: int) -> dict[str, str]:
    """Without those of versions that a later import holds too: its file may have named the same base model."""
    given = json.loads(connection.scalar(select(imports.c.base_models).where(imports.c.id == import_id)) or "{}")
    later = _versions(connection, imports.c.id > import_id)
    return {name: base for name, base in given.items() if name not in later}


def _versions(connection: Connection, which: Condition) -> set[str]:
    named = (import_values.c.field == "model_version", imports.c.state == "complete", ~imports.c.probe)
    return set(connection.scalars(select(import_values.c.value).join(imports).where(which, *named)))
