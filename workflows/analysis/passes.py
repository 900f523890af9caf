"""Tells a checked pass from "nothing found, content not checked", so that a low failure rate is not read as quality."""

from collections.abc import Sequence
from typing import NamedTuple

from llm_triage.core.filters import Filter
from llm_triage.core.judges import JUDGES
from llm_triage.core.message import Message
from llm_triage.core.taxonomy import Category
from llm_triage.db.analysis import passes as stored_passes
from llm_triage.workflows.analysis.stats import VersionStats
from llm_triage.workflows.project import Project


class Passes(NamedTuple):
    checked: int
    unchecked: int

    @property
    def mostly_unchecked(self) -> bool:
        return self.unchecked > self.checked


def passes(project: Project, chosen: Filter, versions: Sequence[VersionStats]) -> dict[str, Passes]:
    """By version. `versions` are the statistics of `chosen`."""
    unchecked: dict[str, int] = {}
    if any(each.content_checked < each.known for each in versions):  # Otherwise no label need be read.
        with project.database.read() as connection:
            unchecked = stored_passes.unchecked_by_version(connection, chosen, JUDGES)
    return {
        each.model_version: Passes(each.counts[Category.NO_ERROR] - number, number)
        for each in versions
        for number in [unchecked.get(each.model_version, 0)]
    }


def caution(by_version: dict[str, Passes]) -> Message | None:
    """For the versions whose failure rate says nothing about quality."""
    names = [name for name, each in by_version.items() if each.mostly_unchecked]
    if not names:
        return None
    message_id = "passes.caution" if len(names) == len(by_version) else "passes.caution_for"
    return Message(message_id, versions=names, fix=Message("passes.ways_forward"))
