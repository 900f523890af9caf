"""Draws an audit's random sample, and queues it for review."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

import numpy as np
from msgspec.structs import replace

from llm_triage.analytics.analysis.correction import CODE
from llm_triage.analytics.analysis.power import audit_reach
from llm_triage.analytics.analysis.sampling import audit_order
from llm_triage.core.audit import Audit, FrozenVersion, SampleProgress
from llm_triage.core.errors import InputError, NotFoundError
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.core.measures import LEFT_OUT, RECORDS
from llm_triage.core.message import Message
from llm_triage.core.modes import Mode
from llm_triage.core.queue import Queue
from llm_triage.core.tally import Totals
from llm_triage.db.analysis import audits, summary
from llm_triage.db.analysis.frames import label_frame
from llm_triage.db.bulk import chunks
from llm_triage.db.database import Connection
from llm_triage.db.filtering import visible_imports
from llm_triage.db.modes import asking
from llm_triage.db.project import records
from llm_triage.formats import writing
from llm_triage.workflows.analysis.audit_corrections import frozen_codes, progress_by_version, unweighted
from llm_triage.workflows.project import Project, Role
from llm_triage.workflows.project.catalogue import in_order
from llm_triage.workflows.review import queues

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import NDArray

LARGEST_SEED = 2**53 - 1  # The largest that a browser's number field holds.
_COLUMNS = ("record", "prompt_hash", "model_version", "temperature", "safe", "pre_category", "import_id")


class Drawn(NamedTuple):
    audit: Audit
    new: bool  # False if the same sample had been drawn before.


def draw(
    project: Project, size: int, seed: int = 0, record_filter: Filter = EVERYTHING, about: Sequence[Mode] = ()
) -> Drawn:
    """Draws `size` records of each version, and puts them in a blind queue. Drawing it again adds nothing.

    An audit `about` modes asks for their marks instead, and needs no queue.
    """
    project.require(Role.ADMIN, "draw_an_audit")
    _require_size(size)
    chosen = replace(record_filter, in_rates=False, probes=False)
    with project.database.read() as connection:
        seen_imports = visible_imports(connection)
        shuffled = shuffled_versions(connection, seed, chosen)
        if not shuffled:
            raise NotFoundError(Message("audit.no_records"))
        pre_labels = _freeze(connection, seed, shuffled)
        tally = summary.tally(connection)
    versions = {name: _frozen(frame, pre_labels, Totals(tally, name)) for name, frame in shuffled.items()}
    # The versions take turns, so that an audit which is stopped early has a random sample of each.
    turns = zip_longest(*(frame["record"].head(size).tolist() for frame in shuffled.values()))
    sample = [record for record in chain.from_iterable(turns) if record is not None]

    with project.database.write() as connection:
        same = (each for each in audits.listing(connection) if _is_same(each, seed, size, chosen, versions))
        earlier = next(same, None)
        audit = earlier or audits.add(
            connection,
            seed=seed,
            size=size,
            record_filter=chosen,
            versions=versions,
            seen_imports=seen_imports,
            pre_labels=pre_labels.tobytes(),
            sample=sample,
            drawn_by=project.actor.name,
        )
        if about:
            asking.ask(connection, audit, about)
    if not about and not queue_of(project, audit):
        queue_unanswered(project, audit)
    return Drawn(audit, earlier is None)


def reach(project: Project, size: int, record_filter: Filter = EVERYTHING) -> Message:
    """What an audit of this size can show, before it is drawn."""
    _require_size(size)
    _require_no_labels(record_filter)
    with project.database.read() as connection:
        tally = summary.tally(connection, replace(record_filter, in_rates=False, probes=False))
    largest = max((Totals(tally, version).count(RECORDS) for version in {version for version, _ in tally}), default=0)
    if not largest:
        raise NotFoundError(Message("audit.no_records"))
    return audit_reach(size, largest)


def queue_of(project: Project, audit: Audit) -> Queue | None:
    """The queue that holds the audit's sample. None if it was deleted, or no record needed an answer."""
    return next((queue for queue in queues.listing(project) if queue.audit == audit.id), None)


