"""What to do about the failures: remedies in order of the failures they would address, and whether they worked."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from llm_triage.analytics.analysis import kinds
from llm_triage.analytics.analysis.changes import Change
from llm_triage.analytics.analysis.kinds import KindChange
from llm_triage.analytics.analysis.matching import By, LabelSource
from llm_triage.analytics.estimates import ALPHA
from llm_triage.analytics.wording import difference_text
from llm_triage.core.actions import Kind, Tracking
from llm_triage.core.errors import InputError
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.core.message import Message
from llm_triage.core.modes import Mode
from llm_triage.core.tally import Totals
from llm_triage.core.taxonomy import Basis, Category, Cause, Subtype
from llm_triage.db.analysis import actions as stored_actions
from llm_triage.db.analysis.frames import label_frame
from llm_triage.db.database import Connection
from llm_triage.db.modes import modes
from llm_triage.db.project import state
from llm_triage.workflows.analysis.attributing import cause_text
from llm_triage.workflows.analysis.mode_changes import ModeChange, mode_changes
from llm_triage.workflows.analysis.mode_failures import ModeFailures, mode_failures
from llm_triage.workflows.analysis.noise import marked_failures
from llm_triage.workflows.analysis.stats import totals_by_version
from llm_triage.workflows.analysis.version_pairs import oldest_first
from llm_triage.workflows.project import Project, Role
from llm_triage.workflows.project.catalogue import catalogue, require_known

LONGEST_OWNER, LONGEST_NOTE = 100, 5000
_MANY = 1 / 3
_CAUSE_ADVICE = {Cause.SETUP: "remedy.fix_setup", Cause.TEMPERATURE: "remedy.lower_temperature"}

Causes = Counter[tuple[Cause, Basis, bool]]  # The last says whether it is within noise.


class FollowUpResult(StrEnum):
    FELL = "fell"
    ROSE = "rose"
    NO_CHANGE = "no_change"  # None that could be detected.
    CANNOT_TELL = "cannot_tell"

    @property
    def text(self) -> Message:
        return Message(f"follow_up_result.{self}")


class FollowUp(NamedTuple):
    """A kind's rate in two versions, on the prompts that both have."""

    earlier: str
    later: str
    held_out: KindChange | None  # On the prompts that no training export holds.
    trained: KindChange | None
    provisional: bool

    @property
    def result(self) -> FollowUpResult:
        """Prompts that were trained on show memory, not a remedy, so they never decide it."""
        found = self.held_out
        if found is None or found.change is None or (self.provisional and not found.change.occurs):
            return FollowUpResult.CANNOT_TELL
        result = _result(found.change)
        return FollowUpResult.CANNOT_TELL if _result(found.current or found.change) is not result else result

    @property
    def details(self) -> list[Message]:
        first = "follow_up.not_trained_on" if self.trained else "follow_up.all_prompts"
        found = self.held_out
        lines = [Message(first, earlier=self.earlier, later=self.later, figures=self._figures(found))]
        if found and found.change and found.current:
            by_rules = _figures(found.change) if found.change.occurs else Message("follow_up.never_found")
            lines.append(Message("follow_up.by_rules_alone", figures=by_rules))
        if found and found.change and found.left_out:
            lines.append(Message("follow_up.checked_on_one_side", prompts=found.left_out))
        if found and found.change and 2 * found.never_checked > found.change.prompts:
            lines.append(Message("follow_up.few_checked", checked=found.change.prompts - found.never_checked))
        if self.trained:
            lines.append(Message("follow_up.trained_on", figures=self._figures(self.trained)))
        if self.provisional and any(part and part.change for part in (found, self.trained)):
            mixed = any(part and part.current for part in (found, self.trained))
            lines.append(Message("follow_up.partly_reviewed" if mixed else "follow_up.provisional"))
        return lines

    def _figures(self, found: KindChange | None) -> Message:
        """By the current labels, as the count of failures is."""
        if found is None:
            return Message("follow_up.nothing_in_common")
        if found.change is None:
            if not found.unchecked:
                return Message("follow_up.checked_on_other_prompts")
            return Message("follow_up.not_checked", versions=list(found.unchecked))
        change = found.current or found.change
        if self.provisional and not (change.occurs or found.current):
            return Message("follow_up.never_found")
        return _figures(change)


