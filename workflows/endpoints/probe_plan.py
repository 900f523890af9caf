"""Chooses the failures that a probe runs again, and counts its calls."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto

from msgspec.structs import replace

from llm_triage.classifier import classify
from llm_triage.core.causes import Attribution, Run, RunKind, attribute, chain_of, coolest
from llm_triage.core.errors import InputError
from llm_triage.core.filters import Filter
from llm_triage.core.measures import BY_MISSING_RUN
from llm_triage.core.message import Message, lines, sentences
from llm_triage.core.progress import Progress, silent
from llm_triage.core.record import Record, digest
from llm_triage.core.stored import StoredRecord
from llm_triage.core.tally import Totals
from llm_triage.core.taxonomy import Basis, Outcome
from llm_triage.db.analysis import siblings, summary
from llm_triage.db.analysis.siblings import Siblings
from llm_triage.db.database import Connection
from llm_triage.db.project import records, state
from llm_triage.workflows.endpoints import probe_requests
from llm_triage.workflows.endpoints.client import Call
from llm_triage.workflows.endpoints.endpoint_settings import Endpoint, Use, checked
from llm_triage.workflows.project import Project
from llm_triage.workflows.project.catalogue import catalogue
from llm_triage.workflows.project.records import count as count_records


class NotProbed(StrEnum):
    """Why a failure gets no call."""

    NO_INPUT = auto()
    UNSEEN_BY_RULES = auto()
    CAUSE_KNOWN = auto()
    ALREADY_RUN = auto()


@dataclass(frozen=True)
class Batch:
    """The prompts for one endpoint, each as a failed record that has it."""

    endpoint: Endpoint
    version: str  # What its outputs are stored as.
    examples: str = ""  # Shown to a base model before each prompt.
    with_format: bool = False  # Whether a record's response format is sent.
    prompts: dict[str, Record] = field(default_factory=dict, repr=False)

    @property
    def on_base(self) -> bool:
        return self.endpoint.use is Use.BASE

    @property
    def settings(self) -> str:
        """A hash of all that can change a reply."""
        return digest([replace(self.endpoint, concurrency=1), self.version, self.examples, self.with_format])

    @property
    def unanswered_setting(self) -> str:
        return f"probe_unanswered_{self.endpoint.use}"

    def call(self, failed: Record) -> Call:
        if self.on_base:
            return probe_requests.base_call(failed, self.examples)
        return probe_requests.greedy_call(failed, self.with_format)

    @property
    def summary(self) -> Message:
        calls = Message(
            "probe.base_calls" if self.on_base else "probe.greedy_calls",
            calls=len(self.prompts),
            model=self.endpoint.model,
            url=self.endpoint.url,
        )
        shaped = self.with_format and sum(bool(probe_requests.response_format(each)) for each in self.prompts.values())
        return sentences(calls, Message("probe.with_format", calls=shaped) if shaped else None)


@dataclass(frozen=True)
class ProbePlan:
    version: str
    batches: tuple[Batch, ...]
    keys: Sequence[str] = field(repr=False)  # The failures that it may explain.
    left_out: Counter[NotProbed]
    other_stages: Counter[str]  # Failures that wait for a run of a base model that this plan does not call.
    root: str

    @property
    def calls(self) -> int:
        return sum(len(batch.prompts) for batch in self.batches)

    @property
    def has_work(self) -> bool:
        return self.calls > 0

    @property
    def summary(self) -> Message:
        return lines(
            Message("probe.plan", calls=self.calls, failures=len(self.keys), version=self.version),
            *(batch.summary for batch in self.batches),
            *(Message(f"probe.left_out.{why}", failures=number) for why, number in self.left_out.items()),
            *(
                Message("probe.needs_root" if stage == self.root else "probe.needs_stage", stage=stage, failures=number)
                for stage, number in self.other_stages.items()
            ),
        )


def failing_versions(project: Project, chosen: Filter) -> list[str]:
    names = chosen.model_version or catalogue(project).versions
    return [name for name in names if count_records(project, _failures(chosen, name))]


def plan(
    project: Project,
    chosen: Filter,
    own: Endpoint | None,
    base: Endpoint | None,
    examples: str = "",
    limit: int | None = None,
    progress: Progress = silent,
    *,
    with_format: bool = True,
) -> ProbePlan:
    """Counts the calls for the first `limit` failures that need one. Those whose calls failed before come last.

    An endpoint whose model is named as a stage of the version's chain runs that stage. Without a name, `own` runs the
    version, and `base` the nearest stage that lacks a run.
    """
    if not (own or base):
        raise InputError(Message("probe.no_address"))
    version = _one_version(project, chosen)
    base_models = catalogue(project).base_models
    if base and base_models.setdefault(version, base.model.strip()) in ("", version):
        raise InputError(Message("probe.no_base_model", version=version))
    chain = chain_of(version, base_models)
    batches = []
    if own:
        stage = own.model.strip() if own.model.strip() in chain[:-1] else version
        batches.append(Batch(_called(own, stage), stage, with_format=with_format))
    if base:
        stage = _base_stage(project, chosen, base.model.strip(), chain, {batch.version for batch in batches})
        batches.append(Batch(_called(base, stage), stage, examples.strip()))
    other_stages: Counter[str] = Counter()
    counting = Message("probe.counting")
    fresh: list[tuple[StoredRecord, list[Batch]]] = []
    retries: list[tuple[StoredRecord, list[Batch]]] = []
    left_out: Counter[NotProbed] = Counter()
    with project.database.read() as connection:
        unanswered = {batch.version: unanswered_prompts(connection, batch) for batch in batches}
        total = records.count(connection, _failures(chosen, version))
        for seen, failed in enumerate(records.stream(connection, _failures(chosen, version))):
            if len(fresh) == limit:
                break
            progress(seen / total, counting)
            prompt = siblings.of_record(connection, failed.row)
            found = cause_of(failed, prompt, base_models)
            wanted = [batch for batch in batches if _is_missing(connection, batch, failed, prompt)]
            if not (why := _why_not(failed, found)):
                other_stages.update(set(stages_wanted(found, chain)) - {batch.version for batch in batches})
            if why or not wanted:
                left_out[why or NotProbed.ALREADY_RUN] += 1
                continue
            is_retry = all(_prompt_name(failed.record) in unanswered[batch.version] for batch in wanted)
            (retries if is_retry else fresh).append((failed, wanted))
    taken = [*fresh, *retries][:limit]
    for failed, wanted in taken:
        for batch in wanted:
            batch.prompts.setdefault(_prompt_name(failed.record), failed.record)
    return ProbePlan(version, tuple(batches), [failed.key for failed, _ in taken], left_out, other_stages, chain[-1])


def unanswered_prompts(connection: Connection, batch: Batch) -> set[str]:
    """The prompts that got no finished reply from this endpoint, as long as its settings stay the same."""
    return set(state.setting(connection, batch.unanswered_setting, {}).get(batch.settings, ()))


def _prompt_name(record: Record) -> str:
    return record.prompt_id or record.input_digest() or ""


def without_verdicts(record: Record) -> Record:
    """The record without the grader's verdict and flags, which were about the old output."""
    return replace(record, passed=None, conflict_flag=False, unverifiable_flag=False)


