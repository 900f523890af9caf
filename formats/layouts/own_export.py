"""Our own export, in any of its formats: the records as they were imported, and their reviews and marks."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from llm_triage.core.chat import as_turns
from llm_triage.core.coerce import convert
from llm_triage.core.errors import InputError
from llm_triage.core.message import Message
from llm_triage.core.modes import NamedMark, modes_present
from llm_triage.core.record import FIELDS
from llm_triage.core.review import Review, resolve
from llm_triage.core.taxonomy import FAILURES
from llm_triage.core.turns import Turn, bare_turns
from llm_triage.core.values import plain, structure
from llm_triage.formats.export_table import has_modes, has_turns, is_export, metadata_of
from llm_triage.formats.layouts.conversation import last_turn, prompt_place
from llm_triage.formats.layouts.layout import Item, Layout, Surroundings, unnamed
from llm_triage.formats.lookup import dig, given
from llm_triage.formats.rows import Columns, note

T = TypeVar("T")

# These point into the database that the export came from.
_LOCAL = dict.fromkeys(("id", "undoes", "queue_id", "client", "sequence", "batch"))


def _unpack(row: Columns, around: Surroundings) -> Iterator[Item]:
    columns = {field: row[field] for field in FIELDS if field in row} | {"metadata": metadata_of(row)}
    if has_turns(row):
        columns |= _from_turns(row)
    if isinstance(original := structure(row.get("original_flags")), dict):
        columns |= {flag: original.get(flag) for flag in ("conflict_flag", "unverifiable_flag")}
    stored = _typed_list(row, "reviews", Review)
    verdict = resolve(stored)[1]
    if row.get("category") not in (None, verdict.category if verdict else row["pre_label"]):
        note(around.notes, Message("log.categories_changed"))
    reviews = tuple(replace(review, source="import", **_LOCAL) for review in stored)
    yield Item(columns, reviews, exported=True, marks=_marks(row, around) if has_modes(row) else ())


def _marks(row: Columns, around: Surroundings) -> tuple[NamedMark, ...]:
    marks = _typed_list(row, "mode_marks", NamedMark)
    if not all(mark.mode.strip() and mark.reviewer.strip() and mark.category in FAILURES for mark in marks):
        raise InputError(Message("value.of_field", field="mode_marks", cause=Message("mark.incomplete")))
    if (plain(structure(row["modes"])) or []) != modes_present(marks):
        note(around.notes, Message("mark.modes_changed", fix=Message("mark.use_a_file")))
    return tuple(marks)


def _typed_list(row: Columns, column: str, kind: type[T]) -> list[T]:
    try:
        return msgspec.convert(plain(structure(row.get(column))) or [], list[kind])  # type: ignore[valid-type]
    except msgspec.ValidationError as error:
        raise InputError(Message("value.of_field", field=column, cause=error)) from None


def _from_turns(row: Columns) -> Columns:
    """What only `turns` holds. The other columns win where someone has edited them since."""
    turns = list(as_turns(row["turns"]))
    last = last_turn(turns, "assistant")
    if last is None:
        return {}
    history, reply = turns[:last], turns[last]
    found = unnamed(thinking=reply.thinking, later_turns=tuple(turns[last + 1 :]))
    if [call.bare() for call in reply.tool_calls] == [c.bare() for c in convert("tool_calls", row.get("tool_calls"))]:
        found |= given(tool_calls=reply.tool_calls)
    listed = convert("history", row.get("history"))
    position = _prompt_position(history, listed) if len(bare_turns(history)) > len(listed) else None
    if position is not None:
        found |= unnamed(images=history.pop(position).images)
    roles = (turn.role for turn in listed)  # `turns` calls every result's role "tool".
    history = [turn if turn.same_message else replace(turn, role=next(roles, "")) for turn in history]
    if bare_turns(history, images=False) != bare_turns(listed):
        return found
    if position is None or dig(structure(row["turns"]), position, "place_unknown"):
        return found | given(history=tuple(history))
    return found | given(history=tuple(history)) | prompt_place(history, position)


def _prompt_position(turns: list[Turn], listed: Sequence[Turn]) -> int | None:
    """The user's turn that `history` lacks, or else their last. In a trace, agents' prompts may follow the user's."""
    asked = [index for index, turn in enumerate(turns) if turn.role == "user"]
    texts = [turn.content for turn in listed]
    for index in reversed(asked):
        if [turn["content"] for turn in bare_turns(turns[:index] + turns[index + 1 :], images=False)] == texts:
            return index
    return max(asked, default=None)


LAYOUT = Layout("own_export", ("pre_label",), is_export, _unpack)
