"""Re-runs failures greedily and on their base models, so that a guess at their cause becomes evidence."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field

from msgspec.structs import replace

from llm_triage.classifier import classify
from llm_triage.classifier.text import answer_start
from llm_triage.core.causes import chain_of
from llm_triage.core.errors import EndpointError
from llm_triage.core.message import Message, message_of, sentences
from llm_triage.core.progress import Progress, silent
from llm_triage.core.record import Record, digest
from llm_triage.core.taxonomy import Basis, Subtype
from llm_triage.db.analysis import siblings
from llm_triage.db.project import records, state
from llm_triage.workflows.endpoints import probe_requests
from llm_triage.workflows.endpoints.client import GIVE_UP_AFTER, CallFailedError, call_all
from llm_triage.workflows.endpoints.probe_plan import (
    Batch,
    ProbePlan,
    cause_of,
    failing_versions,
    plan,
    stages_wanted,
    unanswered_prompts,
    without_verdicts,
)
from llm_triage.workflows.endpoints.replies import Reply
from llm_triage.workflows.importing.storing import import_records
from llm_triage.workflows.project import Project, Role
from llm_triage.workflows.project.catalogue import catalogue, set_base_model

__all__ = ["ProbePlan", "ProbeResult", "failing_versions", "plan", "run"]

DATASET = "probe outputs"
_SAVE_EVERY = 50
_CHECKED_AGAINST = ("constraints", "criteria", "targets")  # Metadata that a new output needs for the same checks.


@dataclass
class ProbeResult:
    stored: int = 0
    explained: int = 0
    next_stages: list[str] = field(default_factory=list)  # Base models that the failures now wait for.
    failures: list[str] = field(default_factory=list)
    unfinished: Counter[Message] = field(default_factory=Counter)  # Replies that were not stored, by the reason.
    without_temperature: int = 0

    @property
    def summary(self) -> Message:
        return sentences(
            Message("probe.stored", outputs=self.stored, explained=self.explained),
            Message("probe.next_stages", stages=self.next_stages) if self.next_stages else None,
        )

    @property
    def warnings(self) -> list[Message]:
        unset = self.without_temperature
        return [
            *(Message("probe.some_failed", calls=len(self.failures), first=first) for first in self.failures[:1]),
            *(Message("probe.unfinished", calls=number, cause=why) for why, number in self.unfinished.items()),
            *([Message("probe.no_temperature", outputs=unset)] if unset else []),
        ]


def run(project: Project, planned: ProbePlan, progress: Progress = silent) -> ProbeResult:
    """What has arrived is stored even if the run stops, and the next plan leaves it out."""
    project.require(Role.ADMIN, "run_a_probe")
    result = ProbeResult()
    for batch in planned.batches:
        _run_batch(project, planned, batch, result, progress)
    if result.failures and not (result.stored or result.unfinished):
        raise EndpointError(Message("probe.all_failed", first=result.failures[0]))
    base_models = catalogue(project).base_models
    chain = chain_of(planned.version, base_models)
    with project.database.read() as connection:
        for failed in records.by_keys(connection, planned.keys):
            found = cause_of(failed, siblings.of_record(connection, failed.row), base_models)
            result.explained += found.basis is Basis.EVIDENCE
            result.next_stages += set(stages_wanted(found, chain)) - set(result.next_stages)
    return result


def _run_batch(project: Project, planned: ProbePlan, batch: Batch, result: ProbeResult, progress: Progress) -> None:
    arrived: list[Record] = []
    unanswered: list[str] = []
    answered = 0

    def report() -> None:
        done = result.stored + len(arrived) + len(result.failures) + result.unfinished.total()
        progress(done / max(planned.calls, 1), Message("probe.progress", done=done, total=planned.calls))

    def store() -> None:
        if not arrived:
            return
        if batch.on_base and planned.version not in catalogue(project).base_models:
            set_base_model(project, planned.version, batch.version)
        result.stored += import_records(project, arrived, DATASET, probe=True).added
        arrived.clear()

    calls = ((prompt, batch.call(failed)) for prompt, failed in batch.prompts.items())
    try:
        with closing(call_all(batch.endpoint, calls, report)) as replies:
            for prompt, reply in replies:
                if isinstance(reply, CallFailedError):
                    result.failures.append(message_of(reply))
                    unanswered.append(prompt)
                    continue
                failed, reply = batch.prompts[prompt], probe_requests.base_answer(reply) if batch.on_base else reply
                output = _sibling(failed, reply, batch)
                if fault := _fault(failed, reply, output, batch):
                    result.unfinished[fault] += 1
                    unanswered.append(prompt)
                    if not answered and len(unanswered) >= GIVE_UP_AFTER:
                        raise EndpointError(Message("probe.none_finished", calls=len(unanswered), cause=fault))
                    continue
                answered += 1
                result.without_temperature += output.temperature is None
                arrived.append(output)
                if len(arrived) == _SAVE_EVERY:
                    store()
    finally:
        store()
        _note_unanswered(project, batch, unanswered)


def _fault(failed: Record, reply: Reply, output: Record, batch: Batch) -> Message | None:
    """Why the reply is no finished run. A loop is one, and so is an empty output where the failure was the same."""
    if reply.cut_off:
        return None if classify(output).subtype == Subtype.DEGENERATE_OUTPUT else reply.fault
    if reply.empty and batch.on_base:
        return Message("probe.base_wrote_nothing")
    was_empty = not (failed.generation.strip() or failed.tool_calls or failed.hit_token_limit)
    return None if reply.empty and was_empty and output.finish_word == "stop" else reply.fault


def _note_unanswered(project: Project, batch: Batch, prompts: Sequence[str]) -> None:
    if prompts:
        with project.database.write() as connection:
            noted = {batch.settings: sorted({*unanswered_prompts(connection, batch), *prompts})}
            state.set_setting(connection, batch.unanswered_setting, noted)


def _sibling(failed: Record, reply: Reply, batch: Batch) -> Record:
    metadata = {name: failed.metadata[name] for name in _CHECKED_AGAINST if name in failed.metadata}
    metadata["probe_model"] = batch.endpoint.model
    if batch.on_base:
        metadata["probe_examples"] = digest(batch.examples)
    # A thinking block inside the text can be the very fault, so it stays there if it was there in the failure.
    whole = reply.with_thinking if answer_start(failed.generation) else None
    return replace(
        without_verdicts(failed),
        id=None,
        generation=whole or reply.text,
        finish_reason=reply.finish_reason,
        tool_calls=reply.tool_calls,
        thinking=None if whole else reply.thinking,
        later_turns=(),
        api_refusal=reply.refused,
        model_version=batch.version,
        base_model=None,
        temperature=None if "temperature" in reply.left_out else 0.0,
        metadata=metadata,
    )
