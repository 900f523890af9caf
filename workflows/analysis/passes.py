"""Tells a checked pass from "nothing found, content not checked", so that a low failure rate is not read as quality."""

from collections.abc import Iterable
from typing import NamedTuple

from llm_triage.core.measures import UNCHECKED_PASSES
from llm_triage.core.message import Message
from llm_triage.core.taxonomy import Category
from llm_triage.workflows.analysis.stats import VersionStats


class Passes(NamedTuple):
    checked: int
    unchecked: int

    @property
    def mostly_unchecked(self) -> bool:
        return self.unchecked > self.checked


def passes_of(version: VersionStats) -> Passes:
    unchecked = version.totals.count(UNCHECKED_PASSES)
    return Passes(version.counts[Category.NO_ERROR] - unchecked, unchecked)


def passes(versions: Iterable[VersionStats]) -> dict[str, Passes]:
    """By version."""
    return {each.model_version: passes_of(each) for each in versions}


def caution(by_version: dict[str, Passes]) -> Message | None:
    """For the versions whose failure rate says nothing about quality."""
    names = [name for name, each in by_version.items() if each.mostly_unchecked]
    if not names:
        return None
    message_id = "passes.caution" if len(names) == len(by_version) else "passes.caution_for"
    return Message(message_id, versions=names, fix=Message("passes.ways_forward"))
