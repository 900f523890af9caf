"""Remembers which modes each audit asks about."""

from collections.abc import Iterable

from llm_triage.core.audit import Audit
from llm_triage.core.modes import Mode
from llm_triage.db.database import Connection
from llm_triage.db.project import state

_ASKED = "audits_asking_about_modes"


def ask(connection: Connection, audit: Audit, modes: Iterable[Mode]) -> None:
    state.set_setting(connection, _ASKED, sorted(asked(connection) | {(audit.id, mode.id) for mode in modes}))
    state.touch(connection)


def asked(connection: Connection) -> set[tuple[int, int]]:
    """Pairs of an audit's id and a mode's. Either may have been deleted since."""
    return {(audit, mode) for audit, mode in state.setting(connection, _ASKED, [])}
