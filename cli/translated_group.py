"""`--lang`, and Typer's help and usage errors in that language.

Typer's own words are English and it has no way to change them, so other languages are laid out here. A help text is
found in a catalogue by its English, with the context "help".
"""

import inspect
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from itertools import islice
from typing import Any

import typer
from typer._click import Command, Context, exceptions
from typer._click.utils import _expand_args
from typer.core import TyperGroup

from llm_triage.cli.output import say, tell
from llm_triage.core.errors import InputError
from llm_triage.core.language import ENGLISH, LANGUAGE_VARIABLE, current_language, first_known, languages, reading_in
from llm_triage.core.message import Message, sentences
from llm_triage.core.translations import translations

_WIDTH = 100
_NAMES_WIDTH = 32


class TranslatedGroup(TyperGroup):
    """The top command. It takes `--lang` for all the commands beneath it."""

    def main(self, args: Sequence[str] | None = None, *more: Any, **settings: Any) -> Any:
        """`use_language` is given the language that was asked for, or None, and encloses the command."""
        use_language: Callable[[str | None], AbstractContextManager[None]] = settings.pop("use_language", reading_in)
        # With no arguments given, Typer would expand wildcards on Windows, whose shells leave that to the program.
        given = list(args) if args is not None else _expand_args(sys.argv[1:]) if os.name == "nt" else sys.argv[1:]
        asked, others = _split_language(self, given)
        for command in commands_of(self):
            command.get_help = partial(_help, command)  # type: ignore[method-assign]
        with use_language(_known(asked)):
            return super().main(others, *more, **settings)

    def parse_args(self, ctx: Context, args: list[str]) -> list[str]:
        with _usage_errors():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: Context) -> Any:
        with _usage_errors():
            return super().invoke(ctx)


def commands_of(command: Command) -> Iterator[Command]:
    """The command and all those beneath it."""
    yield command
    for member in _members(command).values():
        yield from commands_of(member)


def help_id(text: str) -> str:
    """A help text as the catalogues have it, where a paragraph is one line."""
    return "\n\n".join(" ".join(paragraph.split()) for paragraph in inspect.cleandoc(text).split("\n\n"))


def _members(command: Command) -> dict[str, Command]:
    return dict(command.commands) if isinstance(command, TyperGroup) else {}


def _split_language(command: Command, arguments: list[str]) -> tuple[str | None, list[str]]:
    """It is read before the other arguments, so that an error in them is in that language too."""
    asked, others, remaining = os.environ.get(LANGUAGE_VARIABLE) or None, [], iter(arguments)
    for argument in remaining:
        flag, equals, value = argument.partition("=")
        if flag == "--lang":
            asked = value if equals else next(remaining, "")
        elif argument == "--":
            others += [argument, *remaining]
        elif argument.startswith("-") and _takes_a_value(command, argument):
            others += [argument, *islice(remaining, 1)]
        else:
            others.append(argument)
            command = _members(command).get(argument, command)
    return asked, others


def _takes_a_value(command: Command, flag: str) -> bool:
    return any(flag in each.opts and not getattr(each, "is_flag", True) for each in command.params)


def _known(asked: str | None) -> str | None:
    language = first_known(asked)
    if asked is not None and language is None:
        raise InputError(Message("usage.unknown_language", language=repr(asked), known=languages()))
    return language


def _help(command: Command, ctx: Context) -> str:
    command.epilog = say(Message("usage.language", known=languages()))
    for option in command.params:
        if option.multiple and not option.metavar:
            option.metavar = f"<{_value_type(option, ctx)}>"
    return type(command).get_help(command, ctx) if current_language() == ENGLISH else _translated_help(command, ctx)


