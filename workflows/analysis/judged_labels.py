"""Puts the judge's findings into a comparison's labels, if one set-up saw every side or a random sample of them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from llm_triage.analytics.analysis.judge_agreement import JudgeAgreement, agreement_with
from llm_triage.analytics.analysis.matching import ABSTAINED, JUDGED_BY, By, paired_only
from llm_triage.analytics.analysis.scope import ENOUGH
from llm_triage.analytics.analysis.scorecard import ScoredRecord
from llm_triage.classifier.judge import Signature, Topic, questions
from llm_triage.classifier.merging import merge
from llm_triage.classifier.rules_labeller import RulesLabeller
from llm_triage.core.criteria import criteria_of
from llm_triage.core.filters import EVERYTHING
from llm_triage.core.judges import JUDGES
from llm_triage.core.message import Message
from llm_triage.core.review import ANSWERED
from llm_triage.core.taxonomy import HALLUCINATIONS, Category
from llm_triage.db.analysis import scoring
from llm_triage.db.analysis.frames import assessment_frame
from llm_triage.db.bulk import chunks
from llm_triage.db.database import Connection
from llm_triage.db.labelling import assessments
from llm_triage.db.project import records
from llm_triage.workflows.analysis import judge_samples
from llm_triage.workflows.labelling.lineup import plugins_on, score_rule_in_use


class JudgedFrame(NamedTuple):
    frame: pd.DataFrame  # If a judge counts, with its findings in `rule_category` and its two columns added.
    unused: tuple[Message, ...] = ()  # Why a check does not count.
    agreement: JudgeAgreement | None = None  # None if no judge counts.
    sample: tuple[int, int] | None = None  # Prompts, drawn and shared, if `frame` was cut down to a random sample.
    unlike_criteria: int = 0  # Prompts whose sides were held to different criteria.

    @property
    def notes(self) -> tuple[Message, ...]:
        sample = self.sample and Message("judge.compared.on_sample", prompts=self.sample[0], shared=self.sample[1])
        unlike = (
            Message("judge.compared.unlike_criteria", prompts=self.unlike_criteria) if self.unlike_criteria else None
        )
        return tuple(filter(None, (sample, unlike, self.agreement and self.agreement.summary, *self.unused)))


class _Coverage(NamedTuple):
    setup: str
    last: str | None  # Of a random sample. None for all prompts.


def with_judge(connection: Connection, frame: pd.DataFrame, by: By, sides: Sequence[str | float]) -> JudgedFrame:
    assessed = _assessed(connection)
    if assessed.empty:
        return JudgedFrame(frame)
    compared = paired_only(frame, by, sides)
    if (compared["status"].isin(ANSWERED) | (compared["rule_category"] == Category.UNDETERMINED)).all():
        return JudgedFrame(frame)
    here = assessed[assessed["record"].isin(compared["record"])]
    found = {
        topic.labeller: _coverage(connection, topic, own, compared, by)
        for topic in Topic
        if not (own := here[here["labeller"] == topic.labeller]).empty
    }
    unused = tuple(each for each in found.values() if isinstance(each, Message))
    used = {labeller: each for labeller, each in found.items() if isinstance(each, _Coverage)}
    if not used:
        return JudgedFrame(frame, unused)
    sample = None
    if last := min((each.last for each in used.values() if each.last), default=None):
        drawn = _up_to(compared, last)["prompt_hash"]
        frame, sample = frame[frame["prompt_hash"].isin(drawn)], (drawn.nunique(), compared["prompt_hash"].nunique())
    assessed = assessed[assessed["setup"] == assessed["labeller"].map({name: used[name].setup for name in used})]
    labelled = _labelled(connection, frame, assessed[assessed["record"].isin(frame["record"])])
    counted = compared[compared["record"].isin(frame["record"])]
    unlike = _unlike_criteria(connection, counted, by) if Topic.RUBRIC.labeller in used else 0
    return JudgedFrame(labelled, unused, _agreement(connection, assessed), sample, unlike)


def _unlike_criteria(connection: Connection, compared: pd.DataFrame, by: By) -> int:
    """On how many prompts the sides' own criteria differ, in more than their order."""
    own = {
        each.row: frozenset(criteria_of(each.record.metadata))
        for chunk in chunks(compared["record"].tolist())
        for each in records.by_rows(connection, chunk, findings=False)
    }
    held = compared[["prompt_hash", by.value]].assign(criteria=compared["record"].map(own)).drop_duplicates()
    sides = held.groupby(["prompt_hash", "criteria"], sort=False).size().reset_index(name="sides")
    return sides.loc[sides["sides"] < compared[by.value].nunique(), "prompt_hash"].nunique()


