"""The records of an export: those that a filter matches now, or those of a snapshot as they were."""

from array import array
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace
from sqlalchemy import select

from llm_triage.core.filters import Filter
from llm_triage.core.snapshot import Snapshot
from llm_triage.core.stored import StoredRecord
from llm_triage.db.bulk import among, consecutive
from llm_triage.db.database import Connection
from llm_triage.db.exporting import snapshots
from llm_triage.db.filtering import TOUCHED, Condition, matching
from llm_triage.db.project import records
from llm_triage.db.row_batches import lengths, row_batches
from llm_triage.db.tables.exporting import snapshot_records
from llm_triage.db.tables.project import labels


class Selection:
    """Rows come in import order. A partner is a reviewed record outside the selection that may complete a pair."""

    def __init__(self, connection: Connection, source: Filter | Snapshot) -> None:
        self._connection, self._source = connection, source
        self._touched: Condition
        self._reviewed_nearby: Condition
        self._sound: Condition
        if isinstance(source, Filter):
            self._chosen = matching(connection, source)
            self._touched = self._chosen & TOUCHED
            self._reviewed_nearby = matching(connection, source.whatever_the_label()) & TOUCHED
            self._sound = matching(connection, replace(source.whatever_the_label(), in_rates=True)) & TOUCHED
        else:
            frozen = snapshot_records.c
            self._chosen = _frozen(source, frozen.chosen)
            self._touched = _frozen(source, frozen.chosen, frozen.touched)
            self._reviewed_nearby = _frozen(source, frozen.touched)
            self._sound = _frozen(source, frozen.touched, ~frozen.bad_prompt)

    def rows(self) -> Sequence[int]:
        return self._rows(self._chosen)

    def touched_rows(self) -> Sequence[int]:
        """Those that someone has answered or deferred."""
        return self._rows(self._touched)

    def partner_rows(self) -> Sequence[int]:
        return sorted(set(self._rows(self._reviewed_nearby)).difference(self.touched_rows()))

    def bad_prompt_rows(self) -> set[int]:
        """Of the touched rows and the partners, those whose prompt is marked as a bad test item in any version."""
        return set(self._rows(self._reviewed_nearby)).difference(self._rows(self._sound))

    def metadata_columns(self) -> list[str]:
        """In order of first appearance."""
        batches = row_batches(self._connection, self.rows())
        found = (records.metadata_columns(self._connection, among(labels.c.record, some)) for some in batches)
        return list(dict.fromkeys(name for names in found for name in names))

    def lengths(self, rows: Sequence[int]) -> dict[int, int]:
        return lengths(self._connection, rows)

    def read(self, rows: Iterable[int]) -> Iterator[StoredRecord]:
        """A few hundred in memory at a time, or fewer if they are long, without their findings."""
        for some in row_batches(self._connection, rows):
            if consecutive(some):
                found = records.where(self._connection, among(labels.c.record, some), findings=False)
            else:
                found = records.by_rows(self._connection, some, findings=False)
            if isinstance(self._source, Snapshot):
                found = snapshots.as_frozen(self._connection, self._source, found)
            yield from found

    def _rows(self, condition: Condition) -> Sequence[int]:
        query = select(labels.c.record).where(condition).order_by(labels.c.record)
        return array("q", self._connection.scalars(query.execution_options(yield_per=10_000)))


def _frozen(snapshot: Snapshot, *conditions: Condition) -> Condition:
    own = select(snapshot_records.c.record).where(snapshot_records.c.snapshot == snapshot.id, *conditions)
    return labels.c.record.in_(own)
