"""Why records failed. Totals come from the same sums as the Overview's; core.causes decides every cause."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

from msgspec.structs import replace

from llm_triage.analytics.analysis.temperature import TemperatureCurves, temperature_curves
from llm_triage.analytics.table import Table
from llm_triage.analytics.wording import difference_text
from llm_triage.core.causes import Attribution, Output, Run, RunKind, attribute
from llm_triage.core.filters import EVERYTHING, NO_SUBTYPE, Filter
from llm_triage.core.glossary import display_name
from llm_triage.core.measures import BY_MISSING_RUN, PROMPTS_BY_MISSING_RUN, CauseKey
from llm_triage.core.message import Message, headings, sentences
from llm_triage.core.record import UNNAMED_VERSION
from llm_triage.core.stored import ShownRecord, StoredRecord
from llm_triage.core.tally import Totals
from llm_triage.core.taxonomy import Basis, Cause
from llm_triage.db.analysis import siblings
from llm_triage.db.database import Connection
from llm_triage.db.project import records, versions
from llm_triage.workflows.analysis import noise
from llm_triage.workflows.analysis.noise import NetEffect
from llm_triage.workflows.analysis.stats import VersionStats, totals_by_version
from llm_triage.workflows.project import Project, blinding

_FIRMEST_FIRST = (Basis.EVIDENCE, Basis.REVIEWER, Basis.HYPOTHESIS)
CAUSE_HEADINGS = ("category", "cause", "begins_in", "basis")
SIBLINGS_A_STEP = 2


class Attributed(NamedTuple):
    key: str
    id: str | None
    output: Output
    found: Attribution
    sibling_keys: Sequence[str]  # By the positions that `found` uses.
    within_noise: bool

    def to_dict(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "key": self.key,
            "model_version": self.output.version,
            "category": self.output.category,
            "cause": self.found.cause.value,
            "basis": self.found.basis.value,
            "evidence": [self.sibling_keys[position] for position in self.found.evidence],
            "next_step": self.found.next_step and str(self.found.next_step),
            "stage": self.found.stage,
            "within_noise": self.within_noise,
        }


class Explanation(NamedTuple):
    stored: StoredRecord
    found: Attribution
    siblings: dict[int, ShownRecord]  # The first few of the evidence and of each step, by position.
    within_noise: bool

    @property
    def conclusion(self) -> Message:
        found = self.found
        return sentences(
            Message("attribution.cause", cause=cause_text(found.cause, found.basis)),
            Message("attribution.begins_in", stage=found.stage) if found.stage else None,
            Message("attribution.this_is_within_noise") if self.within_noise else None,
            Message("attribution.restates_category") if found.restates_category else None,
        )


class Bar(NamedTuple):
    """The failures that a part of a chart stands for. None takes in every value."""

    cause: Cause
    basis: Basis
    stage: str | None = None  # Empty for failures that have none.
    within_noise: bool | None = None

    def holds(self, cause: Cause, basis: Basis, stage: str, within_noise: bool) -> bool:
        return all(own in (None, given) for own, given in zip(self, (cause, basis, stage, within_noise), strict=True))


class MissingRun(NamedTuple):
    version: str  # Whose failures it could explain.
    run: Run
    prompts: int
    failures: int

    @property
    def text(self) -> Message:
        return Message(f"missing_run.{self.run.kind}", model=self.run.model, prompts=self.prompts)


@dataclass(frozen=True)
class Experiments:
    by_temperature: TemperatureCurves | None  # None unless a version ran at two temperatures.
    missing: list[MissingRun]  # The most useful first.


def attributions(project: Project, chosen: Filter = EVERYTHING) -> Iterator[Attributed]:
    """Every failure that counts in rates, in import order. Siblings are evidence whether or not `chosen` has them."""
    with project.database.read() as connection:
        yield from _attributed(connection, replace(chosen, in_rates=True), totals_by_version(connection, chosen))


def explain(project: Project, stored: StoredRecord) -> Explanation | None:
    """None unless the record failed."""
    with project.database.read() as connection:
        totals = totals_by_version(connection, Filter(model_version=(stored.record.model_version or UNNAMED_VERSION,)))
        failures = list(_attributed(connection, Filter(key=(stored.key,), probes=True), totals))
        found = _explained(project, connection, failures)
    return found[0] if found else None


def behind(project: Project, chosen: Filter, bar: Bar, offset: int, limit: int) -> tuple[int, list[Explanation]]:
    """How many failures a bar stands for, and a page of them."""
    with project.database.read() as connection:
        # The stored sums are kept by category, so a bar of one category needs no recount.
        by_version = totals_by_version(connection, replace(chosen, category=()))
        kinds = [
            (key.category, key.subtype or NO_SUBTYPE, failures)
            for totals in by_version.values()
            for key, marked, failures in noise.marked_failures(totals)
            if bar.holds(key.cause, key.basis, key.stage, marked)
            and key.category in (chosen.category or [key.category])
        ]
        total = sum(failures for *_, failures in kinds)
        if offset >= total:
            return total, []
        categories, subtypes, _ = zip(*kinds, strict=True)
        candidates = replace(chosen, category=categories, subtype=subtypes, in_rates=True)
        hits = (
            each
            for each in _attributed(connection, candidates, by_version)
            if bar.holds(each.found.counted_cause, each.found.basis, each.found.stage or "", each.within_noise)
        )
        return total, _explained(project, connection, list(islice(hits, offset, min(offset + limit, total))))


def experiments(versions: Sequence[VersionStats], chosen: Filter = EVERYTHING) -> Experiments:
    """What the runs at several temperatures show, and which runs are still missing."""
    totals = {each.model_version: each.totals for each in versions}
    impossible = {
        each.model_version: Run(RunKind.GREEDY, each.model_version) for each in versions if each.rejects_temperature
    }
    missing = [
        MissingRun(version, run, own.count(PROMPTS_BY_MISSING_RUN(*run)), failures)
        for version, own in totals.items()
        for run, failures in sorted(own.counts(BY_MISSING_RUN).items())
        if run != impossible.get(version)
    ]
    curves = None if chosen.selects_by_label else temperature_curves(totals)
    return Experiments(curves, sorted(missing, key=lambda each: -each.failures))


def bases_in(stats: Sequence[VersionStats]) -> list[Basis]:
    """Those that any failure has, the firmest first."""
    return [basis for basis in _FIRMEST_FIRST if any(key.basis is basis for each in stats for key in each.causes)]


def cause_text(cause: Cause, basis: Basis, within_noise: bool = False) -> Message:
    """A cause is never named without what it rests on."""
    if within_noise:
        return Message("attribution.cause_within_noise", cause=cause)
    if (cause, basis) == (Cause.UNKNOWN, Basis.HYPOTHESIS):
        return Message("attribution.unexplained", cause=cause)
    return Message(f"cause_on_basis.{basis}", cause=cause)


def largest_first(version: VersionStats) -> list[tuple[CauseKey, int]]:
    """Its failures by category, cause, basis and stage."""
    return sorted(version.causes.items(), key=lambda item: (-item[1], item[0]))


def largest_cause(version: VersionStats) -> Message | None:
    """Of the causes that evidence or a reviewer shows, and that are more than chance."""
    shown: Counter[Cause] = Counter()
    for key, failures in version.causes.items():
        if key.basis is not Basis.HYPOTHESIS and key.cause is not Cause.UNKNOWN and not key.within_noise:
            shown[key.cause] += failures
    if not shown:
        return None
    ((cause, explained),) = shown.most_common(1)
    return Message(
        "attribution.largest_cause",
        version=version.model_version,
        cause=cause,
        explained=explained,
        failures=sum(version.causes.values()),
    )


def cause_cells(key: CauseKey) -> tuple[str, ...]:
    """Under CAUSE_HEADINGS."""
    basis = Message("attribution.basis_within_noise") if key.within_noise else display_name(key.basis)
    return display_name(key.category), display_name(key.cause), key.stage or "–", basis


def with_stages(stats: Sequence[VersionStats]) -> list[VersionStats]:
    """The last version of each chain that has a failure whose stage is known."""
    staged = [each for each in stats if len(each.chain) > 1 and any(key.stage for key in each.causes)]
    earlier = {stage for each in staged for stage in each.chain[1:]}
    return [each for each in staged if each.model_version not in earlier]


def noise_note(stats: Sequence[VersionStats]) -> Message | None:
    marked = any(key.within_noise for each in stats for key in each.causes)
    return Message("attribution.within_noise") if marked else None


def noise_caption(stats: Sequence[VersionStats]) -> Message | None:
    note = noise_note(stats)
    return note and sentences(Message("chart.faded_is_noise"), note)


def net_effect_table(stats: Sequence[VersionStats]) -> Table:
    """A version's own sampling and tuning, and each earlier stage of tuning that explains some of its failures."""
    rows = []
    for version in stats:
        explained: Counter[tuple[Cause, str]] = Counter()
        for key, failures in version.causes.items():
            explained[key.cause, key.stage] += failures * (key.basis is Basis.EVIDENCE)
        rows += [
            (
                version.model_version,
                Message("attribution.tuning_of", stage=stage) if stage else display_name(cause),
                f"{explained[cause, stage]:,}",
                difference_text(effect.change),
                _measured_on(effect),
            )
            for (cause, stage), effect in version.net_effects.items()
            if stage in ("", version.model_version) or explained[cause, stage]
        ]
    return Table(headings("version", "cause", "failures_explained", "net_effect", "measured_on"), rows)


