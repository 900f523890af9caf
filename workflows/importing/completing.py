"""Gives records that are already there what a file adds: order, call ids, descriptions, thinking and later turns."""

from collections import Counter
from collections.abc import Iterable, Mapping
from tempfile import SpooledTemporaryFile
from weakref import finalize

import msgspec

from llm_triage.core.batches import sized_batches
from llm_triage.core.message import Message
from llm_triage.core.record import Record
from llm_triage.core.review import ANSWERED, standing
from llm_triage.core.stored import StoredRecord
from llm_triage.core.turns import bare_turns
from llm_triage.db.exporting import snapshots
from llm_triage.db.project import records
from llm_triage.workflows.labelling import prelabelling
from llm_triage.workflows.labelling.lineup import ToLabel, lineup_of, lineup_revision
from llm_triage.workflows.project import Project

_KEPT = ("history", "tools", "tool_calls", "prompt_at", "thinking", "later_turns")
_AT_A_TIME = 50
_IN_MEMORY = 1 << 20
_decode = msgspec.json.Decoder(tuple[int, Record]).decode


class Completions:
    """They wait in a temporary file, since an import changes nothing until all of its files have been read."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._scratch = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        finalize(self, self._scratch.close)

    def consider(self, read: Mapping[int, Record]) -> None:
        """Takes what a file holds for each of these stored rows."""
        if detailed := {row: record for row, record in read.items() if _detail(record)}:
            with self._project.database.read() as connection:
                stored = records.by_rows(connection, list(detailed), findings=False)
            for each in stored:
                if _detail(record := detailed[each.row]) > _detail(each.record):
                    fuller = msgspec.structs.replace(each.record, **{name: getattr(record, name) for name in _KEPT})
                    self._scratch.write(msgspec.json.encode((each.row, fuller)) + b"\n")

    def apply(self) -> list[Message]:
        """Stores them with new pre-labels, and says what was done."""
        if not self._scratch.tell():
            return []
        self._scratch.seek(0)
        counts: Counter[str] = Counter()
        for chunk in sized_batches(map(_decode, self._scratch), _AT_A_TIME):
            while (outcomes := self._store(dict(chunk))) is None:
                pass
            counts.update(outcomes)
        return [Message(id_, count=count) for id_, count in sorted(counts.items())]

    def _store(self, fuller: Mapping[int, Record]) -> list[str] | None:
        """A message's id for each record. None, with nothing stored, if the labellers changed meanwhile."""
        lineup = lineup_of(self._project)
        with self._project.database.read() as connection:
            stored = records.by_rows(connection, list(fuller), findings=False)
        labels = lineup.packed([ToLabel(fuller[each.row], each.label.status in ANSWERED) for each in stored])
        label_of = {each.row: label for each, label in zip(stored, labels, strict=True)}
        outcomes, done = [], []
        with self._project.database.write() as connection:
            if lineup_revision(connection) != lineup.revision:
                return None
            frozen = snapshots.holding(connection, list(label_of))
            for each in records.by_rows(connection, list(label_of), findings=False):
                if each.row in frozen:
                    outcomes.append("conversation.frozen")
                elif _moves_a_marked_turn(each, fuller[each.row]):
                    outcomes.append("conversation.marked")
                else:
                    outcomes.append("conversation.completed")
                    records.complete(connection, each.row, fuller[each.row])
                    done.append((each.row, label_of[each.row]))
            prelabelling.save(connection, lineup, done)
        return outcomes


def _detail(record: Record) -> int:
    """How much the record holds beyond what identifies it."""
    if record.identity() is record:
        return 0
    turns = record.turns
    values: Iterable[object] = (
        *(value for turn in turns for value in (turn.tool_call_id, turn.thinking, turn.is_error, turn.same_message)),
        *(value for turn in turns for call in turn.tool_calls for value in (call.id, call.free_text)),
        *(tool.description for tool in record.tools),
        *record.later_turns,
        record.prompt_at is not None,
    )
    return sum(map(bool, values))


def _moves_a_marked_turn(stored: StoredRecord, fuller: Record) -> bool:
    before, after = stored.record.turns, fuller.turns
    marked = {review.verdict.failed_turn for review in standing(stored.history) if review.verdict}
    return any(
        bare_turns(before[turn : turn + 1]) != bare_turns(after[turn : turn + 1]) for turn in marked if turn is not None
    )
