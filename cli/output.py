"""Data to standard output; progress and messages to standard error."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import typer

from llm_triage.core.message import FrontEnd, Message, wording
from llm_triage.core.progress import Progress, silent


def print_json(value: Any) -> None:
    sys.stdout.write(json.dumps(value, indent=2, allow_nan=False) + "\n")


def print_json_lines(values: Iterable[Any]) -> None:
    for value in values:
        sys.stdout.write(json.dumps(value, allow_nan=False) + "\n")


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console(width=None if sys.stdout.isatty() else 240)
    if title:  # A table's own title would wrap at the table's width.
        console.print(Text(printable(title), "bold"))
    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(Text(printable(heading)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console.print(table)


def tell(*messages: str) -> None:
    for message in messages:
        print(printable(message), file=sys.stderr)


def warn(*messages: str) -> None:
    tell(*(Message("terminal.warning", text=message) for message in messages))


def confirm(question: Message, yes: bool) -> None:
    """Ends the command unless the person agrees, or did so with --yes."""
    if not yes:
        typer.confirm(printable(question), abort=True, err=True)


def say(text: object) -> str:
    """A message in a terminal's words; any other text as it is."""
    return wording(FrontEnd.COMMAND).say(text)


def show(*messages: str) -> None:
    """A line for each, on standard output."""
    for message in messages:
        print(printable(message))


def printable(text: object) -> str:
    """`say`, without control characters: those of a file must not drive the terminal."""
    return "".join(
        " " if (letter < " " and letter != "\n") or "\x7f" <= letter <= "\x9f" else letter for letter in say(text)
    )


@contextmanager
def progress_bar() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.description}", markup=False),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None)
        yield lambda share, message: bar.update(task, total=share and 1, completed=share, description=say(message))