class ModeFollowUp(NamedTuple):
    """A mode's rate in two versions, as a comparison measures it."""

    earlier: str
    later: str
    held_out: ModeChange | None  # On the prompts that no training export holds.
    trained: ModeChange | None

    @property
    def result(self) -> FollowUpResult:
        found = self.held_out and self.held_out.found
        if not found or (self.held_out and self.held_out.provisional and not found.change.occurs):
            return FollowUpResult.CANNOT_TELL
        return _result(found.change)

    @property
    def details(self) -> list[Message]:
        trained = self.trained and self.trained.found
        first = "follow_up.not_trained_on" if trained else "follow_up.all_prompts"
        opening = partial(Message, first, earlier=self.earlier, later=self.later)
        if self.held_out is None:
            lines = [opening(figures=Message("follow_up.nothing_in_common"))]
        elif found := self.held_out.found:
            unconfirmed = [Message("mode_change.unconfirmed")] * found.change.unconfirmed
            lines = [opening(figures=_figures(found.change)), self.held_out.basis, *unconfirmed]
        else:
            lines = [self.held_out.basis]
        return [*lines, Message("follow_up.trained_on", figures=_figures(trained.change))] if trained else lines


def _result(change: Change) -> FollowUpResult:
    return FollowUpResult.FELL if change.fell else FollowUpResult.ROSE if change.rose else FollowUpResult.NO_CHANGE


def _figures(change: Change) -> Message:
    return Message(
        "follow_up.doubtful_figures" if change.p_value < ALPHA and not change.detected else "follow_up.figures",
        a=change.rate_a.value,
        b=change.rate_b.value,
        prompts=change.prompts,
        difference=difference_text(change.difference),
    )


@dataclass(frozen=True)
class Action:
    kind: Kind
    causes: Causes
    tracking: Tracking
    follow_up: FollowUp | ModeFollowUp | None  # None until there is a version to compare with.
    of_mode: ModeFailures | None = None

    @property
    def failures(self) -> int:
        return self.of_mode.records if self.of_mode else self.causes.total()

    @property
    def causes_text(self) -> Message:
        ranked = sorted(self.causes.items(), key=lambda item: (-item[1], item[0]))
        each = [Message("remedy.failures_with_cause", failures=n, cause=cause_text(*reason)) for reason, n in ranked]
        return Message("remedy.causes", causes=each)

    @property
    def advice(self) -> list[str]:
        """The kind's remedy, then a cheaper one where a known cause of many of its failures calls for it."""
        # The remedy for other failures is to name them, which a mode has done.
        named = self.of_mode and self.kind.category is Category.OTHER
        advice = [Message("mode_failures.remedy") if named else self.kind.remedy]
        for cause, message_id in _CAUSE_ADVICE.items():
            known = self.causes[cause, Basis.EVIDENCE, False] + self.causes[cause, Basis.REVIEWER, False]
            if known > _MANY * self.failures and self.kind.subtype != Subtype.TRUNCATED:
                advice.append(Message(message_id, failures=known))
        return advice


class SavedTracking(NamedTuple):
    """A remedy's tracking after a save. The lists name fields of `Tracking`."""

    tracking: Tracking
    by_others: list[str]  # Changed by someone else in the meantime, and kept.
    clashes: list[str]  # Those of them that this save would have changed too.


