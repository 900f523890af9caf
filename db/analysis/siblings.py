"""Failed records beside the other outputs for their prompt, from the labels alone."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import func, select

from llm_triage.core.causes import Output
from llm_triage.core.filters import Filter
from llm_triage.core.taxonomy import FAILURES
from llm_triage.db.analysis.summary import OUTPUT_COLUMNS
from llm_triage.db.database import Connection
from llm_triage.db.filtering import matching, visible
from llm_triage.db.tables.project import imports, labels

_BATCH = 500


class Siblings(NamedTuple):
    """One prompt's outputs, probes included, in import order."""

    keys: list[str]
    outputs: list[Output]


class FailedRecord(NamedTuple):
    key: str
    id: str | None
    prompt: Siblings


def failures(connection: Connection, chosen: Filter) -> Iterator[FailedRecord]:
    """In import order. Nothing is read beyond the batch that the caller has reached."""
    failed = matching(connection, chosen) & labels.c.category.in_(FAILURES)
    query = (
        select(labels.c.record, labels.c.key, labels.c.id, labels.c.prompt_hash).where(failed).order_by(labels.c.record)
    )
    last = 0
    while batch := connection.execute(query.where(labels.c.record > last).limit(_BATCH)).all():
        prompts = _prompts(connection, {row.prompt_hash for row in batch})
        yield from (FailedRecord(row.key, row.id, prompts[row.prompt_hash]) for row in batch)
        last = batch[-1].record


def of_record(connection: Connection, row: int) -> Siblings:
    prompt_hash = connection.execute(select(labels.c.prompt_hash).where(labels.c.record == row)).scalar_one()
    return _prompts(connection, [prompt_hash])[prompt_hash]


def last_sharing(connection: Connection, version: str, others: Sequence[str]) -> str | None:
    """The last of `others` that has a prompt in common with `version`. Probes do not count."""
    other = labels.alias("other")

    def shares(names: Sequence[str]) -> bool:
        same = select(1).where(
            other.c.prompt_hash == labels.c.prompt_hash, other.c.model_version.in_(names), ~other.c.probe
        )
        own = matching(connection, Filter(model_version=(version,)))
        # From the end, since it is usually asked of the newest version.
        latest = select(labels.c.record).where(own, same.exists()).order_by(labels.c.record.desc()).limit(1)
        return connection.scalar(latest) is not None

    return next((name for name in reversed(others) if shares([name])), None) if others and shares(others) else None


def rejecting_temperature(connection: Connection) -> set[str]:
    """The versions whose latest probe has no temperature, because the model did not accept one."""
    probes = connection.scalars(select(imports.c.id).where(imports.c.probe, imports.c.state == "complete")).all()
    latest = select(func.max(labels.c.record)).where(labels.c.import_id.in_(probes)).group_by(labels.c.model_version)
    query = select(labels.c.model_version).where(labels.c.record.in_(latest.correlate(None)))
    return set(connection.scalars(query.where(labels.c.temperature.is_(None)))) if probes else set()


def _prompts(connection: Connection, prompt_hashes: Collection[int]) -> dict[int, Siblings]:
    query = select(labels.c.prompt_hash, labels.c.key, *OUTPUT_COLUMNS)
    query = query.where(visible(connection), labels.c.prompt_hash.in_(prompt_hashes)).order_by(
        labels.c.prompt_hash, labels.c.record
    )
    prompts: dict[int, Siblings] = defaultdict(lambda: Siblings([], []))
    for prompt_hash, key, *fields in connection.execute(query):
        prompts[prompt_hash].keys.append(key)
        prompts[prompt_hash].outputs.append(Output(*fields))
    return prompts