def _assessed(connection: Connection) -> pd.DataFrame:
    """The judge's assessments, each with the set-up that was last asked.

    A set-up that has given no verdict at all, as when a run stopped on an error, displaces none that has.
    """
    assessed = assessment_frame(connection, JUDGES, beside=RulesLabeller.name)
    signatures = {version: Signature.parse(version) for version in assessed["version"].unique()}
    working = {signatures[version].setup for version in assessed.loc[~assessed["abstained"], "version"].unique()}
    for version, each in signatures.items():
        if each.setup in working and each.abstainer not in working:
            signatures[version] = each._replace(abstainer="")
    kept_from_before = assessed["version"].isin([version for version, each in signatures.items() if each.abstainer])
    return assessed.assign(
        setup=assessed["version"].map({version: each.last_asked for version, each in signatures.items()}),
        model=assessed["version"].map({version: each.model for version, each in signatures.items()}),
        abstained=assessed["abstained"] | kept_from_before,
    )


def _coverage(
    connection: Connection, topic: Topic, own: pd.DataFrame, compared: pd.DataFrame, by: By
) -> _Coverage | Message:
    """All prompts, else the largest random sample that was judged in full, else why neither counts."""
    obstacle = _obstacle(connection, topic, own, compared, by)
    if obstacle is None:
        return _Coverage(own["setup"].iloc[0], None)
    for sample in judge_samples.drawn_from(connection, compared["record"].tolist()):
        if not (alike := own[own["setup"] == sample.setup]).empty:
            drawn = _up_to(compared, sample.last)
            alike = alike[alike["record"].isin(drawn["record"])]
            if not alike.empty and _obstacle(connection, topic, alike, drawn, by) is None:
                return _Coverage(sample.setup, sample.last)
    return obstacle


def _up_to(frame: pd.DataFrame, last: str) -> pd.DataFrame:
    drawn = [prompt for prompt in frame["prompt_hash"].unique() if judge_samples.place(prompt) <= last]
    return frame[frame["prompt_hash"].isin(drawn)]


def _obstacle(
    connection: Connection, topic: Topic, own: pd.DataFrame, compared: pd.DataFrame, by: By
) -> Message | None:
    """None if one set-up assessed every record that it can be asked about, and mostly gave a verdict on each side."""
    setups = own["setup"].unique()
    if len(setups) > 1 or not setups[0]:
        return Message("judge.compared.mixed_setups", check=topic)
    abstained = own.merge(compared[["record", by.value]], on="record").groupby(by.value)["abstained"].mean()
    unassessed = compared.loc[~compared["record"].isin(own["record"]), "record"].tolist()
    stored = (each for chunk in chunks(unassessed) for each in records.by_rows(connection, chunk, findings=False))
    # Which records a rubric is asked about does not depend on its words.
    rubric = ["any"] if Signature("", setups[0]).has_rubric else []
    if len(abstained) < compared[by.value].nunique() or any(
        next(questions(each.record, [topic], rubric), None) for each in stored
    ):
        return Message("judge.compared.partial", check=topic)
    return Message("judge.compared.mostly_abstained", check=topic) if (abstained > 1 - ENOUGH).any() else None


def _labelled(connection: Connection, frame: pd.DataFrame, assessed: pd.DataFrame) -> pd.DataFrame:
    may_be_cleared = frame.loc[frame["rule_category"].isin(HALLUCINATIONS), "record"]
    changed = assessed["record"].isin(pd.concat([assessed.loc[assessed["found"], "record"], may_be_cleared]))
    merged = frame["record"].map({row: each.value for row, each in _categories(connection, assessed[changed])})
    models = frozenset(assessed.loc[~assessed["abstained"], "model"])
    added = {
        JUDGED_BY: frame["record"].map(dict.fromkeys(assessed["record"], models)),
        ABSTAINED: frame["record"].isin(assessed.loc[assessed["abstained"], "record"]),
    }
    return frame.assign(rule_category=frame["rule_category"].where(merged.isna(), merged), **added)


def _agreement(connection: Connection, assessed: pd.DataFrame) -> JudgeAgreement:
    """On every reviewed record of the project that has this set-up's verdict. The judge is never sent a review."""
    reviews = {each.row: each for each in scoring.reviewed(connection, EVERYTHING)}
    answered = ~assessed["record"].isin(assessed.loc[assessed["abstained"], "record"])
    categories = _categories(connection, assessed[answered & assessed["record"].isin(reviews)])
    return agreement_with(
        [
            ScoredRecord(reviews[row].prompt, category, reviews[row].category)
            for row, category in categories
            if category is not Category.UNDETERMINED
        ]
    )


def _categories(connection: Connection, assessed: pd.DataFrame) -> Iterator[tuple[int, Category]]:
    """Merged again with only these of the judge's assessments, and without the learned model, which skips reviews."""
    baseline = [RulesLabeller.name, *plugins_on(connection)]
    rule = score_rule_in_use(connection)
    counted = set(zip(assessed["record"], assessed["labeller"], strict=True))
    order = {name: number for number, name in enumerate([*baseline, *JUDGES])}
    for chunk in chunks(assessed["record"].unique().tolist()):
        said = assessments.of_rows(connection, chunk, order)
        for stored in records.by_rows(connection, chunk, findings=False):
            own = [each for each in said[stored.row] if each.labeller in baseline or (stored.row, each[0]) in counted]
            own.sort(key=lambda each: order[each.labeller])
            yield stored.row, merge(rule.graded(stored.record) if rule else stored.record, own).category
