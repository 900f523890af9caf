"""Reads what each mode's detector, its marks and its audits say about the records of a frame."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from llm_triage.analytics.analysis.correction import Floats, Ints
from llm_triage.analytics.modes.rates import ModeEvidence
from llm_triage.core.filters import Filter
from llm_triage.core.message import Message
from llm_triage.core.modes import Mode, counting, deciding
from llm_triage.core.taxonomy import Category
from llm_triage.db.database import Connection
from llm_triage.db.filtering import matching
from llm_triage.db.modes import detectors, marks
from llm_triage.workflows.analysis import mode_audits
from llm_triage.workflows.analysis.audit_corrections import frozen_codes
from llm_triage.workflows.analysis.mode_audits import ModeAudit

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = ("record", "prompt_hash", "model_version", "rule_category")


class FrameEvidence(NamedTuple):
    mode: Mode
    evidence: ModeEvidence  # A position for each row of the frame.
    audit_notes: dict[str, Message]  # By version: how much of an audit is used, or why none is.
    advice: Message  # What to do if this gives no rate.


def with_output(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame without failed API calls, which have no output that could have a mode."""
    return frame[frame["rule_category"] != Category.UNDETERMINED.value]


def places_by_version(frame: pd.DataFrame) -> dict[str, Ints]:
    return {str(version): np.asarray(own) for version, own in frame.groupby("model_version").indices.items()}


def evidence_on(
    connection: Connection, known: Sequence[Mode], frame: pd.DataFrame, chosen: Filter
) -> list[FrameEvidence]:
    """`frame` has `COLUMNS`, and only records that match `chosen`."""
    rows, places = frame["record"].to_numpy(), places_by_version(frame)
    shares: dict[int, dict[int, float]] = {mode.id: {} for mode in known}
    in_doubt, doubted = marks.in_doubt(connection), {mode.id: list[int]() for mode in known}
    for (row, mode_id), history in marks.histories(connection, known, matching(connection, chosen)).items():
        if answers := deciding(counting(history)):
            shares[mode_id][row] = fmean(bool(mark.present) for mark in answers)
            if any(mark.id in in_doubt for mark in answers):
                doubted[mode_id].append(row)
    every_audit, found = mode_audits.answers_about(connection, known), []
    for mode in known:
        audited, notes = np.zeros(len(rows), dtype=bool), {}
        for version, own in places.items():
            candidates = [each for each in every_audit if each.mode == mode and version in each.by_version]
            sample, note = _best_sample(connection, candidates, version, rows[own])
            audited[own] = np.isin(rows[own], sample)
            notes.update({version: note} if note else {})
        detected = _by_position(frame, detectors.detected(connection, mode, chosen))
        evidence = ModeEvidence(
            detected, _by_position(frame, shares[mode.id]), audited, np.isin(rows, doubted[mode.id])
        )
        found.append(FrameEvidence(mode, evidence, notes, _advice(connection, mode)))
    return found


def _by_position(frame: pd.DataFrame, by_row: Mapping[int, float]) -> Floats:
    return np.asarray(frame["record"].map(by_row), dtype=np.float64)


def _best_sample(
    connection: Connection, candidates: Sequence[ModeAudit], version: str, rows: Ints
) -> tuple[list[int], Message | None]:
    """The longest usable sample of an audit that could have drawn any of these records."""
    note = None
    for each in sorted(candidates, key=lambda each: -len(each.by_version[version].usable)):
        progress = each.by_version[version]
        if not (progress.usable or each.asks):
            continue
        if (frozen_codes(connection, each.audit, rows) < 0).any():
            note = note or Message("mode_audit.does_not_cover", seed=each.audit.seed)
        else:
            return [sampled.record for sampled in progress.usable], mode_audits.explanation(progress)
    return [], note


def _advice(connection: Connection, mode: Mode) -> Message:
    if (detector := detectors.find(connection, mode)) is None:
        return Message("mode_rate.no_detector")
    return Message("mode_rate.detector_behind" if detector.current else "mode_rate.detector_outdated")
