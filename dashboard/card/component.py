"""Mounts the card, and passes its requests to the workflow."""

from typing import Any

import msgspec
import streamlit as st

from llm_triage.core.errors import StorageError
from llm_triage.core.record import digest
from llm_triage.dashboard.card.sources import SCRIPT, STYLE
from llm_triage.dashboard.card.vocabulary import vocabulary
from llm_triage.dashboard.widgets.text import say
from llm_triage.workflows.modes import managing
from llm_triage.workflows.project import Project
from llm_triage.workflows.review import card_marks, cards, guidelines
from llm_triage.workflows.review.dealing import Stream
from llm_triage.workflows.review.pairs import PairStream

_KEY = "review-card"
_TEAM_TERMS = "review-card-terms"
_mount = st.components.v2.component("review_card", js=SCRIPT, css=STYLE, isolate_styles=False)


def review_card(project: Project, project_id: str, stream: Stream | PairStream) -> None:
    """Call it inside a fragment: each of the card's requests reruns it."""
    if isinstance(stream, PairStream):
        identity = digest([project_id, project.actor.name, stream.versions, stream.chosen])
        about: dict[str, Any] = {"pairs": True}
    else:
        identity = digest([project_id, project.actor.name, stream])
        about = {"queue_id": stream.queue and stream.queue.id, "failures_first": stream.failures_first}
    sent = st.session_state.get(_KEY, {}).get("sync")
    reply = None
    # A request from before the name or the filter changed is not this stream's. Its entries are sent again.
    if sent and sent.get("stream") == identity:
        reply = cards.answer(project, stream, msgspec.convert(sent, cards.CardRequest))
    try:
        st.session_state[_TEAM_TERMS] = (
            managing.listing(project),
            card_marks.former_names(project),
            guidelines.texts(project),
        )
    except StorageError:
        # The card must stay up through an outage, and the reply tells of it.
        st.session_state.setdefault(_TEAM_TERMS, ([], {}, {}))
    setup = {
        "project": project_id,
        "reviewer": project.actor.name,
        "stream": identity,
        **about,
        **vocabulary(*st.session_state[_TEAM_TERMS]),
    }
    _mount(key=_KEY, data=for_browser({"setup": setup, "reply": reply}), on_sync_change=lambda: None)


def for_browser(value: object) -> Any:
    """The value as plain JSON types, with each message in a page's words."""
    return msgspec.to_builtins(value, enc_hook=say)