def _measured_on(effect: NetEffect) -> Message:
    text = Message("attribution.on_reviews" if effect.reviewed else "attribution.on_pre_labels", prompts=effect.prompts)
    return text if effect.like_with_like else Message("attribution.at_different_temperatures", measured_on=text)


def missing_run_table(missing: Sequence[MissingRun]) -> Table:
    rows = [
        (each.text, Message("attribution.failures_of", failures=each.failures, version=each.version))
        for each in missing
    ]
    return Table(headings("run", "could_explain"), rows)


def _attributed(connection: Connection, chosen: Filter, totals: Mapping[str, Totals]) -> Iterator[Attributed]:
    @cache
    def within_noise(version: str, cause: Cause, basis: Basis, stage: str) -> bool:
        return noise.within_noise(totals.get(version) or Totals({}, version), cause, basis, stage)

    base_models, rejecting = versions.base_models(connection), siblings.rejecting_temperature(connection)
    for key, id_, prompt in siblings.failures(connection, chosen):
        position = prompt.keys.index(key)
        found = attribute(position, prompt.outputs, base_models)
        output = prompt.outputs[position]
        if output.version in rejecting and not output.probe:
            found = _without_greedy_run(found, output.version)
        marked = within_noise(output.version, found.cause, found.basis, found.stage or "")
        yield Attributed(key, id_, output, found, prompt.keys, marked)


