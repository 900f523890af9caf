"""Which labellers a project uses, and the order in which they label a batch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import msgspec

from llm_triage.classifier.labeller import Labeller, Labelling, run
from llm_triage.classifier.learned import LearnedLabeller, Model
from llm_triage.classifier.merging import merge
from llm_triage.classifier.plugins import PluginLabeller
from llm_triage.classifier.rules_labeller import RulesLabeller
from llm_triage.core.assessment import Signed
from llm_triage.core.judges import JUDGES
from llm_triage.core.prelabel import PreLabel
from llm_triage.core.record import Record
from llm_triage.core.scores import ScoreRule
from llm_triage.db.database import Connection
from llm_triage.db.labelling import assessments, prelabels
from llm_triage.db.labelling.prelabels import Packed
from llm_triage.db.project import state
from llm_triage.workflows.labelling.grading import ScoreLabeller, disagreement, with_score_reason
from llm_triage.workflows.project import Project

MODEL_SETTING, PLUGINS_SETTING, SCORE_SETTING = "learned_model", "plugin_labellers", "score_rule"
_REVISION_SETTING = "lineup_revision"


class ToLabel(NamedTuple):
    record: Record
    reviewed: bool = False
    stored: Sequence[Signed] = ()  # Assessments that need not be made again, if their labellers are the same.


@dataclass(frozen=True)
class Lineup:
    """A project's labellers, in a form that can be sent to another process."""

    baseline: tuple[Labeller, ...]  # The rules, then plug-ins. They label every record alike, so comparisons use them.
    learned: LearnedLabeller | None
    score_rule: ScoreRule | None = None
    revision: int = 0  # The project's `lineup_revision` when this was read.

    def __call__(self, records: Sequence[Record]) -> list[Packed]:
        return self.packed(list(map(ToLabel, records)))

    def packed(self, batch: Sequence[ToLabel]) -> list[Packed]:
        labelled = zip(batch, self.label(batch), strict=True)
        return [
            self._pack(given.record, baseline, each.label, each.assessments) for given, (baseline, each) in labelled
        ]

    def with_judges(self, record: Record, before: Packed, judged: Sequence[Signed]) -> Packed:
        """`before`, merged again with what the judges said."""
        signed = [*map(assessments.unpack, before.assessments), *judged]
        label = merge(self._graded(record), signed)
        packed = self._pack(record, label, label, signed)
        return packed._replace(labeller=before.labeller, rule_category=before.rule_category)

    def _pack(self, record: Record, baseline: PreLabel, label: PreLabel, signed: Sequence[Signed]) -> Packed:
        packed = prelabels.pack(baseline, with_score_reason(label, record, self.score_rule), signed)
        flag = disagreement(self._graded(record), signed[: len(self.baseline)])
        return packed._replace(rules=f"{packed.rules}{flag}\n") if flag else packed

    def _graded(self, record: Record) -> Record:
        return self.score_rule.graded(record) if self.score_rule else record

    def label(self, batch: Sequence[ToLabel]) -> Iterator[tuple[PreLabel, Labelling]]:
        """For each record, its pre-label by the baseline, and its whole labelling."""
        # The learned model reuses what the rules last worked out, so records go one by one unless a plug-in is on.
        size = max(each.batch_size for each in self.baseline)
        for start in range(0, len(batch), size):
            part = batch[start : start + size]
            labellings = [
                Labelling(self._graded(each.record), each.stored and self._still_good(each.stored)) for each in part
            ]
            afresh = [each for each in labellings if not each.assessments]
            for labeller in self.baseline:
                run(labeller, afresh)
            baselines = [each.label for each in labellings]
            if self.learned:  # Never on a reviewed record, whose answer the model may have memorised.
                run(self.learned, [each for each, given in zip(labellings, part, strict=True) if not given.reviewed])
            yield from zip(baselines, labellings, strict=True)

    def _still_good(self, stored: Sequence[Signed]) -> list[Signed]:
        """All of the baseline's or none, since each labeller saw what those before it found."""
        own = {each[:2]: each for each in stored if each.labeller not in (*JUDGES, LearnedLabeller.name)}
        wanted = [(each.name, each.version) for each in self.baseline]
        return [own[each] for each in wanted] if own.keys() == set(wanted) else []


def lineup_of(project: Project) -> Lineup:
    with project.database.read() as connection:
        plugins, model, rule = plugins_on(connection), model_in_use(connection), score_rule_in_use(connection)
        revision = lineup_revision(connection)
    baseline: tuple[Labeller, ...] = (
        RulesLabeller(),
        *map(PluginLabeller, plugins),
        *([ScoreLabeller(rule)] if rule else []),
    )
    return Lineup(baseline, LearnedLabeller(model) if model else None, rule, revision)


def change_lineup(connection: Connection, setting: str, value: object) -> None:
    """Stores one of the labellers' settings, so that imports and relabels that are running notice the change."""
    state.set_setting(connection, setting, value)
    state.set_setting(connection, _REVISION_SETTING, lineup_revision(connection) + 1)


def lineup_revision(connection: Connection) -> int:
    """How many times the project's labellers have been changed."""
    return int(state.setting(connection, _REVISION_SETTING, 0))


def plugins_on(connection: Connection) -> list[str]:
    """In the order they were switched on, which is the order they run in."""
    return list(state.setting(connection, PLUGINS_SETTING, []))


def model_in_use(connection: Connection) -> Model | None:
    model: Model | None = msgspec.convert(state.setting(connection, MODEL_SETTING), Model | None)
    return model


def score_rule_in_use(connection: Connection) -> ScoreRule | None:
    rule: ScoreRule | None = msgspec.convert(state.setting(connection, SCORE_SETTING), ScoreRule | None)
    return rule
