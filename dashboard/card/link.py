"""The server's side of link.js, which the card and the finder share."""

from typing import Any, TypeVar

import msgspec
import streamlit as st

from llm_triage.core.language import current_language
from llm_triage.core.record import digest
from llm_triage.dashboard.card.texts import catalogue
from llm_triage.dashboard.widgets.text import say
from llm_triage.workflows.project import Project
from llm_triage.workflows.review.outbox import OutboxRequest

_Request = TypeVar("_Request", bound=OutboxRequest)


def setup_for(project: Project, project_id: str, shown: object) -> dict[str, Any]:
    """Whose outbox to use, and the words. `shown` tells which records these are: the component restarts with others."""
    return {
        "project": project_id,
        "reviewer": project.actor.name,
        "stream": digest([project_id, project.actor.name, shown]),
        "catalogue": catalogue(current_language()),
    }


def request_from(key: str, setup: dict[str, Any], kind: type[_Request]) -> _Request | None:
    """None also for a request from before the name or the filter changed. Its entries are sent again."""
    sent = st.session_state.get(key, {}).get("sync")
    return msgspec.convert(sent, kind) if sent and sent.get("stream") == setup["stream"] else None


def for_browser(value: object) -> Any:
    """The value as plain JSON types, with each message in a page's words."""
    return msgspec.to_builtins(value, enc_hook=say)
