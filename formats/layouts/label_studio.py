"""Label Studio's JSON export. A task's data is mapped like any row, and its annotations become reviews."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from itertools import chain, islice, product
from statistics import mean
from typing import Any

import msgspec

from llm_triage.core.chat import is_conversation
from llm_triage.core.message import Message
from llm_triage.core.review import Review
from llm_triage.core.scores import as_score
from llm_triage.core.values import as_text, structure
from llm_triage.formats.labels import (
    UnknownLabelError,
    are_ours,
    imported_review,
    names_a_verdict,
    says_verdict,
    translate,
)
from llm_triage.formats.layouts import chat_messages
from llm_triage.formats.layouts.layout import Item, Layout, Regrouping, Surroundings, grader_log
from llm_triage.formats.lookup import dig, given, mapping_at, objects_at, without
from llm_triage.formats.names import field_of
from llm_triage.formats.rows import Columns, RawRow, note

_LABEL_KEYS = ("choices", "taxonomy", "labels")  # A label for the whole output outranks one for a span.
_OTHER_QUESTIONS = "other_questions"
_STUDIED_TASKS = 5000


def _matches(row: Columns) -> bool:
    return isinstance(row.get("data"), dict) and isinstance(row.get("annotations"), list)


def _find_other_questions(rows: Iterator[RawRow], around: Surroundings) -> Iterator[RawRow]:
    """Notes the questions that ask for no verdict, such as the user's intent, judging by the answers to each."""
    head = list(islice(rows, _STUDIED_TASKS))
    answers: dict[str | None, set[str]] = defaultdict(set)
    about_input = set()
    for annotation in (each for _, task in head for each in objects_at(task, "annotations")):
        for result in objects_at(annotation, "result"):
            question = as_text(result.get("from_name"))
            answers[question].update(name for key in _LABEL_KEYS for name in _names(dig(result, "value", key)))
            if field_of(as_text(result.get("to_name")) or "") in ("prompt", "context"):
                about_input.add(question)
    around.remembered[_OTHER_QUESTIONS] = {
        question
        for question, names in answers.items()
        if question is not None
        and not any(says_verdict(name, around.options.label_map) for name in names)
        and not names_a_verdict(question)
        and (question in about_input or not are_ours(names))
    }
    return chain(head, rows)


def _unpack(task: Columns, around: Surroundings) -> Iterator[Item]:
    annotations = [each for each in objects_at(task, "annotations") if not each.get("was_cancelled")]
    # With the Chat tag, an annotator can go on with the conversation, and then judges their own.
    by_chat: dict[str | None, list[Columns]] = defaultdict(list)
    for annotation in annotations:
        by_chat[as_text(_added_messages(annotation))].append(annotation)
    for group in by_chat.values() or [[]]:
        data = _with_chat(task["data"], _added_messages(dig(group, 0)), around)
        has_id = "id" in map(field_of, data)
        mapped = around.options.mapping.get("generation", "").removeprefix("data.")
        output = data.get(mapped or next((column for column in data if field_of(column) == "generation"), ""))
        reviews = (_review(annotation, output, around) for annotation in group)
        data = grader_log(_ratings(group)) | data
        yield Item(data if has_id else given(id=task.get("id")) | data, tuple(filter(None, reviews)))


def _added_messages(annotation: Any) -> list[Columns]:
    messages = (mapping_at(result, "value", "chatmessage") for result in objects_at(annotation, "result"))
    return [{"role": message.get("role"), "content": message.get("content")} for message in messages if message]


def _with_chat(data: Columns, added: list[Columns], around: Surroundings) -> Columns:
    """The data with its conversation as a prompt and an output, unless it has those already."""
    fields = set(map(field_of, data))
    if around.options.mapping.get("generation", "generation") != "generation" or {"prompt", "generation"} <= fields:
        return data
    chats = (
        (column, _messages(cell)) for column, cell in data.items() if field_of(column) not in ("history", "context")
    )
    column, messages = next((chat for chat in chats if chat[1]), ("", []))
    if not (messages or added):
        return data
    return next(chat_messages.LAYOUT.unpack(without(data, column) | {"messages": messages + added}, around)).columns


def _messages(cell: Any) -> list[Any]:
    """The Paragraphs tag has an author and a text for each turn."""
    cell = structure(cell)
    if is_conversation(cell):
        return list(cell)
    return [{"role": turn["author"], "content": turn.get("text")} for turn in objects_at(cell) if "author" in turn]


def _ratings(annotations: list[Columns]) -> Columns:
    """The annotators' mean for each rating or number that the task asks for."""
    given_for = defaultdict(list)
    for result in (result for annotation in annotations for result in objects_at(annotation, "result")):
        value = mapping_at(result, "value")
        if (number := as_score(value.get("rating", value.get("number")))) is not None:
            given_for[f"score_{as_text(result.get('from_name'))}"].append(number)
    return {name: mean(numbers) for name, numbers in given_for.items()}


def _review(annotation: Columns, output: Any, around: Surroundings) -> Review | None:
    results = objects_at(annotation, "result")
    values = [mapping_at(result, "value") for result in results]
    label_map, other_questions = around.options.label_map, around.remembered.get(_OTHER_QUESTIONS, ())
    known, unknown = [], []
    for key, result in product(_LABEL_KEYS, results):
        question = as_text(result.get("from_name"))
        for name in _names(dig(result, "value", key)):
            try:
                label = translate(name, label_map)
                if label and question in other_questions and not says_verdict(name, label_map):
                    raise UnknownLabelError(name, question or "")
                known += [label] if label else []
            except UnknownLabelError as error:
                unknown.append(name)
                note(around.unknown_labels, name)
                note(around.notes, Message("log.not_a_verdict", cause=error))
    if not known:
        return None
    # A text area's value is a list of entries; a span's is the text that it covers.
    comments = [as_text(entry) or "" for value in values if "start" not in value for entry in _names(value.get("text"))]
    spans = {span for value in values if (span := _span(value, output))}
    author = annotation.get("completed_by")
    reviewer = dig(author, "email") or f"label-studio-{as_text(dig(author, 'id') or author) or 'user'}"
    review = imported_review(known, reviewer, "\n".join([*comments, *unknown]), spans=tuple(sorted(spans)))
    seconds = annotation.get("lead_time")
    return msgspec.structs.replace(
        review,
        seconds=float(seconds) if isinstance(seconds, int | float) and 0 <= seconds < 1e9 else None,
        created_at=_time(annotation.get("created_at")),
    )


def _names(value: Any) -> list[str]:
    """A taxonomy gives paths from its root, and any step may be a label."""
    if isinstance(value, list):
        return [name for item in value for name in _names(item)]
    return [value] if isinstance(value, str) and value else []


def _span(value: Columns, output: Any) -> tuple[int, int] | None:
    """Only where the offsets give the quoted text in the output: a span may be on the prompt, or count UTF-16."""
    start, end, quote = value.get("start"), value.get("end"), value.get("text")
    if not (isinstance(start, int) and isinstance(end, int) and isinstance(output, str) and 0 <= start < end):
        return None
    units = output.encode("utf-16-le")
    in_code_points = [len(units[: 2 * at].decode("utf-16-le", "ignore")) for at in (start, end)]
    return next(((a, b) for a, b in ((start, end), in_code_points) if b <= len(output) and output[a:b] == quote), None)


def _time(value: Any) -> datetime | None:
    try:
        return datetime.fromisoformat(value)
    except (TypeError, ValueError):
        return None


LAYOUT = Layout("label_studio_export", ("annotations",), _matches, _unpack)
REGROUPING = Regrouping(_matches, _find_other_questions)
