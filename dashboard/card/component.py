"""Mounts the card, and passes its requests to the workflow."""

import streamlit as st

from llm_triage.core.errors import StorageError
from llm_triage.dashboard.card.link import for_browser, request_from, setup_for
from llm_triage.dashboard.card.sources import SCRIPT, STYLE
from llm_triage.dashboard.card.vocabulary import vocabulary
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
        setup = setup_for(project, project_id, [stream.versions, stream.chosen]) | {"pairs": True}
    else:
        setup = setup_for(project, project_id, stream)
        setup |= {"queue_id": stream.queue and stream.queue.id, "failures_first": stream.failures_first}
    request = request_from(_KEY, setup, cards.CardRequest)
    reply = request and cards.answer(project, stream, request)
    try:
        st.session_state[_TEAM_TERMS] = (
            managing.listing(project),
            card_marks.former_names(project),
            guidelines.texts(project),
        )
    except StorageError:
        # The card must stay up through an outage, and the reply tells of it.
        st.session_state.setdefault(_TEAM_TERMS, ([], {}, {}))
    setup |= vocabulary(*st.session_state[_TEAM_TERMS])
    _mount(key=_KEY, data=for_browser({"setup": setup, "reply": reply}), on_sync_change=lambda: None)
