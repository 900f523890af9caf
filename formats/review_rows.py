"""A file of reviews: one row for each reviewer's verdict on a record that a project already holds."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, Generic, NamedTuple, TypeVar

from llm_triage.core.errors import InputError
from llm_triage.core.message import Message
from llm_triage.core.review import Verdict
from llm_triage.core.taxonomy import Cause
from llm_triage.core.values import as_bool, as_number, as_text, quoted
from llm_triage.formats.labels import UnknownLabelError, check_label_map, translate
from llm_triage.formats.names import simplified
from llm_triage.formats.reading import read_rows
from llm_triage.formats.rows import Columns, FileOrStream, note

T = TypeVar("T")

_CAUSES = {simplified(cause): cause for cause in Cause}


class Answered(NamedTuple):
    """Which record a row is about, and who answered."""

    place: Message
    key: str | None
    id: str | None
    model_version: str | None
    dataset: str | None
    reviewer: str


class AnswerFile(NamedTuple, Generic[T]):
    rows: list[tuple[Answered, T]]
    blank: int  # Further rows, with no answer: nobody has looked at those yet.
    encodings: list[Message]


class ReviewPreview(NamedTuple):
    unknown_labels: list[str]  # The categories that need mapping.
    encodings: list[Message]


def read_reviews(
    source: FileOrStream, name: str, reviewer: str | None, label_map: Mapping[str, str], encoding: str | None
) -> AnswerFile[Verdict]:
    check_label_map(label_map)
    file = read_answers(source, name, reviewer, encoding, lambda cells: _verdict(cells, label_map))
    if not file.rows:
        raise InputError(Message("review_file.no_reviews", name=name))
    return file


def read_answers(
    source: FileOrStream,
    name: str,
    reviewer: str | None,
    encoding: str | None,
    answer_in: Callable[[Columns], T | None],
) -> AnswerFile[T]:
    """`answer_in` gives None for a row that is left blank."""
    rows, blank = [], 0
    encodings: list[Message] = []
    for place, cells in _named_rows(source, name, encoding, encodings):
        try:
            if (answer := answer_in(cells)) is None:
                blank += 1
            else:
                rows.append((_answered(place, cells, reviewer), answer))
        except InputError as error:
            raise InputError(row_fault(name, place, error)) from None
    return AnswerFile(rows, blank, encodings)


def _named_rows(
    source: FileOrStream, name: str, encoding: str | None, encodings: list[Message]
) -> Iterator[tuple[Message, Columns]]:
    """Each row's place, and its cells under simplified column names."""
    for place, columns in read_rows(source, name, encoding, encodings):
        yield place, {simplified(column): value for column, value in columns.items()}


def row_fault(name: str, place: Message, cause: Message | InputError) -> Message:
    return Message("file.fault_at", name=name, place=place, cause=cause)


def preview_reviews(source: FileOrStream, name: str, encoding: str | None = None) -> ReviewPreview:
    found = ReviewPreview([], [])
    for _, cells in _named_rows(source, name, encoding, found.encodings):
        try:
            translate(_word(cells, "category") or "", {})
        except UnknownLabelError as error:
            note(found.unknown_labels, error.label)
    return found


def _answered(place: Message, cells: Mapping[str, Any], reviewer: str | None) -> Answered:
    key, id_, version, dataset, who = (
        _word(cells, name) for name in ("key", "id", "model_version", "dataset", "reviewer")
    )
    if not (key or id_):
        raise InputError(Message("review_file.no_key"))
    if not (who := who or (reviewer or "").strip()):
        raise InputError(Message("review_file.no_reviewer"))
    return Answered(place, key, id_, version, dataset, who)


def _verdict(cells: Mapping[str, Any], label_map: Mapping[str, str]) -> Verdict | None:
    label = _word(cells, "category")
    meant = translate(label, label_map) if label else None
    if meant is None:
        return None
    cause = _word(cells, "cause")
    if cause and simplified(cause) not in _CAUSES:
        raise InputError(Message("review_file.unknown_cause", cause=quoted(cause), causes=list(Cause)))
    return Verdict(
        meant[0],
        _subtype(_word(cells, "subtype")) or meant[1],
        cause=_CAUSES[simplified(cause)] if cause else None,
        conflict_flag=flag(cells, "conflict_flag"),
        unverifiable_flag=flag(cells, "unverifiable_flag"),
        note=as_text(cells.get("note")),
        correction=as_text(cells.get("correction")),
        bad_item=bool(flag(cells, "bad_item")),
        failed_turn=_failed_turn(cells),
    )


def _subtype(name: str | None) -> str | None:
    """One of ours however it is spelt, else the team's own."""
    try:
        ours = translate(name, {}) if name else None
    except UnknownLabelError:
        return name
    return (ours and ours[1]) or name


def _word(cells: Mapping[str, Any], name: str) -> str | None:
    return (as_text(cells.get(simplified(name))) or "").strip() or None


def flag(cells: Mapping[str, Any], name: str) -> bool | None:
    try:
        return as_bool(cells.get(simplified(name)))
    except InputError as error:
        raise InputError(Message("value.of_field", field=name, cause=error)) from None


def _failed_turn(cells: Mapping[str, Any]) -> int | None:
    try:
        turn = as_number(cells.get(simplified("failed_turn")))
    except InputError as error:
        raise InputError(Message("value.of_field", field="failed_turn", cause=error)) from None
    if turn is not None and not turn.is_integer():
        raise InputError(Message("conversation.no_such_turn", turn=turn))
    return None if turn is None else int(turn)