def actions(project: Project, version: str, chosen: Filter = EVERYTHING, earlier: str | None = None) -> list[Action]:
    """For this version's failures, the most first; then those that it no longer has.

    Each is followed up from `earlier`, or from its own "Measure from" version if that comes before `version`.
    """
    with project.database.read() as connection:
        by_version = totals_by_version(connection, replace(chosen, model_version=()))
        if version not in by_version:
            return []
        order, tracked = oldest_first(connection, by_version), stored_actions.tracked(connection)
        before = order[: order.index(version)]
        known = [] if chosen.selects_by_label else modes.listing(connection)
        of_modes = {Kind(mode.category, mode.name): mode_failures(connection, mode, version, chosen) for mode in known}
        causes = _causes(by_version[version]) | {
            kind: sum(_causes(each.totals).values(), Counter()) for kind, each in of_modes.items()
        }
        every = {*causes, *tracked, *(_causes(by_version[earlier]) if earlier in by_version else ())}
        by_start = defaultdict(list)
        for kind in sorted(every, key=lambda each: each.sort_key):
            since = tracked.get(kind, Tracking()).since
            by_start[since if since in before else earlier].append(kind)
        follow_ups: dict[Kind, FollowUp | ModeFollowUp] = {}
        for start, own in by_start.items():
            if start and not chosen.selects_by_label:
                follow_ups.update(_follow_ups(connection, chosen, start, version, own, known))
    found = [
        Action(k, causes.get(k, Counter()), tracked.get(k, Tracking()), follow_ups.get(k), of_modes.get(k))
        for k in every
    ]
    return sorted(found, key=lambda action: (-action.failures, action.kind.sort_key))


def track(project: Project, kind: Kind, tracking: Tracking, seen: Tracking | None = None) -> SavedTracking:
    """Saves the fields that differ from `seen`, which the user started from, unless someone has changed them since."""
    project.require(Role.REVIEWER, "change_an_action")
    tracking = tracking._replace(owner=tracking.owner.strip(), note=tracking.note.strip())
    if len(tracking.owner) > LONGEST_OWNER or len(tracking.note) > LONGEST_NOTE:
        raise InputError(Message("remedy.too_long", owner=LONGEST_OWNER, note=LONGEST_NOTE))
    if tracking.since is not None:
        require_known("version", [tracking.since], catalogue(project).versions)
    with project.database.write() as connection:
        held = stored_actions.tracked(connection).get(kind, Tracking())
        mine, theirs = tracking.changes_from(seen or held), held.changes_from(seen or held)
        merged = held._replace(**{**mine, **theirs})
        stored_actions.save(connection, kind, merged)
        state.touch(connection)
    return SavedTracking(merged, list(theirs), [name for name in theirs if name in mine and mine[name] != theirs[name]])


def _causes(totals: Totals) -> dict[Kind, Causes]:
    found: dict[Kind, Causes] = defaultdict(Counter)
    for key, within_noise, failures in marked_failures(totals):
        found[Kind(key.category, key.subtype or None)][key.cause, key.basis, within_noise] += failures
    return dict(found)


def _follow_ups(
    connection: Connection, chosen: Filter, earlier: str, later: str, own: Collection[Kind], known: Sequence[Mode]
) -> dict[Kind, FollowUp | ModeFollowUp]:
    """A verdict that names a mode is a mark, and marks give no rate. So a mode is followed up by its own rate."""
    names = {mode.name for mode in known}
    of_modes, others = [k for k in own if k.subtype in names], [k for k in own if k.subtype not in names]

    def changes(trained_on: bool) -> tuple[kinds.KindChanges | None, dict[str | None, ModeChange]]:
        if chosen.trained_on not in (None, trained_on):
            return None, {}
        both = replace(chosen, model_version=(earlier, later), trained_on=trained_on)
        frame = label_frame(connection, both, kinds.COLUMNS)
        found = kinds.kind_changes(frame, earlier, later, others)
        measured = mode_changes(connection, frame, By.VERSION, (earlier, later), both) if of_modes else ()
        return found if found.changes else None, {each.mode.name: each for each in measured}

    (first, modes_held_out), (second, modes_trained) = changes(False), changes(True)
    provisional = any(part.label_source is not LabelSource.REVIEWED for part in (first, second) if part)
    held_out, trained = (part.changes if part else {} for part in (first, second))
    return {
        **{k: FollowUp(earlier, later, held_out.get(k), trained.get(k), provisional) for k in others},
        **{
            k: ModeFollowUp(earlier, later, modes_held_out.get(k.subtype), modes_trained.get(k.subtype))
            for k in of_modes
        },
    }
