"""Failure modes and their marks. A team's own subtypes become modes, also those that only reviews name."""

import json
from collections import Counter

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

_ROW_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_BUILT_IN = """
    homonym figurative_language safe_target safe_context definition nonsense_group nonsense_discrimination
    historical_event public_privacy fictional_privacy empty_output truncated markdown_fence extra_text invalid_json
    missing_key schema_mismatch wrong_format wrong_language broken_instruction misreported_tool_result wrong_number
    wrong_date wrong_entity negation wrong_attribute invented_argument invented_citation wrong_fact unsupported_claim
    degenerate_output wrong_action repeated_call rejected_call misread_premise arithmetic_error circular_reasoning
    wrong_answer grader_disagrees
"""


def upgrade() -> None:
    modes = op.create_table(
        "modes",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("definition", sa.Text(), nullable=False),
        sa.Column("category", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_modes")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "marks",
        sa.Column("id", _ROW_ID, nullable=False),
        sa.Column("record", _ROW_ID, nullable=False),
        sa.Column("mode", sa.Integer(), nullable=False),
        sa.Column("reviewer", sa.Text(), nullable=False),
        sa.Column("present", sa.Boolean()),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("decision", sa.Boolean(), nullable=False),
        sa.Column("undoes", sa.BigInteger()),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["mode"], ["modes.id"], name=op.f("fk_marks_mode"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["record"], ["labels.record"], name=op.f("fk_marks_record"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_marks")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_marks_mode"), "marks", ["mode"])
    op.create_index(op.f("ix_marks_record"), "marks", ["record"])
    own = _own_subtypes(op.get_bind())
    op.bulk_insert(modes, [{"name": name, "definition": "", "category": own[name]} for name in sorted(own)])
    op.drop_table("own_subtypes")


def _own_subtypes(connection: sa.Connection) -> dict[str, str]:
    """Each one's category. For one that only reviews name, that is the category which most of them give."""
    own = {name: category for name, category in connection.execute(sa.text("SELECT name, category FROM own_subtypes"))}
    stored = connection.scalars(sa.text("SELECT verdict FROM reviews WHERE verdict IS NOT NULL ORDER BY id"))
    uses = Counter((verdict.get("subtype"), verdict["category"]) for verdict in map(json.loads, stored))
    for (name, category), _ in uses.most_common():
        if name and name not in _BUILT_IN.split() and category not in ("no_error", "undetermined"):
            own.setdefault(name.replace("\uffff", "\uffff1").replace("\0", "\uffff0"), category)  # As UserText does.
    return own
