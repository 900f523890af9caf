"""The sums count the passes whose content was not checked."""

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    """No table changes. Every upgrade ends with a recount."""
