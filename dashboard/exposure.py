"""Who can reach the server, which decides whether they must sign in."""

import re
from collections.abc import Sequence
from ipaddress import ip_address
from typing import NamedTuple

from llm_triage.core.errors import InputError
from llm_triage.core.message import Message
from llm_triage.workflows.accounts import managing
from llm_triage.workflows.project import Project

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")


class Exposure(NamedTuple):
    address: str  # Empty for every interface.
    names: Sequence[str]  # The Host headers that it was told to answer to. Empty for any.

    @property
    def needs_sign_in(self) -> bool:
        return not (is_loopback(self.address) and self._local_names_only)

    @property
    def allowed_hosts(self) -> list[str]:
        if is_loopback(self.address):
            return [*self.names, self.address] if self.names else ["*"]
        # Nobody said what the machine is called. A page under a false name gets no cookie, so any name is safe.
        return ["*"] if self._local_names_only or not self.names else list(self.names)

    @property
    def _local_names_only(self) -> bool:
        return bool(self.names) and all(map(is_loopback, self.names))


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def bracketed(host: str) -> str:
    """As a URL spells it."""
    return f"[{host}]" if ":" in host else host


def public_name(name: str) -> str:
    if is_loopback(name.strip("[]")):
        raise InputError(Message("serve.local_public_host", name=name))
    if not re.fullmatch(r"[\w-]+(\.[\w-]+)*", name, re.ASCII):
        raise InputError(Message("serve.bad_public_host", name=name))
    return name.lower()


def require_accounts(project: Project) -> None:
    if all(account.revoked for account in managing.listing(project)):
        raise InputError(Message("serve.no_accounts", database=project.database.name))
