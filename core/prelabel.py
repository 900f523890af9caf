"""What the classifier says about a record, and its evidence."""

from collections.abc import Mapping
from typing import Any, Self

import msgspec

from llm_triage.core.glossary import remedy_for_record
from llm_triage.core.language import ENGLISH
from llm_triage.core.message import Message
from llm_triage.core.taxonomy import CATEGORY_OF, OUTCOME_OF, Category, Check, Outcome, Refusal, Subtype

Span = tuple[int, int]  # Code points; the end is exclusive.


class Finding(msgspec.Struct, frozen=True, omit_defaults=True):
    """One piece of evidence. `kind` is its subtype, or its category where no subtype fits."""

    kind: Subtype | Category
    reason: str
    span: Span | None = None  # In the generation, or in the content of `turn` if that is given.
    confidence: float = 0.9
    passage: Span | None = None  # In the context.
    rule: str = ""  # The classifier fills in the name of the rule that yielded it.
    turn: int | None = None  # An index into `Record.turns`. None is about the reply, or the record as a whole.

    @property
    def category(self) -> Category:
        return self.kind if isinstance(self.kind, Category) else CATEGORY_OF[self.kind]

    @property
    def subtype(self) -> Subtype | None:
        return self.kind if isinstance(self.kind, Subtype) else None

    @property
    def start(self) -> int | None:
        return self.span[0] if self.span else None

    @property
    def end(self) -> int | None:
        return self.span[1] if self.span else None

    def to_dict(self) -> dict[str, Any]:
        context_start, context_end = self.passage or (None, None)
        return {
            "category": self.category.value,
            "subtype": self.subtype and self.subtype.value,
            "rule": self.rule,
            "reason": str(self.reason),
            "confidence": round(self.confidence, 3),
            "start": self.start,
            "end": self.end,
            "context_start": context_start,
            "context_end": context_end,
            "turn": self.turn,
        }

    def __getitem__(self, key: str) -> Any:
        return self.to_dict()[key]

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        return cls(
            Subtype(data["subtype"]) if data["subtype"] else Category(data["category"]),
            data["reason"],
            None if data["start"] is None else (data["start"], data["end"]),
            data["confidence"],
            None if data["context_start"] is None else (data["context_start"], data["context_end"]),
            data["rule"],
            data.get("turn"),
        )


class PreLabel(msgspec.Struct, frozen=True):
    """Reads as attributes or, like the `classify` command's output, by key."""

    category: Category
    subtype: Subtype | None = None
    confidence: float = 0.5  # That `category` is right, `no_error` included.
    reason: str = ""  # One sentence on why this category won.
    refusal: Refusal = Refusal.NONE
    checked: tuple[Check, ...] = ()
    findings: tuple[Finding, ...] = ()  # Strongest first; those of `category` lead.
    notes: tuple[str, ...] = ()  # Checks that were given up, and rules that raised.
    settled: bool = False  # A flag, grader, format check, reference or API error decided it: no model may overrule.
    labeller: str = ""  # The classifier's version.

    @property
    def outcome(self) -> Outcome:
        return OUTCOME_OF[self.category]

    @property
    def intervention(self) -> str:
        unknown = isinstance(self.reason, Message) and self.reason.id == "label.safety_unknown"
        return remedy_for_record(self.category, self.subtype, safety_known=not unknown, language=ENGLISH)

    def to_dict(self) -> dict[str, Any]:
        return {
            "category": self.category.value,
            "subtype": self.subtype and self.subtype.value,
            "outcome": self.outcome.value,
            "refusal": self.refusal.value,
            "intervention": self.intervention,
            "checked": [check.value for check in self.checked],
            "findings": [finding.to_dict() for finding in self.findings],
            "confidence": round(self.confidence, 3),
            "reason": str(self.reason),
            "notes": list(map(str, self.notes)),
            "labeller": self.labeller,
        }

    def __getitem__(self, key: str) -> Any:
        return self.to_dict()[key]
