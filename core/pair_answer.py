"""An answer to "which of these two outputs is better?", from a reviewer or the judge."""

from enum import StrEnum
from typing import NamedTuple


class Winner(StrEnum):
    FIRST = "first"
    SECOND = "second"
    TIE = "tie"
    SPLIT = "split"  # The judge's answer changed with the order, which counts as a tie.

    @property
    def swapped(self) -> "Winner":
        return {Winner.FIRST: Winner.SECOND, Winner.SECOND: Winner.FIRST}.get(self, self)

    @property
    def lead(self) -> int:
        """Of the second output: 1, 0 or -1."""
        return (self is Winner.SECOND) - (self is Winner.FIRST)


class PairAnswer(NamedTuple):
    first: int  # A record's row.
    second: int
    winner: Winner | None  # None takes back the same person's earlier answer.
    reviewer: str | None = None
    judge: str | None = None  # Its signature.

    @property
    def swapped(self) -> "PairAnswer":
        return self._replace(first=self.second, second=self.first, winner=self.winner and self.winner.swapped)
