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


def hand_over(connection: Connection, old: Mode, new: Mode | None) -> None:
    """The audits that asked about `old` ask about `new` instead, or about nothing."""
    pairs = asked(connection)
    carried = {(audit, new.id) for audit, mode in pairs if new and mode == old.id}
    state.set_setting(connection, _ASKED, sorted(carried | {pair for pair in pairs if pair[1] != old.id}))


def asked(connection: Connection) -> set[tuple[int, int]]:
    """Pairs of an audit's id and a mode's. Either may have been deleted since."""
    return {(audit, mode) for audit, mode in state.setting(connection, _ASKED, [])}
