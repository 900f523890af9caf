"""Rates and comparisons corrected by the audits that a project holds."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from msgspec.structs import replace

from llm_triage.analytics.analysis.correction import CODE, Records, Sample, corrected_rate
from llm_triage.analytics.estimates import Estimate
from llm_triage.core.audit import Audit, FrozenVersion, Population, Sampled, SampleProgress, progress_of
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.core.measures import RECORDS
from llm_triage.core.message import Message, sentences
from llm_triage.core.tally import Totals
from llm_triage.core.taxonomy import FAILURES, HALLUCINATIONS, Category
from llm_triage.db.analysis import audits, summary
from llm_triage.db.analysis.frames import label_frame
from llm_triage.db.database import Connection
from llm_triage.db.filtering import visible_imports
from llm_triage.db.modes import asking
from llm_triage.db.review import queues
from llm_triage.workflows.project import Project

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import NDArray

    from llm_triage.analytics.analysis.changes import Changes

_MEASURES: dict[str, Sequence[Category]] = {
    "failure": FAILURES,
    "hallucination": HALLUCINATIONS,
    **{category.value: [category] for category in (*FAILURES, Category.NO_ERROR)},
}


class Correction(NamedTuple):
    """One version's corrected rates, from its best audit."""

    audit: Audit
    sample_progress: SampleProgress
    added: int  # Records that came after the draw, and so are not described.
    among: int  # Of the usable sample, how many the filter has.
    rates: dict[str, Estimate]  # Empty if the audit cannot be used.

    @property
    def note(self) -> Message:
        usable = len(self.sample_progress.usable)
        if usable and not self.rates:
            return Message("audit.none_judged")
        parts = [self.sample_progress.explanation]
        if self.among < usable:
            parts.append(Message("audit.rests_on", among=self.among))
        if self.added and self.rates:
            parts.append(Message("audit.added_since", added=self.added, seed=self.audit.seed))
        return sentences(*parts)


class _Candidate(NamedTuple):
    audit: Audit
    sample_progress: SampleProgress


def corrections(project: Project, record_filter: Filter = EVERYTHING) -> dict[str, Correction]:
    """By version, for the versions that an audit covers. A filter on labels has none."""
    with project.database.read() as connection:
        return {} if record_filter.selects_by_label else _corrections(connection, record_filter)


def corrected_rates(project: Project, record_filter: Filter = EVERYTHING) -> dict[str, dict[str, Estimate]]:
    """By version, then by "failure", "hallucination", "over_refusal" (among safe prompts) or category."""
    return {version: found.rates for version, found in corrections(project, record_filter).items() if found.rates}


def corrected_comparison(
    project: Project, a: str | float, b: str | float, record_filter: Filter = EVERYTHING
) -> Changes | None:
    """B against A: two versions, or one version's two temperatures. None unless audits cover all that pair."""
    if record_filter.selects_by_label:
        return None
    field = "model_version" if isinstance(a, str) else "temperature"
    both = replace(record_filter, **{field: (a, b)})
    with project.database.read() as connection:
        candidates = _candidates(connection, both.model_version)
        usable = {version: [each for each in own if each.sample_progress.usable] for version, own in candidates.items()}
        if not any(usable.values()):
            return None
        from llm_triage.analytics.analysis.corrected_changes import corrected_changes
        from llm_triage.analytics.analysis.matching import COLUMNS, By, paired_only

        frame = paired_only(label_frame(connection, both, COLUMNS), By(field), (a, b))
        versions = frame["model_version"].unique()
        # Versions are sampled at different rates, so their samples together are no simple random sample.
        if len(versions) != (2 if field == By.VERSION else 1):
            return None
        rows, frozen = frame["record"].to_numpy(), np.zeros(len(frame), dtype=np.int64)
        answers: dict[int, Sequence[Category]] = {}
        for version in versions:
            own = (frame["model_version"] == version).to_numpy()
            for audit, sample_progress in sorted(
                usable.get(version, []), key=lambda each: -len(each.sample_progress.usable)
            ):
                frozen[own] = frozen_codes(connection, audit, rows[own])
                if (frozen[own] >= 0).all():
                    answers.update({each.record: each.answers for each in sample_progress.usable})
                    break
            else:
                return None
    return corrected_changes(frame, By(field), (a, b), frozen, answers)


def any_audited(project: Project, versions: Sequence[str]) -> bool:
    with project.database.read() as connection:
        skipped = _only_about_modes(connection)
        return any(audit.versions.keys() & versions for audit in audits.listing(connection) if audit.id not in skipped)


