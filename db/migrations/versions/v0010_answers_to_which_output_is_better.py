"""Reviewers and the judge can say which of two outputs is better."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table(
        "pair_answers",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("first", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("second", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("winner", sa.Text(), nullable=True),
        sa.Column("reviewer", sa.Text(), nullable=True),
        sa.Column("judge", sa.Text(), nullable=True),
        sa.Column("answered_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["first"], ["labels.record"], name=op.f("fk_pair_answers_first"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["second"], ["labels.record"], name=op.f("fk_pair_answers_second"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_pair_answers")),
    )
    with op.batch_alter_table("pair_answers", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_pair_answers_first"), ["first"], unique=False)
        batch_op.create_index(batch_op.f("ix_pair_answers_second"), ["second"], unique=False)
