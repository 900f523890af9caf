"""Finds the audits whose answers a merge of two modes would bias."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import true

from llm_triage.core.audit import SHORTEST_RUN, Audit, Sampled
from llm_triage.core.modes import Mode
from llm_triage.db.analysis import audits
from llm_triage.db.database import Connection
from llm_triage.db.modes import asking, marks


class BiasedAudit(NamedTuple):
    """An audit of one mode, in which a merge would turn "absent" to "present" only where people sought the other."""

    audit: Audit
    mode: Mode  # The one that it asked about.
    overturned: set[int]  # Rows.
    unchecked: set[int]  # The rows that are absent for `mode`, and that nobody checked for the other.


def biased_by_merging(connection: Connection, first: Mode, second: Mode) -> Iterator[BiasedAudit]:
    answers = {mode: marks.standing(connection, mode, true()) for mode in (first, second)}
    asked = asking.asked(connection)
    for audit in audits.listing(connection):
        sample = [each for each in audits.sample(connection, audit) if not each.bad_prompt]
        for mode, other in ((first, second), (second, first)):
            absent = {each.record for each in sample if answers[mode].get(each.record) is False}
            overturned, unchecked = {row for row in absent if answers[other].get(row)}, absent - answers[other].keys()
            if overturned and unchecked and ((audit.id, mode.id) in asked or _has_begun(sample, answers[mode])):
                yield BiasedAudit(audit, mode, overturned, unchecked)


def _has_begun(sample: Sequence[Sampled], answered: Collection[int]) -> bool:
    """Marks on the start of a version's sample can give a rate even if the audit did not ask for them."""
    by_version = defaultdict(list)
    for each in sample:
        by_version[each.version].append(each.record in answered)
    return any(all(own[:SHORTEST_RUN]) for own in by_version.values())
