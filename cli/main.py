"""The `llm-triage` command."""

import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import NoReturn

import typer

from llm_triage.cli.output import printable
from llm_triage.cli.translated_group import TranslatedGroup
from llm_triage.core.errors import TriageError
from llm_triage.core.language import LANGUAGE_VARIABLE, look_up_with
from llm_triage.core.library_errors import recognised
from llm_triage.core.message import Message

# Modules of cli/commands, in the order of the help. Each imports its workflow only when it runs, to keep --help quick.
COMMANDS = (
    "serve",
    "classify",
    "importing",
    "export",
    "stats",
    "sample",
    "agreement",
    "compare",
    "attribute",
    "report",
    "queue",
    "mode",
    "mode_search",
    "user",
    "labeller",
    "judge",
    "pairwise",
    "probe",
    "datasets",
    "backup",
)

app = typer.Typer(
    cls=TranslatedGroup,
    help="Error analysis of language model outputs: pre-label, review, compare, export.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for _name in COMMANDS:
    app.add_typer(import_module(f"llm_triage.cli.commands.{_name}").app)


def main() -> None:
    gc.set_threshold(50_000)  # Records come in batches of small objects, which the default would walk again and again.
    if isinstance(sys.stdout, io.TextIOWrapper):  # A pipe on Windows would otherwise have no "−" and no Japanese.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="llm-triage", use_language=_for_the_whole_process)
    except TriageError as error:
        _fail(error)
    except UnicodeEncodeError as error:
        if not any(error.object[error.start] in argument for argument in sys.argv):
            raise
        _fail(Message("terminal.argument_not_utf8", argument=repr(error.object)))
    except OSError as error:
        # Whatever is still buffered cannot be written either.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        cause, path = recognised(error.strerror or str(error)), error.filename
        _fail(Message("terminal.file_error" if path else "terminal.system_error", cause=cause, path=path))


@contextmanager
def _for_the_whole_process(language: str | None) -> Iterator[None]:
    """It holds in every thread and for the last error, and is the default of a dashboard that this process serves."""
    if language:
        os.environ[LANGUAGE_VARIABLE] = language
        look_up_with(lambda: language)
    yield


def _fail(cause: TriageError | Message) -> NoReturn:
    sys.exit(printable(Message("terminal.error", cause=cause)))