def _without_greedy_run(found: Attribution, version: str) -> Attribution:
    """For a model that accepts no temperature: the path says so, in place of advice that cannot be followed."""
    if (greedy := Run(RunKind.GREEDY, version)) not in found.runs:
        return found
    path = (
        step._replace(answer_id="decision.rejects_temperature")
        if step.question_id == "decision.lowest_temperature"
        else step
        for step in found.path
    )
    return found._replace(runs=tuple(run for run in found.runs if run != greedy), path=tuple(path))


def _explained(project: Project, connection: Connection, failures: Sequence[Attributed]) -> list[Explanation]:
    def shown(failure: Attributed) -> dict[int, str]:
        groups = (failure.found.evidence, *(step.siblings for step in failure.found.path))
        return {at: failure.sibling_keys[at] for group in groups for at in group[:SIBLINGS_A_STEP]}

    keys = [key for failure in failures for key in (failure.key, *shown(failure).values())]
    stored = {each.key: each for each in blinding.shown(project, connection, records.by_keys(connection, keys))}
    return [
        Explanation(
            failed, failure.found, {at: stored[key] for at, key in shown(failure).items()}, failure.within_noise
        )
        for failure in failures
        if isinstance(failed := stored[failure.key], StoredRecord)  # To explain a withheld record would tell its label.
    ]
