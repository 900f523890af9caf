"""MT-Bench's answers, and its judge's scores for single answers. Each turn is a record.

A benchmark's folder holds question.jsonl, model_answer/MODEL.jsonl and model_judgment/JUDGE_single.jsonl.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from llm_triage.core.errors import InputError
from llm_triage.core.message import Message
from llm_triage.core.record import Turn
from llm_triage.core.values import as_text, parse_json, quoted
from llm_triage.formats.layouts import call_errors
from llm_triage.formats.layouts.conversation import input_fields
from llm_triage.formats.layouts.layout import Item, Layout, Surroundings, grader_log
from llm_triage.formats.lookup import dig, given, objects_at
from llm_triage.formats.names import names_output
from llm_triage.formats.rows import Columns, note

_ANSWERS, _JUDGMENTS, _QUESTIONS = "model_answer", "model_judgment", "question.jsonl"
_FAILED_CALL, _NO_SCORE = "$ERROR$", -1
# What the judge's prompt puts around the conversation that it grades.
_QUESTION = re.compile(r"\[Question\]\n(.*?)\n\n\[The Start of ", re.DOTALL)
_ANSWER = re.compile(r"\[The Start of Assistant's Answer\]\n(.*)\n\[The End of Assistant's Answer\]", re.DOTALL)
_CHAT = re.compile(r"<\|The Start of Assistant A's Conversation with User\|>(.*)\n\n<\|The End of ", re.DOTALL)
_SPEAKER = re.compile(r"\n\n### (?:User|Assistant A):\n")


def is_companion(path: Path) -> bool:
    if path.parent.name in (_JUDGMENTS, "reference_answer"):
        return (path.parent.parent / _ANSWERS).is_dir()
    return path.name == _QUESTIONS and path.with_name(_ANSWERS).is_dir()


def question_id(row: Columns) -> str | None:
    """None unless the row is one of the benchmark's questions."""
    return as_text(row.get("question_id")) if isinstance(row.get("turns"), list) else None


def _unpack_answer(row: Columns, around: Surroundings) -> Iterator[Item]:
    questions, judgments = around.once(_benchmark)
    number, model = as_text(row["question_id"]), as_text(row.get("model_id") or row.get("model"))
    if not questions:
        note(around.notes, Message("layouts.no_questions"))
    elif number not in questions:
        raise InputError(Message("layouts.question_missing", question_id=quoted(number)))
    question = questions.get(number, {})
    asked = _texts(question.get("turns"))
    for index, choice in enumerate(objects_at(row, "choices")):
        said = _texts(choice.get("turns"))
        for turn, answer in enumerate(said, 1):
            chat = [text for pair in zip(asked[:turn], said, strict=False) for text in pair]
            judgment = None if index else judgments.get((number, model, str(turn)))  # Only the first is judged.
            fields = _fields(number, model, turn, chat[:-1] if turn <= len(asked) else [], answer, judgment)
            reference = dig(question, "reference", turn - 1) or None
            yield Item(fields | given(task=question.get("category"), reference=reference))


def _unpack_judgment(row: Columns, around: Surroundings) -> Iterator[Item]:
    text = as_text(row["user_prompt"]) or ""
    if chat := _CHAT.search(text):
        texts = _SPEAKER.split(chat[1])[1:]
    else:
        texts = [found[1] for pattern in (_QUESTION, _ANSWER) if (found := pattern.search(text))]
    if not texts or len(texts) % 2:
        raise InputError(Message("layouts.no_judged_answer"))
    yield Item(_fields(as_text(row["question_id"]), row.get("model"), len(texts) // 2, texts[:-1], texts[-1], row))


def _fields(number: str | None, model: Any, turn: int, before: list[str], answer: str, judgment: Any) -> Columns:
    turns = [Turn("assistant" if index % 2 else "user", text) for index, text in enumerate(before)]
    score = dig(judgment, "score")
    graded = grader_log(given(score=None if score == _NO_SCORE else score), [dig(judgment, "judgment")])
    output = call_errors.failure() if answer == _FAILED_CALL else {"generation": answer}
    # A later turn follows each model's own answer, so only the question's number pairs the versions.
    ids = dict.fromkeys(("id", "prompt_id"), f"{number}-{turn}")
    return input_fields(turns) | ids | output | given(model_version=model, metadata={"turn": turn} | graded)


def _texts(turns: Any) -> list[str]:
    """Arena-Hard, which has the same files, writes each turn as an object."""
    listed = turns if isinstance(turns, list) else []
    return [as_text(turn.get("content") if isinstance(turn, dict) else turn) or "" for turn in listed]


def _benchmark(around: Surroundings) -> tuple[Any, dict[tuple[str | None, ...], Columns]]:
    """The questions by their id, and the judgments by question, model and turn."""
    if around.path is None:
        return around.requests or {}, {}
    folder = around.path.absolute().parent
    folder = folder.parent if folder.name == _ANSWERS else folder
    questions = around.requests.values() if around.requests else _json_lines_at(folder / _QUESTIONS)
    judgments = {
        tuple(as_text(row.get(key)) for key in ("question_id", "model", "turn")): row
        for path in sorted(folder.glob(f"{_JUDGMENTS}/*_single.jsonl"))
        for row in _json_lines_at(path)
    }
    return {number: row for row in questions if (number := question_id(row))}, judgments


def _json_lines_at(path: Path) -> list[Columns]:
    """The rows of another file of the same run; none if it is missing or damaged."""
    try:
        return objects_at([parse_json(line) for line in path.read_bytes().splitlines() if line.strip()])
    except (OSError, ValueError):
        return []


def _is_answer(row: Columns) -> bool:
    return "question_id" in row and isinstance(dig(row, "choices", 0, "turns"), list)


def _is_judgment(row: Columns) -> bool:
    return {"question_id", "user_prompt", "judge", "score"} <= row.keys() and not names_output(row)


ANSWERS = Layout("mt_bench_answers", ("choices",), _is_answer, _unpack_answer)
LAYOUTS = (ANSWERS, Layout("mt_bench_judgments", ("judgment",), _is_judgment, _unpack_judgment))
