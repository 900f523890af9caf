"""Each mode's rate in each version. Marks that people chose to make never give one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from llm_triage.analytics.analysis.correction import Ints
from llm_triage.analytics.estimates import Estimate
from llm_triage.analytics.modes.rates import ModeEvidence, RateSource, best_rate, share_of_answers
from llm_triage.analytics.wording import estimate_text
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.core.message import Message, headings, sentences
from llm_triage.core.modes import Mode
from llm_triage.db.analysis.frames import label_frame
from llm_triage.db.modes import modes
from llm_triage.workflows.analysis.mode_evidence import (
    COLUMNS,
    FrameEvidence,
    evidence_on,
    places_by_version,
    with_output,
)
from llm_triage.workflows.project import Project, blinding
from llm_triage.workflows.project.catalogue import in_order


@dataclass(frozen=True)
class ModeRate:
    """One mode in one version."""

    mode: Mode
    version: str
    rate: Estimate | None
    source: RateSource | None
    uncorrected: Estimate | None  # By the detector alone, if people's answers give the rate.
    records: int
    assessed: int
    detected: int
    marked_present: int  # A count of the records that people chose to mark, and so no rate.
    notes: tuple[Message, ...]

    @property
    def provisional(self) -> bool:
        return self.source is not None and self.source.provisional

    @property
    def basis(self) -> Message:
        return sentences(self.source.text if self.source else None, *self.notes)

    def to_dict(self) -> dict[str, Any]:
        return {
            "category": self.mode.category.value,
            "rate": self.rate and self.rate.to_dict(),
            "source": self.source and self.source.value,
            "provisional": self.provisional,
            "uncorrected": self.uncorrected and self.uncorrected.to_dict(),
            **{name: getattr(self, name) for name in ("records", "assessed", "detected", "marked_present")},
            "notes": list(map(str, self.notes)),
        }


def mode_rates(project: Project, chosen: Filter = EVERYTHING, only: Mode | None = None) -> list[ModeRate]:
    """By mode, then version. Empty if the filter chooses records by their labels."""
    with project.database.read() as connection:
        known = [mode for mode in modes.listing(connection) if only is None or mode.id == only.id]
        if not known or chosen.selects_by_label:
            return []
        frame = with_output(label_frame(connection, chosen, COLUMNS))
        rows, prompts = frame["record"].to_numpy(), frame["prompt_hash"].to_numpy()
        places = places_by_version(frame)
        versions, found = in_order(connection, places), []
        for each in evidence_on(connection, known, frame, chosen):
            for version in versions:
                own = each.evidence.at(places[version])
                present = rows[places[version]][own.marked == 1].tolist()
                shown = len(present) - len(blinding.withheld_rows(project, connection, present))
                found.append(_rate(each, version, prompts[places[version]], own, shown))
    return found


def rate_headings() -> list[Message]:
    return headings("mode", "version", "mode_rate", "mode_detected", "mode_marked", "basis")


def rate_cells(found: ModeRate) -> list[str]:
    """Under `rate_headings`."""
    detected = Message("mode_rate.detected", detected=found.detected, assessed=found.assessed)
    counts = (detected if found.assessed else "–", f"{found.marked_present:,}")
    return [found.mode.name, found.version, estimate_text(found.rate), *counts, found.basis]


def rate_caption(found: Sequence[ModeRate]) -> Message:
    detected = any(each.source is RateSource.DETECTOR for each in found)
    return sentences(Message("mode_rate.marks_are_no_rate"), Message("mode_rate.audit_it") if detected else None)


def _rate(found: FrameEvidence, version: str, prompts: Ints, own: ModeEvidence, marked_present: int) -> ModeRate:
    estimate, source = best_rate(prompts, own) or (None, None)
    assessed, notes = int(own.assessed.sum()), []
    if source is None:
        notes.append(found.advice)
    if source is RateSource.DETECTOR and assessed < len(prompts):
        notes.append(Message("mode_rate.not_assessed", records=len(prompts) - assessed))
    if source is not RateSource.MARKS and version in found.audit_notes:
        notes.append(found.audit_notes[version])
    return ModeRate(
        found.mode,
        version,
        estimate,
        source,
        uncorrected=None if source is RateSource.DETECTOR else share_of_answers(prompts, own.detected),
        records=len(prompts),
        assessed=assessed,
        detected=int((own.detected == 1).sum()),
        marked_present=marked_present,
        notes=tuple(notes),
    )
