"""Pre-labels in and out of their columns."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import bindparam, case

from llm_triage.core.assessment import Signed
from llm_triage.core.deciders import decided_by
from llm_triage.core.prelabel import PreLabel
from llm_triage.core.review import SETTLED
from llm_triage.db.analysis import summary
from llm_triage.db.database import Connection
from llm_triage.db.labelling import assessments, stored_json
from llm_triage.db.labelling.assessments import AssessmentRow
from llm_triage.db.project import state
from llm_triage.db.tables.labelling import pre_labels
from llm_triage.db.tables.project import labels


class Packed(NamedTuple):
    """Plain values, which pass quickly between processes. The first eight are columns of the labels table."""

    labeller: str
    rule_category: str
    pre_category: str
    pre_subtype: str | None
    confidence: float
    refusal: str
    checked: str
    decided_by: str
    rules: str
    body: str
    assessments: Sequence[AssessmentRow] = ()


_COLUMNS = Packed._fields[:-1]


def pack(by_rules: PreLabel, shown: PreLabel, signed: Sequence[Signed] = ()) -> Packed:
    """`by_rules` is from the rules and plug-ins alone. `shown` adds any learned model and judge."""
    return Packed(
        by_rules.labeller,
        by_rules.category.value,
        shown.category.value,
        shown.subtype and shown.subtype.value,
        shown.confidence,
        shown.refusal.value,
        ",".join(shown.checked),
        decided_by(shown),
        "".join([f"\n{rule}" for rule in dict.fromkeys([finding.rule for finding in shown.findings])]) + "\n",
        stored_json.encode(shown),
        [assessments.pack(each) for each in signed],
    )


def replace(connection: Connection, changes: Sequence[tuple[int, Packed]]) -> None:
    """Gives up to 500 records new pre-labels. A label that people settled stays."""
    if not changes:
        return
    rows = [
        {"row": row, **{f"new_{name}": value for name, value in zip(_COLUMNS, new, strict=False)}}
        for row, new in changes
    ]
    settled = (labels.c.status == SETTLED[0]) | (labels.c.status == SETTLED[1])
    relabel = labels.update().values(
        **{name: bindparam(f"new_{name}") for name in Packed._fields[:8]},
        category=case((settled, labels.c.category), else_=bindparam("new_pre_category")),
        subtype=case((settled, labels.c.subtype), else_=bindparam("new_pre_subtype")),
    )
    rewrite = pre_labels.update().values(rules=bindparam("new_rules"), body=bindparam("new_body"))
    with summary.relabelling(connection, [row for row, _ in changes]):
        connection.execute(relabel.where(labels.c.record == bindparam("row")), rows)
        connection.execute(rewrite.where(pre_labels.c.record == bindparam("row")), rows)
    state.touch(connection, structure=True)
