"""A table of text, which a command, a page, a notebook and the report can each show."""

from collections.abc import Sequence
from typing import NamedTuple


class Table(NamedTuple):
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