def queue_unanswered(project: Project, audit: Audit) -> None:
    """Makes the audit's queue again, from the records that still need an answer."""
    project.require(Role.ADMIN, "queue_an_audit")
    with project.database.read() as connection:
        keys = [sampled.key for sampled in audits.sample(connection, audit) if not sampled.answers]
    if keys:
        queues.create_from_keys(project, audit.name, keys, blind=True, strict_order=True, audit=audit.id)
    elif earlier := queue_of(project, audit):
        queues.delete(project, earlier.name)


def write_sample(project: Project, audit: Audit, out: BinaryIO) -> None:
    """Writes the sampled records as `export` writes JSON lines, but in the audit's order."""
    with project.database.read() as connection:
        batches = chunks(sampled.record for sampled in audits.sample(connection, audit))
        rows = (stored.to_row() for batch in batches for stored in records.by_rows(connection, batch))
        writing.write(rows, "jsonl", out, [])


def progress(project: Project) -> list[tuple[Audit, dict[str, SampleProgress]]]:
    """Each audit that still has records, newest first, with the progress of each version."""
    with project.database.read() as connection:
        return [
            (audit, found) for audit in audits.listing(connection) if (found := progress_by_version(connection, audit))
        ]


def shuffled_versions(connection: Connection, seed: int, chosen: Filter) -> dict[str, pd.DataFrame]:
    """Each version's records that count in rates, in the order that an audit takes them."""
    if not 0 <= seed <= LARGEST_SEED:
        raise InputError(Message("audit.seed_range", largest=LARGEST_SEED))
    _require_no_labels(chosen)
    frame = label_frame(connection, chosen, _COLUMNS).sort_values(["temperature", "record"])
    groups = {str(name): group for name, group in frame.groupby("model_version")}
    ordered = ((name, groups[name]) for name in in_order(connection, groups))
    return {name: group.iloc[audit_order(group["prompt_hash"].to_numpy(), seed)] for name, group in ordered}


def _require_size(size: int) -> None:
    if not 1 <= size <= queues.LARGEST:
        raise InputError(Message("audit.size_range", largest=queues.LARGEST))


def _require_no_labels(chosen: Filter) -> None:
    if chosen.selects_by_label:
        raise InputError(Message("audit.filter_on_labels"))


def _freeze(connection: Connection, seed: int, shuffled: dict[str, pd.DataFrame]) -> NDArray[np.int8]:
    """The `CODE` of each pre-label by record id, and -1 outside the population."""
    rows = np.concatenate([frame["record"].to_numpy() for frame in shuffled.values()])
    codes = np.concatenate([frame["pre_category"].map(CODE).to_numpy(dtype=np.int64) for frame in shuffled.values()])
    # The same seed draws the same records, and a pre-labeller may since have learned from their reviews. It would
    # look better on them than on the rest, so the pre-labels that this seed first froze are kept.
    for audit in audits.listing(connection):
        if audit.seed == seed:
            earlier = frozen_codes(connection, audit, rows)
            codes = np.where(earlier >= 0, earlier, codes)
    frozen = np.full(rows.max() + 1, -1, dtype=np.int8)
    frozen[rows] = codes
    return frozen


def _frozen(frame: pd.DataFrame, pre_labels: NDArray[np.int8], totals: Totals) -> FrozenVersion:
    everything = unweighted(frame["prompt_hash"], pre_labels[frame["record"].to_numpy()].astype(np.int64))
    whole = len(frame) == totals.count(RECORDS) - totals.count(LEFT_OUT)
    return FrozenVersion(
        everything.population(),
        everything.where((frame["safe"] == 1).to_numpy()).population(),
        frozenset(frame["import_id"].unique().tolist()),
        totals.count(RECORDS) if whole else None,
    )


def _is_same(audit: Audit, seed: int, size: int, chosen: Filter, versions: dict[str, FrozenVersion]) -> bool:
    """Whether a draw repeats this audit. Added or deleted records make a new one; reviews and pre-labels do not."""
    imports = [{name: each.imports for name, each in side.items()} for side in (audit.versions, versions)]
    return (audit.seed, audit.size, audit.record_filter) == (seed, size, chosen) and imports[0] == imports[1]
