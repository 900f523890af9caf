"""How much of the outputs' content a comparison's labels looked at."""

from collections.abc import Sequence
from typing import NamedTuple

from llm_triage.analytics.wording import whole_percent
from llm_triage.core.message import Message, sentences
from llm_triage.core.taxonomy import Check

ENOUGH = 0.5  # Of each side's records.
_UNEVEN = 0.1  # A gap between the sides' shares that is worth a note.
_MOST_NAMED = 5  # More sides than this are counted, and not named.


class Scope(NamedTuple):
    records: tuple[int, ...]  # Of each side.
    checked: tuple[int, ...]  # Those whose content was checked.
    checks: frozenset[str] = frozenset()  # Every check that some record had.

    @property
    def shares(self) -> list[float]:
        return [part / whole if whole else 0.0 for part, whole in zip(self.checked, self.records, strict=True)]

    @property
    def covers_content(self) -> bool:
        return all(share >= ENOUGH for share in self.shares)

    @property
    def uneven(self) -> bool:
        return max(self.shares, default=0) - min(self.shares, default=0) > _UNEVEN

    def explanation(self, names: Sequence[str]) -> Message:
        """What was compared, for labels that do not cover content."""
        compared = [Message("scope.refusals"), Message("scope.cut_off")]
        compared += [Message(f"scope.{check}") for check in (Check.FORMAT, Check.INSTRUCTIONS) if check in self.checks]
        if not any(self.checked):
            return sentences(Message("scope.only", compared=compared), Message("scope.no_content"))
        if len(names) > _MOST_NAMED:
            short = sum(share < ENOUGH for share in self.shares)
            return Message("scope.many_versions", short=short, versions=len(names), compared=compared)
        return Message("scope.some_content", shares=self.share_texts(names), compared=compared)

    def share_texts(self, names: Sequence[str]) -> list[Message]:
        return [
            Message("scope.share", share=whole_percent(part, whole), side=name)
            for name, part, whole in zip(names, self.checked, self.records, strict=True)
        ]


def ways_forward(score_columns: Sequence[str]) -> list[Message]:
    """How to get a verdict on quality."""
    score = Message("scope.choose_score", columns=list(score_columns[:10])) if score_columns else None
    return [score or Message("scope.import_score"), Message("scope.draw_audit"), Message("scope.run_judge")]
