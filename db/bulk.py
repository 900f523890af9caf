"""Statements over many rows."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, TableClause

from llm_triage.db.database import Connection

T = TypeVar("T")


def chunks(items: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    """The default size is well under either database's limit on parameters."""
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk


def consecutive(rows: Sequence[int]) -> bool:
    return bool(rows) and list(rows) == list(range(rows[0], rows[0] + len(rows)))


def among(column: ColumnElement[int], rows: Sequence[int]) -> ColumnElement[bool]:
    """A range where that will do, which is quicker than naming each row."""
    return column.between(rows[0], rows[-1]) if consecutive(rows) else column.in_(rows)


def tuple_maker(connection: Connection, table: TableClause) -> Callable[[Mapping[str, Any]], tuple[Any, ...]]:
    """Gives a function that turns values by column name into a row for `insert_tuples`."""
    dialect = connection.dialect
    steps = [(each.name, each.type.dialect_impl(dialect).bind_processor(dialect)) for each in table.columns]
    return lambda values: tuple([convert(values[name]) if convert else values[name] for name, convert in steps])


def insert_tuples(connection: Connection, table: TableClause, rows: Sequence[tuple[Any, ...]]) -> None:
    """Twice as fast as dicts. Values follow the table's columns and skip their types, so `escape` user text first."""
    if rows:
        marks = ", ".join(["?" if connection.dialect.name == "sqlite" else "%s"] * len(table.columns))
        names = ", ".join(f'"{column.name}"' for column in table.columns)
        connection.exec_driver_sql(f"INSERT INTO {table.name} ({names}) VALUES ({marks})", list(rows))
