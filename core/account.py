"""Someone who may sign in, and what they may do."""

from datetime import datetime
from enum import StrEnum

import msgspec

from llm_triage.core.folding import folded


class Role(StrEnum):
    """Each may do all that the ones before it may."""

    VIEWER = "viewer"
    REVIEWER = "reviewer"
    ADMIN = "admin"


class Account(msgspec.Struct, frozen=True):
    name: str
    role: Role
    revoked: bool
    signed_in_at: datetime | None


def handle_of(name: str) -> str:
    """Names that differ only in case, spacing or character width are one person's."""
    return folded(name)
