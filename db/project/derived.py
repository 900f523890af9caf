"""What is worked out from other stored data, and so is made again after every upgrade.

A migration must give the same result in every later release, so it cannot call today's code. This runs after the last
migration, when the tables are today's too.
"""

from collections import defaultdict

from sqlalchemy import bindparam, select

from llm_triage.core.attempts import attempt_of
from llm_triage.core.deciders import GRADER, decided_by
from llm_triage.core.stored import StoredRecord
from llm_triage.core.taxonomy import Category
from llm_triage.db import facets
from llm_triage.db.analysis import summary
from llm_triage.db.database import Connection
from llm_triage.db.project import records
from llm_triage.db.tables import project as tables
from llm_triage.db.tables.project import import_values, labels


def refresh(connection: Connection) -> None:
    _fill_evidence_of_causes(connection)
    _index_lists(connection)
    summary.rebuild(connection)


def _fill_evidence_of_causes(connection: Connection) -> None:
    fill = labels.update().where(labels.c.record == bindparam("row"))
    fill = fill.values(attempt=bindparam("new_attempt"), decided_by=bindparam("new_decided_by"))
    missing, last = labels.c.attempt.is_(None), 0
    while batch := records.where(connection, missing & (labels.c.record > last), limit=500):
        rows = [
            {"row": each.row, "new_attempt": attempt_of(each.record).value, "new_decided_by": _decided_by(each)}
            for each in batch
        ]
        connection.execute(fill, rows)
        last = batch[-1].row


def _index_lists(connection: Connection) -> None:
    """The first release indexed a list only as a whole."""
    stored = select(labels.c.record, labels.c.import_id, tables.records.c.rest)
    stored = stored.select_from(labels.join(tables.records).join(tables.facets))
    with_a_list = stored.where(tables.facets.c.text.contains("[")).order_by(labels.c.record).limit(1000)
    rewrite = tables.facets.update().where(tables.facets.c.record == bindparam("row")).values(text=bindparam("new"))
    offered: defaultdict[int, facets.Offered] = defaultdict(facets.Offered)
    last = 0
    while batch := connection.execute(with_a_list.where(labels.c.record > last)).all():
        texts = []
        for row, import_id, rest in batch:
            pairs = list(facets.pairs(records.from_columns(rest, None, "", None).metadata))
            offered[import_id].add(pairs)
            texts.append({"row": row, "new": facets.encode(pairs)})
        connection.execute(rewrite, texts)
        last = batch[-1].record
    for import_id, values in offered.items():
        held = select(import_values.c.field, import_values.c.value).where(import_values.c.import_id == import_id)
        if new := sorted(set(values.rows()).difference(map(tuple, connection.execute(held)))):
            rows = [{"import_id": import_id, "field": field, "value": value} for field, value in new]
            connection.execute(import_values.insert(), rows)


def _decided_by(stored: StoredRecord) -> str:
    """The first release stored a reason as words, without the id that tells a grader's pass."""
    graded = stored.record.passed and stored.pre_label.category is Category.NO_ERROR
    return decided_by(stored.pre_label) or (GRADER if graded else "")
