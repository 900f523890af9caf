"""Each mode's detector, and its detections."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "detectors",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("mode", sa.Integer(), nullable=False),
        sa.Column("method", sa.Text(), nullable=False),
        sa.Column("basis", sa.Text(), nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["mode"], ["modes.id"], name=op.f("fk_detectors_mode"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_detectors")),
        sa.UniqueConstraint("mode", name=op.f("uq_detectors_mode")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "detections",
        sa.Column("detector", sa.Integer(), nullable=False),
        sa.Column("record", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), autoincrement=False, nullable=False),
        sa.Column("import_id", sa.Integer(), nullable=False),
        sa.Column("detected", sa.Boolean(), nullable=False),
        sa.Column("trial", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["detector"], ["detectors.id"], name=op.f("fk_detections_detector"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["record"], ["labels.record"], name=op.f("fk_detections_record"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("detector", "record", name=op.f("pk_detections")),
    )
    op.create_index(op.f("ix_detections_record"), "detections", ["record"])
