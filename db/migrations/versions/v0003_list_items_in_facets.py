"""Filters reach the items of list columns, and the scores and reasons in a list of named scores."""

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    """No table changes. Every upgrade ends by indexing the lists in the metadata again."""
