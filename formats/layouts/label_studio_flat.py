"""Label Studio's JSON-MIN and CSV exports, put back into tasks. They have a row for each annotation."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from llm_triage.core.chat import is_conversation
from llm_triage.core.scores import as_score
from llm_triage.core.values import as_text, structure
from llm_triage.formats.labels import names_a_verdict, says_verdict
from llm_triage.formats.layouts import label_studio
from llm_triage.formats.layouts.layout import Regrouping, Surroundings
from llm_triage.formats.lookup import listed, objects_at, without
from llm_triage.formats.names import field_of
from llm_triage.formats.rows import BadRow, Columns, Place, RawRow

_ANNOTATION = ("annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement")
_IDENTITY = ("id", "prompt", "context", "generation", "model_version")
_VALUES = {"choices", "taxonomy", "labels", "rating", "number"}
_LONGEST_CHOICE = 3  # In words. The export does not say whether a text was chosen or typed.


def _matches(row: Columns) -> bool:
    return {"id", "annotator", "annotation_id"} <= row.keys() and ("lead_time" in row or "created_at" in row)


def _as_tasks(rows: Iterator[RawRow], around: Surroundings) -> Iterator[RawRow]:
    if around.options.mapping.get("category"):  # The user reads it as a spreadsheet with a label column.
        yield from rows
        return
    places: dict[str | None, Place] = {}
    tasks: dict[str | None, list[Columns]] = defaultdict(list)
    for place, row in rows:
        if isinstance(row, BadRow) or not row.get("id"):
            yield place, row
        else:
            task = _task_key(row)
            places.setdefault(task, place)
            tasks[task].append(row)
    questions = _questions(list(tasks.values()), around)
    made = ((places[task], _task(annotations, questions)) for task, annotations in tasks.items())
    yield from label_studio.REGROUPING.apply(made, around)


def _task_key(row: Columns) -> str | None:
    """Exports of several projects, joined into one file, repeat their ids."""
    data = without(row, *_after_the_data(row))
    return as_text([cell for name, cell in data.items() if field_of(name) in _IDENTITY])


def _questions(tasks: list[list[Columns]], around: Surroundings) -> dict[str, bool]:
    """The columns that annotators filled in, and whether each holds choices."""
    answers: dict[str, list[Any]] = defaultdict(list)
    asked = set()
    for rows in tasks:
        for row in rows:
            asked |= _after_the_data(row)
            for column, cell in without(row, "id", *_ANNOTATION, *around.options.mapping.values()).items():
                answers[column] += [] if cell is None else [structure(cell)]
                if cell != rows[0].get(column):
                    asked.add(column)
    questions = {}
    for column, cells in answers.items():
        texts = {cell for cell in cells if isinstance(cell, str)}
        has_labels = any(says_verdict(text, around.options.label_map) for text in texts if len(text) < 100)
        has_results = any(_VALUES & value.keys() for cell in cells for value in objects_at(listed(cell)))
        is_spare = field_of(column) in (None, "error")
        if column in asked or (is_spare and (has_labels or has_results or names_a_verdict(column))):
            questions[column] = has_labels or all(len(text.split()) <= _LONGEST_CHOICE for text in texts)
    return questions


def _after_the_data(row: Columns) -> set[str]:
    """JSON-MIN writes the data, the task's id and then the answers. CSV sorts its columns, so this finds none."""
    names = list(row)
    if not _matches(row) or names.index("annotator") < (end := names.index("id")):
        return set()
    fields = {field_of(name) for name in names[:end]}
    if not ({"generation", "prompt"} & fields or any(isinstance(row[name], list) for name in names[:end])):
        return set()
    return {name for name in names[end + 1 :] if field_of(name) in {None, "error", *fields}}


def _task(rows: list[Columns], questions: dict[str, bool]) -> Columns:
    annotations = [
        {
            "completed_by": {"email": who} if "@" in str(who := row.get("annotator")) else who,
            "created_at": row.get("created_at"),
            "lead_time": as_score(row.get("lead_time")),
            "result": [
                {"from_name": column, "value": value}
                for column, has_choices in questions.items()
                for value in _values(structure(row.get(column)), has_choices)
            ],
        }
        for row in rows
    ]
    return {
        "id": rows[0].get("id"),
        "data": without(rows[0], "id", *_ANNOTATION, *questions),
        "annotations": annotations,
    }


def _values(answer: Any, has_choices: bool) -> list[Columns]:
    if is_conversation(answer):
        return [{"chatmessage": message} for message in answer]
    kind = "number" if isinstance(answer, int | float) else "choices" if has_choices else "text"
    return [each if isinstance(each, dict) else {kind: each} for each in listed(answer) if each is not None]


REGROUPING = Regrouping(_matches, _as_tasks)
