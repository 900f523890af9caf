"""The review screen: the card, over a queue, the filter's unreviewed records, or two versions' pairs of outputs."""

import streamlit as st

from llm_triage.core.filters import Filter
from llm_triage.core.message import words
from llm_triage.core.review import Status
from llm_triage.dashboard import session
from llm_triage.dashboard.card.component import review_card
from llm_triage.dashboard.widgets import navigation
from llm_triage.dashboard.widgets.filters import filter_bar, from_address, parameters
from llm_triage.dashboard.widgets.queues import describe
from llm_triage.dashboard.widgets.text import explained, line, say
from llm_triage.workflows.analysis import pairwise
from llm_triage.workflows.project import Project, Role
from llm_triage.workflows.review import queues
from llm_triage.workflows.review.dealing import Stream
from llm_triage.workflows.review.pairs import PairStream

_FILTERS = ("dataset", "model_version", "category", "status")
# The card takes the rest of the window, and a link lines up with the fields beside it.
_STYLE = """<style>
[data-testid="stMain"] [data-testid="stMainBlockContainer"] { padding-bottom: 0; }
[data-testid="stMain"] [data-testid="stPageLink"] { padding-bottom: 9px; }
</style>"""


def render() -> None:
    project = session.current_project()
    st.html(_STYLE)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        a, b = st.query_params.get("a"), st.query_params.get("b")
        st.title(words("section.pairwise" if a and b else "card.page.title"), anchor=False, width="content")
        project.require(Role.REVIEWER, "review")
        stream = _pairs(project, a, b) if a and b else _choose(project)
    _card(project.revision()[0], stream)


def _pairs(project: Project, a: str, b: str) -> PairStream:
    chosen = filter_bar(())
    back = {"a": a, "b": b, "tab": "pairwise", **parameters(chosen)}
    navigation.link(words("card.pair.see_win_rate"), "compare", back)
    return session.cached(pairwise.stream, project, a, b, chosen)


def _choose(project: Project) -> Stream:
    name = st.query_params.get("queue")
    names = {queue.name: say(queue.title) for queue in queues.listing(project)}
    if names or name:
        no_queue = words("card.field.none")
        st.session_state["queue"] = name if name in names else ""
        st.selectbox(
            words("card.page.queue"),
            ["", *names],
            format_func=lambda each: names.get(each, no_queue),
            key="queue",
            on_change=_open_queue,
            width=240,
        )
    if not name:
        return Stream(filter_bar(_FILTERS))
    queue = queues.named(project, name)
    deferred = st.session_state["deferred"] = Status.DEFERRED in from_address().status
    st.toggle(words("card.page.only_deferred"), key="deferred", on_change=_open_queue)
    line(describe(queue), quiet=True)
    return Stream(Filter(status=(Status.DEFERRED,) if deferred else ()), queue)


def _open_queue() -> None:
    name = st.session_state["queue"]
    deferred = name == st.query_params.get("queue") and st.session_state.get("deferred")
    st.query_params.from_dict(
        {"queue": name, **({"status": Status.DEFERRED.value} if deferred else {})} if name else {}
    )


@st.fragment
def _card(project_id: str, stream: Stream | PairStream) -> None:
    with explained():
        review_card(session.current_project(), project_id, stream)
