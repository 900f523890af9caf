"""Pairs of outputs on the review card: which come next, and people's answers to which is better."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Literal

import msgspec

from llm_triage.core.filters import Filter
from llm_triage.core.message import Message
from llm_triage.core.pair_answer import PairAnswer, Winner
from llm_triage.core.record import digest
from llm_triage.db.analysis.frames import label_frame
from llm_triage.db.database import Connection
from llm_triage.db.endpoints import pair_answers
from llm_triage.db.project import records
from llm_triage.db.review import reservations
from llm_triage.workflows.project import Project, Role
from llm_triage.workflows.review.dealing import Count, Deal, how_many_fit


@dataclass(frozen=True)
class PairStream:
    """Two versions' outputs for the prompts that they share. Everyone gets the same order, so nothing is reserved."""

    versions: tuple[str, str]
    chosen: Filter
    rows: Sequence[tuple[int, int]]

    @cached_property
    def partners(self) -> dict[int, int]:
        return dict(self.rows) | {second: first for first, second in self.rows}


class PairEntry(msgspec.Struct, frozen=True):
    """An answer from the card's outbox."""

    kind: Literal["pair"]
    key: str  # Of the first output, which was on the left.
    other: str
    winner: Winner | None  # None takes the answer back.


def deal(project: Project, stream: PairStream, held: Sequence[str], want: int) -> Deal:
    """The left record of each next pair that this person neither holds nor has answered."""
    project.require(Role.REVIEWER, "compare_two_outputs")
    if not want:
        return Deal([], [], 0, exhausted=False)
    with project.database.read() as connection:
        own, in_hand = _own_answers(project, connection), set(records.rows_by_key(connection, held).values())
        waiting = (pair for pair in stream.rows if not own.get(pair) and in_hand.isdisjoint(pair))
        found = list(islice(waiting, want))
        sizes = reservations.sizes(connection, [row for pair in found for row in pair])
    found = [pair for pair in found if sizes.keys() >= set(pair)]  # A dataset may have been deleted.
    fitting = found[: how_many_fit([sizes[first] + sizes[second] for first, second in found])]
    lefts = [min(pair, key=lambda row: digest([project.actor.name, row])) for pair in fitting]
    return Deal(lefts, [], 0, exhausted=len(fitting) == len(found) < want)


def count(project: Project, stream: PairStream) -> Count:
    with project.database.read() as connection:
        own = _own_answers(project, connection)
    return Count(sum(not own.get(pair) for pair in stream.rows), len(stream.rows))


def save(project: Project, entries: Mapping[int, PairEntry]) -> dict[int, str]:
    """Returns why any were refused, by position.

    Only the last entry for a pair is saved, and only if it is a change. So sending again adds nothing.
    """
    project.require(Role.REVIEWER, "compare_two_outputs")
    refused: dict[int, str] = {}
    last: dict[frozenset[int], PairAnswer] = {}
    with project.database.read() as connection:
        for position, entry in entries.items():
            keys = (entry.key, entry.other)
            rows = records.rows_by_key(connection, keys)
            prompts = label_frame(connection, Filter(key=keys), ("prompt_hash", "model_version"))
            if prompts.nunique().tolist() != [1, 2] or entry.winner is Winner.SPLIT:
                refused[position] = Message("pairwise.not_a_pair")
            else:
                given = PairAnswer(rows[entry.key], rows[entry.other], entry.winner, project.actor.name)
                last[frozenset(rows.values())] = given
    with project.database.write() as connection:
        own = _own_answers(project, connection)
        pair_answers.add(connection, [each for each in last.values() if own.get(each[:2]) != each.winner])
    return refused


def _own_answers(project: Project, connection: Connection) -> dict[tuple[int, int], Winner | None]:
    """This person's latest answer to each pair of rows, in both orders."""
    own = (each for each in pair_answers.every(connection) if each.reviewer == project.actor.name)
    return {(each.first, each.second): each.winner for given in own for each in (given, given.swapped)}
