"""Comparing text with what someone typed, whatever its case and whether its forms are full-width or half-width."""

from functools import cache
from unicodedata import is_normalized, normalize

from sqlalchemy import ColumnElement, Connection, LargeBinary, case, cast, func, literal_column

from llm_triage.db.tables.base import UserText


def search_form(text: str) -> str:
    """What two texts have in common if a search treats them alike. SQLite has it as a function too.

    >>> search_form("ＧＰＴ－４ ﾓﾃﾞﾙ")
    'gpt-4 モデル'
    """
    return normalize("NFKC", text).casefold()


def mentions(connection: Connection, column: ColumnElement[str], text: str) -> ColumnElement[bool]:
    folded = _folded(connection, column, text)
    contains = folded.contains if connection.dialect.name == "sqlite" else folded.icontains
    return contains(search_form(text), autoescape=True)


def equals(connection: Connection, column: ColumnElement[str], text: str) -> ColumnElement[bool]:
    return func.lower(func.trim(_folded(connection, column, text)), type_=UserText) == search_form(text)


def size_in_bytes(connection: Connection, column: ColumnElement[str]) -> ColumnElement[int]:
    """Much quicker than counting characters. SQLite has `octet_length` only from version 3.43."""
    return func.length(cast(column, LargeBinary)) if connection.dialect.name == "sqlite" else func.octet_length(column)


def _folded(connection: Connection, column: ColumnElement[str], text: str) -> ColumnElement[str]:
    """The column in its search form, but for the case of ASCII letters. Text that is all ASCII skips the work."""
    on_sqlite = connection.dialect.name == "sqlite"
    folded = func.search_form(column) if on_sqlite else _folded_by_postgres(column, search_form(text))
    return case((func.length(column) == size_in_bytes(connection, column), column), else_=folded).cast(UserText)


def _folded_by_postgres(column: ColumnElement[str], wanted: str) -> ColumnElement[str]:
    """In the C locale it folds only ASCII, so it is told how to fold the other letters that are wanted."""
    is_normal = column.bool_op("IS NFKC")(literal_column("NORMALIZED"))  # Much quicker than normalising.
    column = case((is_normal, column), else_=func.normalize(column, literal_column("NFKC")))
    folds = {letter: fold for letter, fold in _case_folds().items() if fold in wanted}
    for letter in [letter for letter, fold in folds.items() if len(fold) > 1]:  # Such as ß, which folds to ss.
        column = func.replace(column, letter, folds.pop(letter))
    return func.translate(column, "".join(folds), "".join(folds.values())) if folds else column


@cache
def _case_folds() -> dict[str, str]:
    """Each letter beyond ASCII that normalising keeps and folding changes. All are in Unicode's first two planes."""
    cased = (letter for letter in map(chr, range(0x80, 0x20000)) if letter.casefold() != letter)
    return {letter: letter.casefold() for letter in cased if is_normalized("NFKC", letter)}
