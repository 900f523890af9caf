"""The records that have a mode, for their causes and its action."""

from typing import NamedTuple

from msgspec.structs import replace

from llm_triage.core.filters import Filter
from llm_triage.core.measures import RECORDS
from llm_triage.core.message import Message
from llm_triage.core.modes import Mode
from llm_triage.core.tally import Totals
from llm_triage.db.analysis import summary
from llm_triage.db.database import Connection
from llm_triage.db.modes import detectors, modes
from llm_triage.workflows.analysis.noise import marked_failures
from llm_triage.workflows.project import Project


class ModeFailures(NamedTuple):
    """Those in which a mode's detector found it. Where it has not run, those that people marked."""

    mode: Mode
    chosen: Filter  # Selects them.
    totals: Totals  # Of one version's.

    @property
    def records(self) -> int:
        return self.totals.count(RECORDS)

    @property
    def text(self) -> Message:
        return Message(
            "mode_failures.detected" if self.chosen.detected else "mode_failures.marked", records=self.records
        )

    @property
    def without_cause(self) -> Message | None:
        """Only a record whose label is a failure has a cause."""
        others = self.records - sum(failures for *_, failures in marked_failures(self.totals))
        return Message("mode_failures.without_cause", records=others) if others else None


def of_version(project: Project, mode: Mode, version: str, chosen: Filter) -> ModeFailures:
    with project.database.read() as connection:
        return mode_failures(connection, modes.by_id(connection, mode.id), version, chosen)


def mode_failures(connection: Connection, mode: Mode, version: str, chosen: Filter) -> ModeFailures:
    own = replace(chosen, model_version=(version,))
    assessed = any(each.assessed for each in detectors.counts(connection, mode, own))
    having = records_with(mode, own, detected=assessed)
    unbiased = summary.tally(connection, own.whatever_the_label())
    return ModeFailures(mode, having, Totals(summary.tally(connection, having), version, unbiased))


def records_with(mode: Mode, chosen: Filter, *, detected: bool) -> Filter:
    """Those in which the mode was detected, or else those that people marked."""
    return replace(chosen, in_rates=True, **{"detected" if detected else "mode": (mode.name,)})
