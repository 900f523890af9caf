"""Audits that ask about a mode: how far each is answered, and the records to answer next."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from llm_triage.analytics.modes.rates import ABSENT, PRESENT
from llm_triage.core.audit import Audit, Sampled, SampleProgress, SampleState, progress_from
from llm_triage.core.message import Message
from llm_triage.core.modes import Mark, MarkSource, Mode, counting, deciding
from llm_triage.core.stored import ShownRecord
from llm_triage.core.taxonomy import Category
from llm_triage.db.analysis import audits
from llm_triage.db.database import Connection
from llm_triage.db.modes import asking, marks, modes
from llm_triage.db.project import records
from llm_triage.workflows.project import Project, blinding

# Marks from a search or a review fall anywhere in an audit's order. They are answers, but no sign of progress.
_IN_ORDER = (MarkSource.AUDIT, MarkSource.FILE)


class ModeAudit(NamedTuple):
    """One audit's answers about one mode."""

    audit: Audit
    mode: Mode
    asks: bool  # It was drawn to ask about the mode. Marks on another audit's sample count too.
    by_version: dict[str, SampleProgress]
    unanswered: list[Sampled]  # In the audit's order.

    @property
    def sampled(self) -> int:
        return sum(each.sampled for each in self.by_version.values())

    @property
    def progress(self) -> Message:
        return Message("audit.progress", answered=self.sampled - len(self.unanswered), sampled=self.sampled)


def asking_audits(project: Project) -> list[ModeAudit]:
    """Each audit with each mode that it asks about, the newest audit first."""
    with project.database.read() as connection:
        asked = {mode for _, mode in asking.asked(connection)}
        found = answers_about(connection, [mode for mode in modes.listing(connection) if mode.id in asked])
    return [each for each in found if each.asks]


def current(project: Project, mode: Mode) -> ModeAudit | None:
    """The newest audit that asks about the mode and is unfinished, else the newest."""
    with project.database.read() as connection:
        found = [each for each in answers_about(connection, [mode]) if each.asks]
    return min(found, key=lambda each: not each.unanswered, default=None)


def next_records(project: Project, audit: ModeAudit, limit: int, skipped: Collection[str] = ()) -> list[ShownRecord]:
    """In the audit's order. A withheld record comes too, without its labels: to leave it out would break the order."""
    rows = [each.record for each in audit.unanswered if each.key not in skipped][:limit]
    with project.database.read() as connection:
        return blinding.shown(project, connection, records.by_rows(connection, rows, findings=False))


def answers_about(connection: Connection, known: Sequence[Mode]) -> list[ModeAudit]:
    """For every audit, the newest first, and each of these modes."""
    asked, doubted, found = asking.asked(connection), marks.in_doubt(connection), []
    for audit in audits.listing(connection) if known else ():
        sample = audits.sample(connection, audit)
        histories = marks.of_records(connection, known, [each.record for each in sample])
        for mode in known if sample else ():
            said = {each.record: counting(histories.get((each.record, mode.id), [])) for each in sample}
            own = {row: [mark for mark in given if mark.id not in doubted] for row, given in said.items()}
            by_version = defaultdict(list)
            for each in sample:
                by_version[each.version].append(each)
            progress = {version: _progress(audit, part, own) for version, part in by_version.items()}
            unanswered = [each for each in sample if not _answers(each, own[each.record])]
            found.append(ModeAudit(audit, mode, (audit.id, mode.id) in asked, progress, unanswered))
    return found


def explanation(progress: SampleProgress) -> Message:
    if progress.state is SampleState.SELECTIVE:
        return Message("mode_audit.selective", skipped=progress.skipped)
    if progress.usable:
        return Message("mode_audit.used", used=len(progress.usable), sampled=progress.sampled)
    return progress.explanation


def _progress(audit: Audit, sample: Sequence[Sampled], marked: Mapping[int, Sequence[Mark]]) -> SampleProgress:
    def is_fresh(mark: Mark) -> bool:
        return mark.source in _IN_ORDER and mark.created_at is not None and mark.created_at >= audit.drawn_at

    fresh = [place for place, each in enumerate(sample) if any(map(is_fresh, marked[each.record]))]
    return progress_from(sample, [_answers(each, marked[each.record]) for each in sample], fresh)


def _answers(sampled: Sampled, marked: Sequence[Mark]) -> list[Category]:
    """A bad test item needs no answer: it is out of every rate."""
    if sampled.bad_prompt:
        return [Category.UNDETERMINED]
    return [PRESENT if mark.present else ABSENT for mark in deciding(marked)]
