"""Which of two outputs for one prompt is better?"""

from collections.abc import Sequence
from typing import Literal

import msgspec

from llm_triage.classifier.judge import instructions
from llm_triage.classifier.judge.material import material, with_reference
from llm_triage.classifier.judge.question import Prompt, UnusableError
from llm_triage.core.criteria import criteria_of
from llm_triage.core.message import Message
from llm_triage.core.pair_answer import Winner
from llm_triage.core.record import Record


class PairVerdict(msgspec.Struct):
    reason: str
    verdict: Literal["first", "second", "tie"]


class PairPrompt(Prompt[PairVerdict], frozen=True):
    def verdicts(self, reply: str) -> list[PairVerdict | None]:
        found = super().verdicts(reply)
        if len(found) != 1:
            raise UnusableError(Message("label.judge.malformed_verdict"))
        return found


def winner(reply: str) -> Winner:
    """`reply` is one that `PairPrompt.verdicts` accepts."""
    return next(Winner(each.verdict) for each in PairPrompt("", {}, PairVerdict).verdicts(reply) if each)


def prompt(first: Record, second: Record, rubric: Sequence[str]) -> PairPrompt | None:
    """What both records have is sent once, and no version is named. None if the judge could not tell them apart."""
    sides = [material(first), material(second)]
    if sides[0] == sides[1]:
        return None
    shared = {name: part for name, part in sides[0].items() if sides[1].get(name) == part}
    own = [{name: part for name, part in side.items() if name not in shared} for side in sides]
    criteria = [*rubric, *sorted({*criteria_of(first.metadata), *criteria_of(second.metadata)})]
    told = with_reference(instructions.PAIR, first if first.reference else second)
    return PairPrompt(told, {**shared, "criteria": criteria, "first": own[0], "second": own[1]}, PairVerdict)
