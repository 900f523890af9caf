"""Answers to which of two outputs is better. Rows are only ever added."""

from collections.abc import Sequence

from sqlalchemy import select

from llm_triage.core.pair_answer import PairAnswer, Winner
from llm_triage.db.database import Connection
from llm_triage.db.filtering import visible_rows
from llm_triage.db.project import state
from llm_triage.db.tables.base import now
from llm_triage.db.tables.endpoints import pair_answers


def add(connection: Connection, answers: Sequence[PairAnswer]) -> None:
    """Stores up to 250 answers, except those whose records were deleted while the judge was at work."""
    present = set(visible_rows(connection, [row for each in answers for row in (each.first, each.second)]))
    if kept := [each for each in answers if {each.first, each.second} <= present]:
        connection.execute(pair_answers.insert(), [{**each._asdict(), "answered_at": now()} for each in kept])
        state.touch(connection)


def every(connection: Connection) -> list[PairAnswer]:
    """The oldest first."""
    query = select(*(pair_answers.c[name] for name in PairAnswer._fields)).order_by(pair_answers.c.id)
    return [
        PairAnswer(first, second, winner and Winner(winner), reviewer, judge)
        for first, second, winner, reviewer, judge in connection.execute(query)
    ]