def progress_by_version(connection: Connection, audit: Audit) -> dict[str, SampleProgress]:
    samples = defaultdict(list)
    for sampled in audits.sample(connection, audit):
        samples[sampled.version].append(sampled)
    return {version: progress_of(sample, audit.last_review) for version, sample in samples.items()}


def frozen_codes(connection: Connection, audit: Audit, rows: NDArray[np.int64]) -> NDArray[np.int64]:
    """The `CODE` of each record's pre-label at the draw, or -1 if it was not in the population."""
    codes = np.append(np.frombuffer(audits.frozen_pre_labels(connection, audit), dtype=np.int8), -1)
    return codes.take(rows, mode="clip").astype(np.int64)


def unweighted(prompts: Sequence[int] | pd.Series[int], codes: Sequence[int] | NDArray[np.int64]) -> Records:
    return Records(np.asarray(prompts, dtype=np.int64), np.asarray(codes, dtype=np.int64), np.ones(len(codes)))


def _only_about_modes(connection: Connection) -> set[int]:
    """The audits that nobody is expected to review, so no note should ask for it."""
    asked = {audit for audit, _ in asking.asked(connection)}
    return asked and asked - {queue.audit for queue in queues.listing(connection)}


def _candidates(connection: Connection, versions: Sequence[str]) -> defaultdict[str, list[_Candidate]]:
    """By version, newest first."""
    found, skipped = defaultdict(list), _only_about_modes(connection)
    for audit in audits.listing(connection):
        if not versions or audit.versions.keys() & versions:
            for version, sample_progress in progress_by_version(connection, audit).items():
                if (not versions or version in versions) and (sample_progress.usable or audit.id not in skipped):
                    found[version].append(_Candidate(audit, sample_progress))
    return found


def _corrections(connection: Connection, chosen: Filter) -> dict[str, Correction]:
    """Each version's correction. Stored sums serve whole versions; any other filter's records are counted again."""
    candidates = _candidates(connection, chosen.model_version)
    if not candidates:
        return {}
    whole_versions = chosen == Filter(model_version=chosen.model_version, in_rates=chosen.in_rates)
    visible, tally = visible_imports(connection), summary.tally(connection)
    columns = ("record", "prompt_hash", "model_version", "safe", "import_id")
    frame = cache(lambda: label_frame(connection, replace(chosen, model_version=tuple(candidates)), columns))

    def correction(version: str, candidate: _Candidate) -> Correction | None:
        frozen = candidate.audit.versions[version]
        if not (whole_versions and frozen.imports <= visible):
            return _recounted(connection, candidate, frozen, frame()[frame()["model_version"] == version])
        if frozen.version_records is None:
            return None
        added = max(Totals(tally, version).count(RECORDS) - frozen.version_records, 0)
        sample = candidate.sample_progress.usable
        return Correction(*candidate, added, len(sample), _rates(frozen.everything, frozen.safe, sample))

    best = {}
    for version, choices in candidates.items():
        if found := [each for candidate in choices if (each := correction(version, candidate))]:
            best[version] = min(found, key=lambda each: (not each.rates, each.added, -len(each.sample_progress.usable)))
    return best


def _recounted(
    connection: Connection, candidate: _Candidate, frozen: FrozenVersion, frame: pd.DataFrame
) -> Correction | None:
    """The correction for these records of one version. None if the audit's own filter left some of them out."""
    audit, sample_progress = candidate
    codes = frozen_codes(connection, audit, frame["record"].to_numpy())
    inside = codes >= 0
    passed_over = ~inside & frame["import_id"].isin(audit.imports).to_numpy()
    if not inside.any() or (frozen.version_records is None and passed_over.any()):
        return None
    records, safe = unweighted(frame["prompt_hash"], codes), (frame["safe"] == 1).to_numpy()
    selected = np.isin([each.record for each in sample_progress.usable], frame["record"])
    sample = [each for each, keep in zip(sample_progress.usable, selected, strict=True) if keep]
    rates = _rates(records.where(inside).population(), records.where(inside & safe).population(), sample)
    return Correction(audit, sample_progress, int((~inside).sum()), len(sample), rates)


def _rates(everything: Population, safe: Population, sampled: Sequence[Sampled]) -> dict[str, Estimate]:
    sample = _sample(sampled)
    rates = {measure: corrected_rate(everything, sample, categories) for measure, categories in _MEASURES.items()}
    rates["over_refusal"] = corrected_rate(safe, _sample([s for s in sampled if s.safe]), [Category.OVER_REFUSAL])
    return {measure: estimate for measure, estimate in rates.items() if estimate}


def _sample(sampled: Sequence[Sampled]) -> Sample:
    records = unweighted([each.prompt for each in sampled], [CODE[each.pre_label] for each in sampled])
    return Sample.of(records, [each.answers for each in sampled])
