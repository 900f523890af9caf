"""Stores each mode's detector and its detections."""

from collections.abc import Mapping
from typing import NamedTuple

import msgspec
from sqlalchemy import func, select

from llm_triage.core.detectors import Detector, Method
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.core.modes import Mode
from llm_triage.db.bulk import chunks, insert_tuples
from llm_triage.db.database import Connection
from llm_triage.db.filtering import Condition, matching
from llm_triage.db.modes import modes
from llm_triage.db.project import state
from llm_triage.db.tables.base import now
from llm_triage.db.tables.detectors import detections, detectors
from llm_triage.db.tables.project import labels


class Subject(NamedTuple):
    """A record for a detector to assess or learn from."""

    row: int
    prompt: int  # Its hash.
    version: str


class DetectionCounts(NamedTuple):
    version: str
    records: int
    assessed: int
    detected: int


def find(connection: Connection, mode: Mode) -> Detector | None:
    row = connection.execute(select(detectors).where(detectors.c.mode == mode.id)).first()
    if row is None:
        return None
    current = msgspec.json.decode(row.basis) == modes.by_id(connection, mode.id).definition
    method = msgspec.json.decode(row.method, type=Method)
    return Detector(row.id, mode.id, method, row.created_by, row.created_at, current)


def install(connection: Connection, mode: Mode, method: Method, created_by: str) -> int:
    """In place of the mode's detector, whose detections go. Returns the new one's id."""
    delete(connection, mode)
    method_json, basis = (msgspec.json.encode(each).decode() for each in (method, mode.definition))
    values = {"mode": mode.id, "method": method_json, "basis": basis, "created_by": created_by, "created_at": now()}
    return int(connection.execute(detectors.insert().values(values).returning(detectors.c.id)).scalar_one())


def outdate(connection: Connection, mode: Mode) -> None:
    """The mode has come to mean something else, whatever its definition says."""
    connection.execute(detectors.update().where(detectors.c.mode == mode.id).values(basis="null"))


def delete(connection: Connection, mode: Mode) -> None:
    connection.execute(detectors.delete().where(detectors.c.mode == mode.id))
    state.touch(connection)


def save(connection: Connection, detector: int, found: Mapping[int, bool], *, trial: bool = False) -> None:
    """`found` is by row. The detector, or a record, may have been deleted while it was being assessed."""
    if connection.scalar(select(detectors.c.id).where(detectors.c.id == detector)) is None:
        return
    for rows in chunks(found):
        connection.execute(detections.delete().where(detections.c.detector == detector, detections.c.record.in_(rows)))
        held = connection.execute(select(labels.c.record, labels.c.import_id).where(labels.c.record.in_(rows)))
        insert_tuples(connection, detections, [(detector, row, source, found[row], trial) for row, source in held])
    state.touch(connection)


def detected(
    connection: Connection, mode: Mode, chosen: Filter = EVERYTHING, *, trials: bool = False
) -> dict[int, bool]:
    """Whether the mode was detected, by row. A record that was not assessed has no entry.

    It is empty if the mode has no current detector. `trials` adds what the judge said of marked records alone.
    """
    query = select(labels.c.record, detections.c.detected).join(detections, _own(connection, mode, trials))
    return {row: found for row, found in connection.execute(query.where(matching(connection, chosen)))}


def found_by(connection: Connection, mode: Mode) -> Condition:
    """The records of the labels table in which the mode was detected."""
    return select(1).where(_own(connection, mode, False), detections.c.detected).correlate(labels).exists()


def counts(connection: Connection, mode: Mode, chosen: Filter = EVERYTHING) -> list[DetectionCounts]:
    version, found = labels.c.model_version, detections.c.detected
    query = select(version, func.count(), func.count(found), func.count().filter(found)).select_from(labels)
    query = query.outerjoin(detections, _own(connection, mode, False)).where(matching(connection, chosen))
    return [DetectionCounts(*row) for row in connection.execute(query.group_by(version).order_by(version))]


def subjects(connection: Connection) -> list[Subject]:
    """Every record but the outputs of probes, in import order."""
    query = select(labels.c.record, labels.c.prompt_hash, labels.c.model_version)
    found = connection.execute(query.where(matching(connection, EVERYTHING)).order_by(labels.c.record))
    return [Subject(*row) for row in found]


def _own(connection: Connection, mode: Mode, trials: bool) -> Condition:
    """Joins the labels table to the detections that count."""
    detector = find(connection, mode)
    same_reading = (detections.c.record == labels.c.record) & (detections.c.import_id == labels.c.import_id)
    own = same_reading & (detections.c.detector == (detector.id if detector and detector.current else 0))
    return own if trials else own & ~detections.c.trial
