"""A span, in the one shape that every trace format is read into."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import Enum, auto
from typing import Any, NamedTuple

from llm_triage.core.values import as_text
from llm_triage.formats.rows import Columns


class SpanKind(Enum):
    MODEL = auto()
    TOOL = auto()
    RETRIEVER = auto()
    GRADER = auto()  # An evaluator or a guardrail. Its model calls are no part of the conversation.
    EMBEDDING = auto()
    OTHER = auto()


_KIND_NAMES = {
    SpanKind.MODEL: "llm chat_model generation chat text_completion completion generate_content",
    SpanKind.TOOL: "tool execute_tool",
    SpanKind.RETRIEVER: "retriever retrieval",
    SpanKind.GRADER: "evaluator guardrail",
    SpanKind.EMBEDDING: "embedding embeddings",
}
_KINDS = {name: kind for kind, names in _KIND_NAMES.items() for name in names.split()}


class SpanScore(NamedTuple):
    name: str
    value: Any
    reason: Any = None


@dataclass
class Span:
    id: str
    parent: str
    name: str
    kind: SpanKind
    start: int  # In nanoseconds, or 0 if the file does not say.
    input: Any
    output: Any
    error: str | None = None
    settings: Columns = field(default_factory=dict)  # Columns of a record, such as `temperature`.
    call_id: str | None = None  # Of the tool call that it ran.
    scores: list[SpanScore] = field(default_factory=list)
    metadata: Columns = field(default_factory=dict)


@dataclass
class Trace:
    id: str
    spans: list[Span]
    columns: Columns = field(default_factory=dict)  # About the whole trace, such as its `reference`.
    scores: list[SpanScore] = field(default_factory=list)
    metadata: Columns = field(default_factory=dict)


class Piece(NamedTuple):
    """A part of a trace as the file has it. Without `trace_id`, it belongs to the same trace as its parent."""

    trace_id: str
    id: str
    parent: str
    row: Columns


@dataclass(frozen=True)
class TraceFormat:
    id: str  # Its name is the message layout.ID.
    matches: Callable[[Columns], bool]
    pieces: Callable[[Columns], Iterable[Piece]]
    read: Callable[[list[Piece]], Trace]


def kind_named(name: Any) -> SpanKind:
    return _KINDS.get(str(name).lower(), SpanKind.OTHER)


def ancestors(id_: str, parents: Mapping[str, str]) -> Iterator[str]:
    """The parent first. A file in which a span is its own ancestor still ends."""
    seen = {id_, ""}
    while (id_ := parents.get(id_, "")) not in seen:
        seen.add(id_)
        yield id_


def nanoseconds(time: Any) -> int:
    """From a count or a date. Counts are only compared within one trace, so their unit does not matter."""
    text = as_text(time) or ""
    with suppress(ValueError):
        return int(text)
    with suppress(ValueError, OverflowError):
        return int(float(text) * 1e9)
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(text.removesuffix(" UTC"))
        return round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1e6) * 1000
    return 0
