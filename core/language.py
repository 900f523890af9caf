"""The language of whoever is reading. It is looked up when a message is put into words, never before."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

ENGLISH = "en"
CATALOGUES = Path(__file__).parent / "locales"
LANGUAGE_VARIABLE = "LLM_TRIAGE_LANG"

_language: ContextVar[str | None] = ContextVar("language", default=None)
_of_thread: Callable[[], str | None] | None = None


def current_language() -> str:
    return _language.get() or (_of_thread and _of_thread()) or ENGLISH


@contextmanager
def reading_in(language: str | None) -> Iterator[None]:
    token = _language.set(language)
    try:
        yield
    finally:
        _language.reset(token)


def look_up_with(of_thread: Callable[[], str | None]) -> None:
    """Says how to find the reader's language where no `reading_in` encloses the code, as in a new thread."""
    global _of_thread
    _of_thread = of_thread


def in_current_language(function: Callable[P, T]) -> Callable[P, T]:
    """The function, keeping this reader's language when another thread calls it."""
    language = current_language()

    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        with reading_in(language):
            return function(*args, **kwargs)

    return call


@cache
def languages() -> tuple[str, ...]:
    """The codes of the catalogues."""
    return tuple(sorted(path.stem for path in CATALOGUES.glob("*.po")))


def first_known(*tags: str | None) -> str | None:
    """The language of the first tag that has a catalogue. A tag may also be a list, as in Accept-Language.

    >>> first_known(None, "tlh,ja-JP;q=0.9", "en")
    'ja'
    """
    known = {code.lower(): code for code in languages()}
    spelt = (tag.strip().lower().replace("-", "_") for each in tags for tag in re.split("[,;]", each or ""))
    return next((known[code] for tag in spelt for code in (tag, tag.partition("_")[0]) if code in known), None)


def configured_language() -> str | None:
    """The language that the program was told to use. The system's locale has no say."""
    return first_known(os.environ.get(LANGUAGE_VARIABLE))
