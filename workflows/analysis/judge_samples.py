"""Random samples of the prompts that versions share, for a judge that is too costly to run on them all."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from llm_triage.core.errors import InputError
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.core.message import Message
from llm_triage.core.record import digest
from llm_triage.db.analysis.frames import label_frame
from llm_triage.db.database import Connection
from llm_triage.db.project import records, state
from llm_triage.workflows.analysis.version_pairs import pair_within
from llm_triage.workflows.project import Project
from llm_triage.workflows.project.catalogue import catalogue

_SETTING = "judge_samples"


class JudgeSample(msgspec.Struct, frozen=True):
    """The prompts whose `place` is at most `last`. It is stored before any verdict, so no verdict can shape it."""

    last: str
    among: Filter  # What it was drawn from, whatever the version.
    setup: str = ""


class PromptDraw(NamedTuple):
    sample: JudgeSample
    versions: Sequence[str]
    prompts: int
    shared: int
    rows: list[int]

    @property
    def summary(self) -> Message:
        return Message("judge.sample_drawn", prompts=self.prompts, shared=self.shared, versions=list(self.versions))


def place(prompt: int) -> str:
    """A prompt's place in one random order, so that a larger sample holds every smaller one.

    It is not an audit's order: an audit would be biased if its records had better pre-labels than the rest.
    """
    return digest(["judge_sample", int(prompt)])


def draw(project: Project, chosen: Filter, size: int) -> PromptDraw:
    """Every chosen record of `size` shared prompts. Unless two versions are chosen, they are Compare's default pair."""
    if chosen.selects_by_label:
        raise InputError(Message("judge.sample_by_label"))
    versions, held = chosen.model_version, catalogue(project).versions
    if len(versions) < 2 <= len(held):
        versions = tuple(filter(None, pair_within(project, held, versions)[1:]))
    with project.database.read() as connection:
        frame = label_frame(
            connection, replace(chosen, model_version=versions), ("record", "prompt_hash", "model_version")
        )
    sides = frame.groupby("prompt_hash")["model_version"].nunique()
    shared = sorted(sides.index[sides > 1], key=place)
    if not shared:
        raise InputError(Message("judge.sample_unshared"))
    order = {prompt: number for number, prompt in enumerate(shared[:size])}
    drawn = frame.assign(order=frame["prompt_hash"].map(order)).dropna().sort_values(["order", "record"])
    sample = JudgeSample(place(shared[len(order) - 1]), replace(chosen, model_version=()))
    return PromptDraw(sample, versions, len(order), len(shared), drawn["record"].tolist())


def remember(connection: Connection, sample: JudgeSample, setups: Collection[str]) -> None:
    new = [replace(sample, setup=setup) for setup in setups]
    state.set_setting(connection, _SETTING, list(dict.fromkeys([*_stored(connection), *new])))


def drawn_from(connection: Connection, rows: Collection[int]) -> list[JudgeSample]:
    """The samples in which each of these records had a chance to be, the largest first."""
    samples = _stored(connection)
    fair = {
        among
        for among in {each.among for each in samples}
        if among == EVERYTHING or set(rows) <= set(records.rows_matching(connection, among))
    }
    return sorted((each for each in samples if each.among in fair), key=lambda each: each.last, reverse=True)


def _stored(connection: Connection) -> list[JudgeSample]:
    return msgspec.convert(state.setting(connection, _SETTING, []), list[JudgeSample])
