"""Gives stored records a new reading. Each keeps its row and its key, and so its reviews, queues, audits and pins."""

from collections.abc import Mapping
from typing import Any

import msgspec
from sqlalchemy import Row, bindparam, func, select

from llm_triage.core.errors import InputError, StorageError
from llm_triage.core.message import Message
from llm_triage.db.analysis import summary
from llm_triage.db.bulk import chunks
from llm_triage.db.database import Connection
from llm_triage.db.exporting import snapshots
from llm_triage.db.filtering import prompt_hash_of, visible
from llm_triage.db.project import images, state
from llm_triage.db.review import reviews
from llm_triage.db.tables.labelling import assessments, pre_labels
from llm_triage.db.tables.project import facets, import_values, imports, labels, record_images, records
from llm_triage.db.tables.review import reviews as review_table

_SETTING = "imports_that_replaced"
_READ_FROM_THE_FILE = (records, record_images, facets, pre_labels, assessments)


def replace(connection: Connection, new_rows: Mapping[int, int]) -> None:
    """Moves each new row's contents into the old row that is its key. Call it once the new import is visible."""
    emptied: set[int] = set()
    for old in chunks(new_rows, 250):
        pairs = [{"old": row, "new": new_rows[row]} for row in old]
        both = labels.c.record.in_([*old, *(pair["new"] for pair in pairs)])
        found = {each.record: each for each in connection.execute(select(labels).where(both, visible(connection)))}
        if len(found) != 2 * len(old):
            raise StorageError(Message("reimport.changed_meanwhile"))
        if names := snapshots.names_holding(connection, labels.c.record.in_(old)):
            raise InputError(Message("reimport.replace_in_snapshot", snapshots=names))
        _remember(connection, {found[new_rows[row]].import_id for row in old})
        emptied.update(found[row].import_id for row in old)
        values = [_new_label(found[row], found[new_rows[row]]) for row in old]
        prompts = [*(each.prompt_hash for each in found.values()), *(each["prompt_hash"] for each in values)]
        with summary.retallying(connection, prompts):
            _drop_stale_spans(connection, {row: new_rows[row] for row in old})
            for table in _READ_FROM_THE_FILE:
                connection.execute(table.delete().where(table.c.record.in_(old)))
                move = table.update().where(table.c.record == bindparam("new")).values(record=bindparam("old"))
                connection.execute(move, pairs)
            connection.execute(labels.delete().where(labels.c.record.in_([pair["new"] for pair in pairs])))
            connection.execute(labels.update().where(labels.c.record == bindparam("old")), values)
            reviews.lay_over_labels(connection, old)
    for import_id in emptied:
        _recount(connection, import_id)
    if emptied:
        images.delete_unused(connection)


def imports_that_replaced(connection: Connection) -> list[int]:
    """They hold records that are older than they are, with those records' reviews."""
    return list(state.setting(connection, _SETTING, []))


def _remember(connection: Connection, import_ids: set[int]) -> None:
    state.set_setting(connection, _SETTING, sorted({*imports_that_replaced(connection), *import_ids}))


def _new_label(old: Row[Any], new: Row[Any]) -> dict[str, Any]:
    values = {name: value for name, value in new._asdict().items() if name not in ("record", "key")}
    if new.prompt_hash == prompt_hash_of(new.key):  # With no input, a record's key stands for its prompt.
        values["prompt_hash"] = prompt_hash_of(old.key)
    return {"old": old.record, **values}


def _drop_stale_spans(connection: Connection, new_rows: Mapping[int, int]) -> None:
    """A review's highlights are positions in the output, so they mean nothing in another one."""
    texts = select(records.c.record, records.c.generation).where(records.c.record.in_([*new_rows, *new_rows.values()]))
    outputs = {row: text for row, text in connection.execute(texts)}
    changed = [old for old, new in new_rows.items() if outputs[old] != outputs[new]]
    for history in reviews.histories(connection, changed).values():
        for review in history:
            if review.verdict and review.verdict.spans:
                verdict = msgspec.json.encode(msgspec.structs.replace(review.verdict, spans=())).decode()
                connection.execute(review_table.update().where(review_table.c.id == review.id).values(verdict=verdict))


def _recount(connection: Connection, import_id: int) -> None:
    """An import that gave up some of its records keeps only the rest, and one with none is gone."""
    own, this = labels.c.import_id == import_id, imports.c.id == import_id
    if not (left := connection.scalar(select(func.count()).where(own))):
        connection.execute(imports.delete().where(this))
        return
    connection.execute(imports.update().where(this).values(records=left))
    version = (import_values.c.import_id == import_id) & (import_values.c.field == "model_version")
    still_there = select(labels.c.model_version).where(own)
    connection.execute(import_values.delete().where(version, import_values.c.value.not_in(still_there)))
