"""Trains a model on the team's reviews, and adopts it if it labels better."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import msgspec

from llm_triage.analytics.labelling.adoption import FEWEST_GAINED, Guess, Trial, trial
from llm_triage.analytics.wording import difference_text
from llm_triage.classifier.learned import LearnedLabeller, Model, features_of
from llm_triage.core.errors import InputError
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.core.message import Message, sentences
from llm_triage.core.progress import Progress, silent
from llm_triage.core.review import Status
from llm_triage.core.taxonomy import Category
from llm_triage.db.analysis import scoring
from llm_triage.db.bulk import chunks
from llm_triage.db.database import Connection
from llm_triage.db.project import records, state
from llm_triage.workflows.labelling.lineup import (
    MODEL_SETTING,
    ToLabel,
    change_lineup,
    lineup_of,
    lineup_revision,
    model_in_use,
)
from llm_triage.workflows.labelling.prelabelling import BATCH, relabel
from llm_triage.workflows.project import Project, Role

if TYPE_CHECKING:
    from llm_triage.classifier.learned.fitting import ReviewedRecord

RULE = LearnedLabeller.name
FEWEST_PROMPTS = 20
MOST_REVIEWS = 10_000
_UNREVIEWED = Filter(status=(Status.UNREVIEWED, Status.DEFERRED), probes=True)
_ADOPTION, _STALE = "learned_adoption", "learned_stale"


class Adoption(msgspec.Struct, frozen=True):
    """How the model in use came to be."""

    at: datetime
    by: str
    trial: Trial
    held_out: dict[str, Category]  # By key. The next model must beat these, not the model's memory of its reviews.

    @property
    def summary(self) -> Message:
        found = self.trial
        return sentences(
            Message("learning.in_use", by=self.by, reviews=found.reviews, at=f"{self.at:%Y-%m-%d %H:%M}"),
            Message("learning.gain", gain=difference_text(found.gain)),
            Message("learning.may_be_no_gain") if found.may_be_no_gain else None,
        )


@dataclass(frozen=True)
class Standing:
    reviews: int  # That there are to learn from.
    adoption: Adoption | None
    stale: bool  # The labeller changed, and the refresh that followed was stopped.


@dataclass(frozen=True)
class LearningResult:
    trial: Trial
    had_model: bool
    changed: int  # Unreviewed records whose pre-label has another category than before this run.

    @property
    def summary(self) -> Message:
        found = self.trial
        figures = Message(
            "learning.against_model" if self.had_model else "learning.against_rules",
            reviews=found.reviews,
            prompts=found.prompts,
            new=found.new / found.reviews,
            current=found.current / found.reviews,
            gain=difference_text(found.gain),
        )
        doubt = Message("learning.may_be_no_gain") if found.may_be_no_gain else None
        if found.wins:
            return Message("learning.adopted", figures=sentences(figures, doubt), changed=self.changed)
        return sentences(
            Message("learning.not_adopted", figures=figures),
            doubt or (Message("learning.may_be_luck") if found.new > found.current else None),
            Message("learning.rules_are_better") if found.rules >= found.current + FEWEST_GAINED else None,
        )

    def to_dict(self) -> dict[str, Any]:
        found = self.trial
        return {
            "adopted": found.wins,
            "reviews": found.reviews,
            "prompts": found.prompts,
            "accuracy": {name: getattr(found, name) / found.reviews for name in ("rules", "current", "new")},
            "gain": found.gain.to_dict(),
            "may_be_no_gain": found.may_be_no_gain,
            "changed": self.changed,
        }


def standing(project: Project, chosen: Filter = EVERYTHING) -> Standing:
    with project.database.read() as connection:
        reviews = min(records.count(connection, scoring.scored(chosen)), MOST_REVIEWS)
        return Standing(reviews, _adoption(connection), state.setting(connection, _STALE, False))


def learn(project: Project, chosen: Filter = EVERYTHING, progress: Progress = silent) -> LearningResult:
    """`chosen` picks the reviews to learn from. An adopted model labels every unreviewed record, and later imports."""
    project.require(Role.ADMIN, "train_the_labeller")
    examples = _examples(project, chosen, progress)
    from llm_triage.classifier.learned import fitting

    with project.database.read() as connection:
        current, earlier = model_in_use(connection), _adoption(connection)
    remembered = earlier.held_out if earlier else {}
    held_out = dict(zip(examples, fitting.held_out([*examples.values()], progress), strict=True))
    guesses = []
    for key, (prompt, features, reviewed) in examples.items():
        now = (remembered.get(key) or current.category(features)) if current else features.by_rules
        guesses.append(Guess(prompt, reviewed, features.by_rules, now, held_out[key]))
    found = trial(guesses)
    if found.wins:
        progress(None, Message("learning.training"))
        adoption = Adoption(datetime.now(UTC), project.actor.name, found, held_out)
        _install(project, fitting.fit([*examples.values()]), adoption)
    return LearningResult(found, current is not None, refresh(project, progress))


def switch_off(project: Project, progress: Progress = silent) -> int:
    """Deletes the model, and returns how many unreviewed records' proposed categories went back."""
    project.require(Role.ADMIN, "switch_the_learned_model_off")
    with project.database.read() as connection:
        model = model_in_use(connection)
    if model:
        _install(project, None, None)
    return refresh(project, progress)


