"""What a team records about a remedy."""

from enum import StrEnum
from typing import Any, NamedTuple

from llm_triage.core.glossary import remedy
from llm_triage.core.message import Message
from llm_triage.core.taxonomy import Category, Check, Subtype

# The check that finds a kind of failure: its subtype's, else its category's. None needs no check.
_FOUND_BY: dict[str | None, Check | None] = {
    Category.FORMATTING: Check.FORMAT,
    Category.INTRINSIC: Check.GROUNDING,
    Category.EXTRINSIC: Check.GROUNDING,
    Category.REASONING: Check.ANSWER,
    Category.OTHER: Check.ANSWER,
    Subtype.BROKEN_INSTRUCTION: Check.INSTRUCTIONS,
    Subtype.WRONG_FACT: Check.ANSWER,
    Subtype.WRONG_ACTION: Check.ACTIONS,
    **dict.fromkeys((Subtype.MISREPORTED_TOOL_RESULT, Subtype.INVENTED_ARGUMENT)),
    **dict.fromkeys((Subtype.REJECTED_CALL, Subtype.REPEATED_CALL)),
    **dict.fromkeys((Subtype.EMPTY_OUTPUT, Subtype.TRUNCATED, Subtype.WRONG_LANGUAGE)),
    **dict.fromkeys((Subtype.DEGENERATE_OUTPUT, Subtype.MISREAD_PREMISE)),
    **dict.fromkeys((Subtype.ARITHMETIC_ERROR, Subtype.CIRCULAR_REASONING)),
}


class Kind(NamedTuple):
    """A kind of failure, which has one remedy."""

    category: Category
    subtype: str | None = None

    @property
    def title(self) -> Message:
        if self.subtype:
            return Message("remedy.category_and_subtype", category=self.category, subtype=self.subtype)
        return Message("remedy.category", category=self.category)

    @property
    def sort_key(self) -> tuple[str, str]:
        return self.category, self.subtype or ""

    @property
    def check(self) -> Check | None:
        """The check without which the rules cannot find it, if there is one."""
        return _FOUND_BY.get(self.subtype, _FOUND_BY.get(self.category))

    @property
    def remedy(self) -> str:
        return remedy(self.category, self.subtype)


class ActionStatus(StrEnum):
    OPEN = "open"
    IN_PROGRESS = "in_progress"
    DONE = "done"
    DROPPED = "dropped"

    @property
    def text(self) -> Message:
        return Message(f"remedy_status.{self}")


class Tracking(NamedTuple):
    owner: str = ""
    status: ActionStatus = ActionStatus.OPEN
    note: str = ""
    since: str | None = None  # The version that later ones are measured against. None follows the comparison.

    def changes_from(self, other: "Tracking") -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if value != getattr(other, name)}

    def joined_with(self, other: "Tracking") -> "Tracking":
        """For two kinds that become one. Both owners and both notes are kept."""
        return Tracking(
            ", ".join(dict.fromkeys(filter(None, (self.owner, other.owner)))),
            other.status if self.status is ActionStatus.OPEN else self.status,
            "\n".join(dict.fromkeys(filter(None, (self.note, other.note)))),
            self.since or other.since,
        )