def _why_not(failed: StoredRecord, found: Attribution) -> NotProbed | None:
    if found.basis is not Basis.HYPOTHESIS:
        return NotProbed.CAUSE_KNOWN
    if not probe_requests.can_replay(failed.record):
        return NotProbed.NO_INPUT
    return None if classify(without_verdicts(failed.record)).outcome is Outcome.FAIL else NotProbed.UNSEEN_BY_RULES


def _is_missing(connection: Connection, batch: Batch, failed: StoredRecord, prompt: Siblings) -> bool:
    outputs, own = prompt.outputs, prompt.outputs[prompt.keys.index(failed.key)]
    # A probe counts even if it could set no temperature. Release 0.1.0 also stored those that were cut off.
    probes = [i for i, each in enumerate(outputs) if each.probe and each.version == batch.version and not each.cut_off]
    imported = [i for i in coolest(outputs, batch.version) if not outputs[i].probe]
    if batch.version == own.version:
        return not probes and (own.cut_off or all(outputs[i].temperature != 0 for i in imported))
    if not batch.examples:
        return not (probes or imported)
    earlier = records.by_keys(connection, [prompt.keys[i] for i in probes])
    return digest(batch.examples) not in {each.record.metadata.get("probe_examples") for each in earlier}


def cause_of(failed: StoredRecord, prompt: Siblings, base_models: dict[str, str]) -> Attribution:
    return attribute(prompt.keys.index(failed.key), prompt.outputs, base_models)


def stages_wanted(found: Attribution, chain: Sequence[str]) -> list[str]:
    return [stage for stage in chain[1:] if Run(RunKind.GREEDY, stage) in found.runs]


def _base_stage(project: Project, chosen: Filter, name: str, chain: Sequence[str], taken: set[str]) -> str:
    """The stage that the base model's endpoint runs. Any other name is what the server calls that stage."""
    free = [stage for stage in chain[1:] if stage not in taken]
    if name in free:
        return name
    if name or len(free) == 1:
        return free[0]
    with project.database.read() as connection:
        totals = Totals(summary.tally(connection, replace(chosen, model_version=(chain[0],))), chain[0])
    return next((stage for stage in free if totals.count(BY_MISSING_RUN(RunKind.GREEDY, stage))), free[-1])


def _failures(chosen: Filter, version: str) -> Filter:
    # A filter that asks only for passes must match nothing, and an empty tuple would match everything.
    outcome = Outcome.FAIL if not chosen.outcome or Outcome.FAIL in chosen.outcome else "none"
    return replace(chosen, model_version=(version,), outcome=(outcome,), in_rates=True, probes=False)


def _one_version(project: Project, chosen: Filter) -> str:
    versions = failing_versions(project, chosen)
    if not versions:
        raise InputError(Message("probe.no_failures"))
    if len(versions) > 1:
        raise InputError(Message("probe.several_versions", versions=versions))
    return versions[0]


def _called(endpoint: Endpoint, version: str) -> Endpoint:
    return checked(replace(endpoint, model=endpoint.model.strip() or version))
