"""Keeps verdicts' subtypes in step with modes: each is built in, or is the name that a mode has today."""

from collections.abc import Sequence
from functools import cache

from msgspec.structs import replace

from llm_triage.core.folding import folded
from llm_triage.core.review import Review
from llm_triage.core.taxonomy import CATEGORY_OF, FAILURES
from llm_triage.db.database import Connection
from llm_triage.db.modes import modes


def with_current_names(connection: Connection, new: Sequence[tuple[int, Review]]) -> list[tuple[int, Review]]:
    """The reviews with each subtype under its mode's current name.

    A draft or a file may be older than a rename. Only a file brings back the name of a deleted mode.
    """

    @cache
    def current(name: str, from_a_file: bool) -> str | None:
        if mode := modes.find(connection, name):
            return mode.name
        deleted = folded(name) in modes.former_names(connection)
        return None if deleted and not from_a_file else name

    def respelled(review: Review) -> Review:
        if not (review.verdict and (name := own_subtype(review))):
            return review
        return replace(review, verdict=replace(review.verdict, subtype=current(name, review.source == "import")))

    return [(row, respelled(review)) for row, review in new]


def add_modes_for(connection: Connection, new: Sequence[tuple[int, Review]]) -> list[tuple[int, Review]]:
    """Adds a mode for each subtype that is new, and returns the reviews with their modes' current names."""
    named = with_current_names(connection, new)
    used = [(name, each.verdict.category) for _, each in named if each.verdict and (name := own_subtype(each))]
    known = {mode.name for mode in modes.listing(connection)} if used else set()
    for name, category in used:
        if name not in known:
            known.add(modes.add(connection, name, "", category).name)
    return named


def own_subtype(review: Review) -> str | None:
    verdict = review.verdict
    return verdict.subtype if verdict and verdict.category in FAILURES and verdict.subtype not in CATEGORY_OF else None
