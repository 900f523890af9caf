"""Whether each mode's rate changed between two versions, or two temperatures."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from llm_triage.analytics.analysis.matching import By, paired, paired_only
from llm_triage.analytics.analysis.tables import CHANGE_HEADINGS, change_cells
from llm_triage.analytics.modes.changes import SourcedChange, mode_change, tested_together
from llm_triage.analytics.modes.rates import RateSource
from llm_triage.analytics.table import Table
from llm_triage.analytics.wording import difference_text
from llm_triage.core.filters import Filter
from llm_triage.core.message import Message, headings, sentences
from llm_triage.core.modes import Mode
from llm_triage.db.database import Connection
from llm_triage.db.modes import modes
from llm_triage.workflows.analysis.mode_evidence import FrameEvidence, evidence_on, with_output


class ModeChange(NamedTuple):
    mode: Mode
    found: SourcedChange | None  # None if nothing measured it on both sides.
    notes: tuple[Message, ...]

    @property
    def provisional(self) -> bool:
        return self.found is not None and self.found.source.provisional

    @property
    def basis(self) -> Message:
        return sentences(self.found.source.text if self.found else None, *self.notes)

    @property
    def headline(self) -> Message | None:
        """None unless it changed."""
        if self.found is None or not (change := self.found.change).detected:
            return None
        a, b, difference = change.rate_a.value, change.rate_b.value, difference_text(change.difference)
        moved = Message(
            "mode_change.rose" if change.rose else "mode_change.fell",
            name=self.mode.name,
            a=a,
            b=b,
            difference=difference,
        )
        return sentences(moved, Message("mode_change.unconfirmed") if change.unconfirmed else self.found.source.text)

    def to_dict(self) -> dict[str, Any]:
        return {
            "category": self.mode.category.value,
            **(self.found.to_dict() if self.found else dict.fromkeys(("rate_a", "rate_b", "difference", "p_value"))),
            "detected": self.found is not None and self.found.change.detected,
            "source": self.found.source.value if self.found else None,
            "provisional": self.provisional,
            "notes": list(map(str, self.notes)),
        }


def mode_changes(
    connection: Connection, frame: pd.DataFrame, by: By, sides: Sequence[str | float], chosen: Filter
) -> tuple[ModeChange, ...]:
    """For every mode, in order of name, unless no prompt pairs.

    `frame` has `matching.COLUMNS`, and only records that match `chosen`.
    """
    if not (known := modes.listing(connection)):
        return ()
    frame = paired_only(with_output(frame), by, sides)
    if frame.empty:
        return ()
    pairs, every = paired(frame, by, sides), evidence_on(connection, known, frame, chosen)
    # Versions are sampled at different rates, so their samples together are no simple random sample.
    if by is By.TEMPERATURE and frame["model_version"].nunique() > 1:
        none = np.zeros(len(frame), dtype=bool)
        every = [each._replace(evidence=each.evidence._replace(audited=none), audit_notes={}) for each in every]
    measured = {each.mode: found for each in every if (found := mode_change(each.mode.name, pairs, each.evidence))}
    tested = dict(zip(measured, tested_together(list(measured.values())), strict=True))
    return tuple(ModeChange(each.mode, tested.get(each.mode), _notes(each, tested.get(each.mode))) for each in every)


def mode_table(changes: Sequence[ModeChange], names: tuple[str, str]) -> Table:
    rows = [
        [each.mode.name, *(change_cells(each.found.change) if each.found else ["–"] * 5), each.basis]
        for each in changes
    ]
    return Table([*headings("mode"), *names, *headings(*CHANGE_HEADINGS, "basis")], rows)


def mode_caption(changes: Sequence[ModeChange]) -> Message:
    detected = any(each.found and each.found.source is RateSource.DETECTOR for each in changes)
    return sentences(Message("mode_change.caption"), Message("mode_rate.audit_it") if detected else None)


def _notes(evidence: FrameEvidence, found: SourcedChange | None) -> tuple[Message, ...]:
    notes = [] if found else [evidence.advice]
    if found and found.left_out:
        notes.append(Message("mode_change.not_assessed", prompts=found.left_out))
    if found and found.uncorrected:
        notes.append(Message("mode_change.uncorrected", difference=difference_text(found.uncorrected.difference)))
    if evidence.audit_notes and (found is None or found.source.provisional):
        notes.append(Message("mode_change.audit_unused"))
    return tuple(notes)
