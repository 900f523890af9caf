"""Messages for a Python caller, which name an argument where a command would name a flag."""

from collections.abc import Iterator
from contextlib import contextmanager

from llm_triage.core.errors import TriageError
from llm_triage.core.message import FrontEnd, wording


def said(text: object) -> str:
    return wording(FrontEnd.PYTHON).say(text)


@contextmanager
def naming_arguments() -> Iterator[None]:
    try:
        yield
    except TriageError as error:
        error.args = (said(error),)
        raise