def _translated_help(command: Command, ctx: Context) -> str:
    from rich.console import Console
    from rich.padding import Padding
    from rich.table import Table
    from rich.text import Text

    sections: dict[str, list[tuple[str, str]]] = {"argument": [], "option": []}
    for each in command.get_params(ctx):
        if record := each.get_help_record(ctx):
            sections[each.param_type_name].append((record[0], _parameter_help(each)))
    sections["command"] = [
        (name, _translated(each.help).partition("\n")[0]) for name, each in _members(command).items() if not each.hidden
    ]
    console = Console(width=min(Console().width, _WIDTH), color_system=None, markup=False, emoji=False)
    with console.capture() as captured:
        console.print(say(_usage(ctx)), "", Padding(Text(_translated(command.help)), (0, 2)), sep="\n")
        for kind, rows in sections.items():
            table = Table.grid(padding=(0, 2))
            table.add_column(max_width=_NAMES_WIDTH, overflow="fold")
            table.add_column(overflow="fold")
            for row in rows:
                table.add_row(*map(Text, row))
            if rows:
                console.print("", say(Message(f"usage.heading.{kind}")), Padding(table, (0, 2)), sep="\n")
        console.print("", command.epilog, sep="\n")
    return "\n".join(line.rstrip() for line in captured.get().splitlines())


def _translated(text: str | None) -> str:
    return translations(current_language()).pgettext("help", help_id(text)) if text else ""


def _parameter_help(parameter: Any) -> str:
    default = parameter.default
    has_default = parameter.show_default and default not in (None, "", False) and not callable(default)
    return say(
        sentences(
            _translated(parameter.help),
            Message("usage.variable", name=parameter.envvar) if parameter.envvar else None,
            Message("usage.default", value=parameter.opts[0] if default is True else default) if has_default else None,
            _limits(parameter),
            Message("usage.required") if parameter.required else None,
        )
    )


def _limits(parameter: Any) -> Message | None:
    low, high = parameter.min, parameter.max
    if low is None:
        return None if high is None else Message("usage.at_most", high=high)
    return Message("usage.at_least", low=low) if high is None else Message("usage.between", low=low, high=high)


def _value_type(parameter: Any, ctx: Context) -> str:
    """Such as `int` or `train|test`. Typer gives a repeatable option's type as a list, but each use takes one value."""
    return re.sub(r"^<(?:list\[(.*)\]|(.*))>$", r"\1\2", parameter.display_type(ctx))


def _usage(ctx: Context) -> Message:
    return Message("usage.line", command=ctx.command_path, arguments=" ".join(ctx.command.collect_usage_pieces(ctx)))


@contextmanager
def _usage_errors() -> Iterator[None]:
    try:
        yield
    except (exceptions.UsageError, typer.Abort) as error:
        if current_language() == ENGLISH or isinstance(error, exceptions.NoArgsIsHelpError):
            raise
        if isinstance(error, typer.Abort):
            tell(Message("usage.aborted"))
            raise typer.Exit(1) from error
        if error.ctx:
            tell(_usage(error.ctx), Message("usage.try_help", command=error.ctx.command_path), "")
        tell(Message("terminal.error", cause=_cause(error)))
        raise typer.Exit(error.exit_code) from error


def _cause(error: exceptions.UsageError) -> str:
    if isinstance(error, exceptions.NoSuchOption):
        similar = Message("usage.similar", names=sorted(error.possibilities)) if error.possibilities else None
        return sentences(Message("usage.no_such_option", flag=error.option_name), similar)
    if isinstance(error, exceptions.BadOptionUsage):
        return Message("usage.option_misused", flag=error.option_name)
    if isinstance(error, exceptions.BadParameter) and error.param and error.ctx:
        missing, name = isinstance(error, exceptions.MissingParameter), error.param.get_error_hint()
        fault = Message("usage.missing" if missing else "usage.bad_value", name=name)
        return sentences(fault, _expected(error.param, error.ctx), _limits(error.param))
    if type(error) is exceptions.UsageError and error.ctx:
        members = list(_members(error.ctx.command))
        return Message("usage.needs_command", names=members) if members else Message("usage.extra_arguments")
    return error.format_message()


def _expected(parameter: Any, ctx: Context) -> Message | None:
    kind = _value_type(parameter, ctx)
    if "|" in kind:
        return Message("usage.one_of", values=kind.split("|"))
    if kind.startswith(("int", "float")):
        return Message("usage.whole_number" if kind.startswith("int") else "usage.number")
    return Message("usage.written_as", form=parameter.metavar or kind) if kind.startswith("%") else None
