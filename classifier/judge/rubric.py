"""Does the output meet each criterion of the team, and each of its own?"""

from collections.abc import Sequence
from functools import partial
from typing import Literal

import msgspec

from llm_triage.classifier.judge import instructions
from llm_triage.classifier.judge.material import has_turns, in_turn, material, with_reference
from llm_triage.classifier.judge.question import Fault, Question, Topic, UnusableError, brief
from llm_triage.classifier.judge.quotations import in_output
from llm_triage.classifier.text import excerpt
from llm_triage.core.criteria import criteria_of
from llm_triage.core.message import Message
from llm_triage.core.record import Record
from llm_triage.core.taxonomy import Category


class CriterionVerdict(msgspec.Struct):
    criterion: int
    quotation: str
    reason: str
    verdict: Literal["met", "not_met", "not_applicable"]


class CriterionInTurn(CriterionVerdict):
    turn: int = -1


def question(record: Record, rubric: Sequence[str]) -> Question[CriterionVerdict]:
    """The record's own criteria are numbered after the team's. They came with the file, so they are material."""
    criteria = [*rubric, *criteria_of(record.metadata)]
    listed = [f"{number}. {criterion}" for number, criterion in enumerate(criteria, 1)]
    own = listed[len(rubric) :]
    told = instructions.RUBRIC.format(
        criteria="\n".join([*listed[: len(rubric)], *([instructions.OWN_CRITERIA] if own else [])])
    )
    item: type[CriterionVerdict] = CriterionVerdict
    if has_turns(record):
        told, item = f"{told}\n{instructions.CRITERIA_IN_TURNS}", CriterionInTurn
    shown, weigh = {**material(record), "criteria": own}, partial(_weigh, record, criteria)
    return Question(with_reference(told, record), shown, item, Topic.RUBRIC, weigh, partial(_marks_all, criteria))


def _marks_all(criteria: Sequence[str], marks: Sequence[CriterionVerdict | None]) -> bool:
    return {mark.criterion for mark in marks if mark}.issuperset(range(1, len(criteria) + 1))


def _weigh(record: Record, criteria: Sequence[str], mark: CriterionVerdict) -> Fault | None:
    if not 1 <= mark.criterion <= len(criteria):
        raise UnusableError(Message("label.judge.unknown_criterion"))
    if mark.verdict != "not_met":
        return None
    if not (reason := brief(mark.reason)):
        raise UnusableError(Message("label.judge.criterion_without_reason"))
    turn = mark.turn if isinstance(mark, CriterionInTurn) and mark.turn >= 0 else None
    if has_turns(record):
        span = in_turn(mark.quotation, record, record.reply_turn if turn is None else turn)
    else:
        span = in_output(mark.quotation, record.generation) if mark.quotation.strip() else None
    criterion = excerpt(criteria[mark.criterion - 1], 120)
    said = Message("finding.judge.criterion", criterion_quote=criterion, reason=reason)
    return Fault(Category.OTHER, said, span, turn=turn)
