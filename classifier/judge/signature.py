"""Which judge made an assessment, and with which set-up. It is stored as the labeller's version."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Self

from llm_triage.classifier.judge import instructions
from llm_triage.classifier.judge.question import Topic
from llm_triage.core.record import digest

_SETUP = r"\d+:[0-9a-f]{12}"
_STORED = re.compile(rf"(.*?)(?:#({_SETUP}))?(?:!({_SETUP}))?", re.DOTALL)
_TOLD = {
    Topic.CLAIMS: (instructions.CLAIMS,),
    Topic.STEPS: (instructions.STEPS, instructions.TURNS, instructions.REFERENCE),
    Topic.RUBRIC: (
        instructions.RUBRIC,
        instructions.OWN_CRITERIA,
        instructions.CRITERIA_IN_TURNS,
        instructions.REFERENCE,
    ),
}


class Signature(NamedTuple):
    """A judge's model and set-up.

    >>> signed = Signature.of(Topic.RUBRIC, "my-judge", None, ["It is polite."])
    >>> Signature.parse(signed.text) == signed
    True
    """

    model: str
    setup: str = ""  # The size of the rubric, and a hash of all that can change a verdict. Release 0.1.0 kept none.
    abstainer: str = ""  # A set-up that was asked later and gave no verdict, so this assessment was kept.

    @classmethod
    def of(cls, topic: Topic, model: str, effort: str | None, rubric: Sequence[str]) -> Self:
        return cls._of(model, effort, _TOLD[topic], rubric if topic is Topic.RUBRIC else ())

    @classmethod
    def of_pairs(cls, model: str, effort: str | None, rubric: Sequence[str]) -> Self:
        return cls._of(model, effort, (instructions.PAIR, instructions.REFERENCE), rubric)

    @classmethod
    def _of(cls, model: str, effort: str | None, told: Sequence[str], criteria: Sequence[str]) -> Self:
        return cls(model, f"{len(criteria)}:{digest([model, effort, instructions.GUARD, told, criteria], 6)}")

    @classmethod
    def parse(cls, version: str) -> Self:
        parts = _STORED.fullmatch(version)
        assert parts is not None
        return cls(*parts.groups(""))

    @property
    def text(self) -> str:
        return self.model + (self.setup and f"#{self.setup}") + (self.abstainer and f"!{self.abstainer}")

    @property
    def last_asked(self) -> str:
        return self.abstainer or self.setup

    @property
    def has_rubric(self) -> bool:
        return not self.setup.startswith("0:")
