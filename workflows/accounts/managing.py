"""The people who may sign in to the dashboard."""

from llm_triage.core.account import Account, Role, handle_of
from llm_triage.core.errors import InputError, NotAllowedError, NotFoundError
from llm_triage.core.message import Message
from llm_triage.db.accounts import accounts
from llm_triage.db.database import Connection
from llm_triage.workflows.accounts import signing_in
from llm_triage.workflows.project import Project

LONGEST_NAME = 40
HEADINGS = ("name", "role", "status", "last_signed_in")


def listing(project: Project) -> list[Account]:
    project.require(Role.ADMIN, "see_the_accounts")
    with project.database.read() as connection:
        return accounts.listing(connection)


def as_row(account: Account) -> tuple[str, ...]:
    """As text, under `HEADINGS`."""
    last = f"{account.signed_in_at:%Y-%m-%d %H:%M} UTC" if account.signed_in_at else Message("people.never")
    return (
        account.name,
        Message(f"role_title.{account.role}"),
        Message("people.is_revoked" if account.revoked else "people.is_active"),
        last,
    )


def add(project: Project, name: str, role: Role, password: str) -> None:
    """Reviews already made under the name become the account's."""
    project.require(Role.ADMIN, "add_an_account")
    name = " ".join(name.split())
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
        raise InputError(Message("account.bad_name", longest=LONGEST_NAME))
    hashed = signing_in.hash_password(password)
    with project.database.write() as connection:
        if taken := accounts.named(connection, name):
            raise InputError(Message("account.exists_revoked" if taken.revoked else "account.exists", name=taken.name))
        accounts.add(connection, name, role, hashed)


def set_role(project: Project, name: str, role: Role) -> None:
    project.require(Role.ADMIN, "change_a_role")
    _not_oneself(project, name, Message("account.own_role"))
    with project.database.write() as connection:
        accounts.set_role(connection, _known(connection, name), role)


def set_password(project: Project, name: str, password: str) -> None:
    """Signs the person out everywhere, and restores an account that was revoked or throttled."""
    project.require(Role.ADMIN, "set_someones_password")
    _store_password(project, name, signing_in.hash_password(password))


def change_own_password(project: Project, current: str, new: str) -> None:
    """Signs the person out everywhere else."""
    project.require(Role.VIEWER, "change_a_password")
    hashed = signing_in.hash_password(new)
    signing_in.verify(project, project.actor.name, current, address="dashboard")
    _store_password(project, project.actor.name, hashed)


def revoke(project: Project, name: str) -> None:
    """Signs the person out everywhere. Their reviews stay."""
    project.require(Role.ADMIN, "revoke_an_account")
    _not_oneself(project, name, Message("account.own_revocation"))
    with project.database.write() as connection:
        accounts.set_password_hash(connection, _known(connection, name), None)


def _store_password(project: Project, name: str, hashed: str) -> None:
    with project.database.write() as connection:
        project.require(Role.VIEWER, "change_a_password")  # Hashing is slow, and must not outlast a revocation.
        accounts.set_password_hash(connection, _known(connection, name), hashed, sparing=project.actor.sign_in)
        signing_in.lift_throttle(connection, name)


def _known(connection: Connection, name: str) -> str:
    if name.isprintable() and (account := accounts.named(connection, name)):
        return account.name
    raise NotFoundError(Message("account.unknown", name=name, fix=Message("account.list_them")))


def _not_oneself(project: Project, name: str, refusal: Message) -> None:
    """So the dashboard always keeps an admin."""
    if project.actor.sign_in and handle_of(name) == handle_of(project.actor.name):
        raise NotAllowedError(refusal)
