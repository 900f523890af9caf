"""Two synthetic versions, of which a team searches only one for a mode. It runs the real workflows."""

from random import Random
from typing import NamedTuple

from llm_triage.core.detectors import DetectorKind
from llm_triage.core.filters import Filter
from llm_triage.core.modes import MarkSource
from llm_triage.workflows.analysis import audit_samples, comparing, mode_audits
from llm_triage.workflows.analysis.mode_changes import ModeChange
from llm_triage.workflows.analysis.mode_rates import ModeRate, mode_rates
from llm_triage.workflows.modes import detecting, finding, marking
from support.house_habits import brush_offs
from support.modes import with_habit
from support.projects import stored


class Stage(NamedTuple):
    rates: list[ModeRate]
    change: ModeChange


def answer(project, mode, truth, keys, source=MarkSource.AUDIT):
    marking.mark(project, mode, {key: truth[key] for key in keys}, source)


def asked(project, mode):
    """The keys that the mode's audit would serve, in order."""
    return [each.key for each in mode_audits.next_records(project, mode_audits.current(project, mode), 1000)]


def search_one_version(project, seed, shares=(0.25, 0.25), size=150, audited=50, replies=brush_offs):
    """The figures after a search of v2, after a detector learns from it, and after an audit that it learns from too."""
    rows = [
        (row | {"model_version": f"v{side + 1}", "prompt_id": f"{seed}-{number}"}, has)
        for side, share in enumerate(shares)
        for number, (row, has) in enumerate(replies(size, 2 * seed + side, share))
    ]
    (mode, truth), newer = with_habit(project, rows), Filter(model_version=("v2",))

    def stage():
        return Stage(mode_rates(project), comparing.compare(project, "v1", "v2").modes[0])

    examples = Random(seed).sample([each.key for each in stored(project, newer) if truth[each.key]], 5)
    answer(project, mode, truth, examples, MarkSource.SEARCH)
    for _ in range(3):
        keys = [each.key for each in finding.likeliest(project, mode, size // 8, newer).records]
        answer(project, mode, truth, keys, MarkSource.SEARCH)
    searched = stage()
    detecting.detect(project, mode, DetectorKind.LEARNED)
    learned = stage()
    audit_samples.draw(project, audited, seed, about=[mode])
    answer(project, mode, truth, asked(project, mode))
    detecting.detect(project, mode, DetectorKind.LEARNED)
    return searched, learned, stage()
