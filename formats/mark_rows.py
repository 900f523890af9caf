"""A file of marks: one row for each reviewer's answer to whether a record has a mode."""

from llm_triage.core.errors import InputError
from llm_triage.core.message import Message
from llm_triage.formats.review_rows import AnswerFile, flag, read_answers
from llm_triage.formats.rows import FileOrStream


def read_marks(source: FileOrStream, name: str, reviewer: str | None, encoding: str | None) -> AnswerFile[bool]:
    file = read_answers(source, name, reviewer, encoding, lambda cells: flag(cells, "present"))
    if not file.rows:
        raise InputError(Message("mark_file.no_marks", name=name))
    return file