def refresh(project: Project, progress: Progress = silent) -> int:
    """Brings unreviewed records up to the last change of model, if they are behind it."""
    project.require(Role.ADMIN, "relabel_records")
    with project.database.read() as connection:
        if not state.setting(connection, _STALE, False):
            return 0
        revision = lineup_revision(connection)
    changed = relabel(project, _UNREVIEWED, progress, reuse=True)
    with project.database.write() as connection:
        if lineup_revision(connection) == revision:
            state.set_setting(connection, _STALE, False)
            return changed
    return changed + refresh(project, progress)  # The model may have changed again meanwhile.


def _install(project: Project, model: Model | None, adoption: Adoption | None) -> None:
    with project.database.write() as connection:
        change_lineup(connection, MODEL_SETTING, model)
        for name, value in ((_ADOPTION, adoption), (_STALE, True)):
            state.set_setting(connection, name, value)
        state.touch(connection)


def _adoption(connection: Connection) -> Adoption | None:
    adoption: Adoption | None = msgspec.convert(state.setting(connection, _ADOPTION), Adoption | None)
    return adoption


def _examples(project: Project, chosen: Filter, progress: Progress) -> dict[str, "ReviewedRecord"]:
    """By key. The rules and plug-ins are run afresh, since a stored pre-label may be an earlier model's."""
    with project.database.read() as connection:
        reviewed = scoring.reviewed(connection, chosen)[-MOST_REVIEWS:]
    _require_enough(reviewed)
    from llm_triage.classifier.learned.fitting import ReviewedRecord

    examples: dict[str, ReviewedRecord] = {}
    lineup = lineup_of(project)
    for chunk in chunks(reviewed, BATCH):
        progress(len(examples) / len(reviewed), Message("learning.reading"))
        by_row = {each.row: each for each in chunk}
        with project.database.read() as connection:
            batch = records.by_rows(connection, list(by_row))
        labelled = lineup.label([ToLabel(each.record, reviewed=True) for each in batch])
        for stored, (baseline, _) in zip(batch, labelled, strict=True):
            review, features = by_row[stored.row], features_of(stored.record, baseline)
            examples[stored.key] = ReviewedRecord(str(review.prompt), features, review.category)
    return examples


def _require_enough(reviewed: Sequence[scoring.Reviewed]) -> None:
    if (prompts := len({each.prompt for each in reviewed})) < FEWEST_PROMPTS:
        raise InputError(Message("learning.too_few", needed=FEWEST_PROMPTS, prompts=prompts))
