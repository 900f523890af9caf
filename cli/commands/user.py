"""Accounts for a dashboard that asks people to sign in."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from llm_triage.cli import options, output
from llm_triage.core.account import Role
from llm_triage.core.message import Message, headings

if TYPE_CHECKING:
    from llm_triage.workflows.project import Project

app = typer.Typer()
_user = typer.Typer(no_args_is_help=True)
app.add_typer(_user, name="user", help="Manage the accounts that sign in to the dashboard.")


@_user.command()
def add(
    name: str,
    role: Annotated[Role, typer.Option(help="What the person may do.")] = Role.REVIEWER,
    db: options.Db = None,
) -> None:
    """Add an account. The password is asked for, or read from standard input."""
    from contextlib import closing

    from llm_triage.workflows.accounts import managing
    from llm_triage.workflows.project import open_project

    password = _new_password()
    project = open_project(db)  # A team may make its accounts before it imports anything.
    with closing(project.database):
        managing.add(project, name, role, password)
    output.tell(Message("people.added", name=name, role=Message(f"role.{role}"), database=project.database.name))


@_user.command("list")
@options.uses_project
def list_accounts(project: "Project") -> None:
    """List the accounts."""
    from llm_triage.workflows.accounts import managing

    output.print_table(headings(*managing.HEADINGS), map(managing.as_row, managing.listing(project)))


@_user.command("role")
@options.uses_project
def set_role(project: "Project", name: str, role: Role) -> None:
    """Change someone's role. It applies immediately."""
    from llm_triage.workflows.accounts import managing

    managing.set_role(project, name, role)
    output.tell(Message("people.role_changed", name=name, role=Message(f"role.{role}")))


@_user.command("password")
@options.uses_project
def set_password(project: "Project", name: str) -> None:
    """Set a new password. It also restores a revoked account."""
    from llm_triage.workflows.accounts import managing

    managing.set_password(project, name, _new_password())
    output.tell(Message("people.password_set", name=name))


@_user.command()
@options.uses_project
def revoke(project: "Project", name: str) -> None:
    """Sign someone out everywhere, and block their account. Their reviews stay."""
    from llm_triage.workflows.accounts import managing

    managing.revoke(project, name)
    output.tell(Message("people.revoked", name=name))


def _new_password() -> str:
    """Never an argument, which other users of the machine and the shell's history would see."""
    if not sys.stdin.isatty():
        return sys.stdin.readline().removeprefix("\ufeff").rstrip("\r\n")
    asked = Message("people.password"), Message("people.repeat_password")
    while True:
        first, again = (str(typer.prompt(output.say(each), hide_input=True, err=True)) for each in asked)
        if first == again:
            return first
        output.tell(Message("people.passwords_differ"))
