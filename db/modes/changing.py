"""Renames, moves, merges and deletes a mode, with the verdicts and the action that name it as a subtype."""

from collections.abc import Collection, Iterator

import msgspec
from msgspec.structs import replace
from sqlalchemy import select, true

from llm_triage.core.actions import Kind
from llm_triage.core.modes import Mode, is_present, not_undone
from llm_triage.db.analysis import actions, audits, summary
from llm_triage.db.bulk import chunks
from llm_triage.db.database import Connection
from llm_triage.db.filtering import TOUCHED
from llm_triage.db.modes import asking, detectors, marks, modes
from llm_triage.db.project import state
from llm_triage.db.review import history, reviews
from llm_triage.db.tables.project import labels
from llm_triage.db.tables.review import reviews as review_table


def update(connection: Connection, old: Mode, new: Mode) -> None:
    """Verdicts keep the category that people gave them."""
    modes.save(connection, new)
    if new.name != old.name:
        modes.remember_name(connection, old, new.id)
        _set_subtype(connection, old.name, new.name)
    _carry_actions(connection, old, new)


def merge(connection: Connection, old: Mode, into: Mode, merged_by: str) -> None:
    """A record that had either mode has the merged one, so its marks of "absent" for the other are undone."""
    doubted = [*_unchecked_marks(connection, old, into), *_unchecked_marks(connection, into, old)]
    for one, other in ((old, into), (into, old)):
        having = [row for row, present in marks.standing(connection, one, true()).items() if present]
        undo_absent(connection, other, having, merged_by)
    marks.put_in_doubt(connection, doubted)
    marks.move(connection, old, into)
    asking.hand_over(connection, old, into)
    detectors.outdate(connection, into)
    modes.save(connection, replace(into, definition=into.definition or old.definition))
    modes.remember_name(connection, old, into.id)
    _set_subtype(connection, old.name, into.name)
    _carry_actions(connection, old, into)
    modes.delete(connection, old)


def _unchecked_marks(connection: Connection, mode: Mode, other: Mode) -> Iterator[int]:
    """The marks that say "absent" where nobody looked for `other`, if `other` is known to cover more than `mode`.

    Those of an audit about `mode` are left to `audited.biased_by_merging`.
    """
    own, others = (marks.histories(connection, [each], true()) for each in (mode, other))
    having = {row for (row, _), said in own.items() if is_present(said)}
    if all(row in having for (row, _), said in others.items() if is_present(said)):
        return
    checked = {mark.record for mark in marks.firm(connection, other, [row for row, _ in others])}
    asked = asking.asked(connection)
    about_it = (audit for audit in audits.listing(connection) if (audit.id, mode.id) in asked)
    settled = having | checked | {each.record for audit in about_it for each in audits.sample(connection, audit)}
    yield from (mark.id for (row, _), said in own.items() if row not in settled for mark in not_undone(said) if mark.id)


def undo_absent(connection: Connection, mode: Mode, rows: Collection[int], undone_by: str) -> None:
    live = (mark for own in marks.of_records(connection, [mode], rows).values() for mark in not_undone(own))
    marks.append(connection, [mark.undone_by(undone_by) for mark in live if not mark.present])


def delete(connection: Connection, mode: Mode) -> None:
    """Its marks and its action go. A verdict that had it as a subtype keeps the rest."""
    modes.remember_name(connection, mode, modes.DELETED)
    asking.hand_over(connection, mode, None)
    _set_subtype(connection, mode.name, None)
    for kind in actions.tracked(connection):
        if kind.subtype == mode.name:
            actions.delete(connection, kind)
    modes.delete(connection, mode)


def _set_subtype(connection: Connection, old: str, new: str | None) -> None:
    rows = set()
    for row, review in history.where(connection, history.may_have_subtype(old)):
        if review.verdict and review.verdict.subtype == old:
            verdict = msgspec.json.encode(replace(review.verdict, subtype=new)).decode()
            connection.execute(review_table.update().where(review_table.c.id == review.id).values(verdict=verdict))
            rows.add(row)
    for chunk in chunks(rows):
        prompts = connection.scalars(select(labels.c.prompt_hash).where(labels.c.record.in_(chunk))).all()
        with summary.retallying(connection, prompts):
            reviews.lay_over_labels(connection, chunk)
    state.touch(connection, structure=True)


def _carry_actions(connection: Connection, old: Mode, new: Mode) -> None:
    """An action is tracked by category and subtype: under the mode's category, and any that its verdicts have."""
    used = select(labels.c.category).where(TOUCHED, labels.c.subtype == new.name).distinct()
    in_use = set(connection.scalars(used))
    for kind, tracking in actions.tracked(connection).items():
        if kind.subtype == old.name:
            actions.delete(connection, kind)
            moved = {new.category} if kind.category is old.category else set()
            for category in moved | ({kind.category} if kind.category in in_use or not moved else set()):
                target = Kind(category, new.name)
                held = actions.tracked(connection).get(target)
                actions.save(connection, target, held.joined_with(tracking) if held else tracking)
