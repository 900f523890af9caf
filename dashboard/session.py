"""Which project a browser tab shows, and who is looking."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

import streamlit as st

from llm_triage.core.errors import SignedOutError, StorageError
from llm_triage.core.language import current_language
from llm_triage.core.message import words
from llm_triage.dashboard.launch import DEMO_VARIABLE
from llm_triage.dashboard.sign_in import SignIn
from llm_triage.workflows.accounts import preferences, signing_in
from llm_triage.workflows.project import Actor, Project, blinding, open_project

P = ParamSpec("P")
T = TypeVar("T")

_in_demo: set[str] = set()  # Kept by the server, so that a reload or a link stays in the demo.


def current_project() -> Project:
    own = own_project()
    # The role comes along: even the demo can call an endpoint with the server's keys.
    return _demo().acting_as(own.actor.name, own.actor.role) if in_demo() else own


def own_project() -> Project:
    """The project that the server was started on, whether or not this person is trying the demo."""
    if door := SignIn.in_use:
        return replace(door.project, actor=_signed_in(door))
    project = _demo() if demo_only() else _opened(os.environ.get("LLM_TRIAGE_DB"))
    if "reviewer" not in st.session_state:
        st.session_state["reviewer"] = preferences.local_name(project)
    return project.acting_as(st.session_state["reviewer"])


def needs_sign_in() -> bool:
    return SignIn.in_use is not None


def rename_reviewer(name: str) -> None:
    st.session_state["reviewer"] = preferences.set_local_name(own_project(), name)


def demo_only() -> bool:
    return bool(os.environ.get(DEMO_VARIABLE))


def in_demo() -> bool:
    return demo_only() or (bool(_in_demo) and _person() in _in_demo)


def switch_demo(on: bool) -> None:
    (_in_demo.add if on else _in_demo.discard)(_person())
    st.query_params.clear()


def cached(function: Callable[Concatenate[Project, P], T], project: Project, *args: P.args, **kwargs: P.kwargs) -> T:
    """The result is kept until a label changes and is shared between people, so change nothing in it."""
    seen = (project.database.name, project.revision(), blinding.audience(project), current_language())
    key = repr((function.__module__, function.__qualname__, seen, args, kwargs))
    return cast(T, _remembered(key, lambda: function(project, *args, **kwargs)))


def _signed_in(door: SignIn) -> Actor:
    with suppress(StorageError):  # The review card stays up through an outage. Every write checks again.
        st.session_state["actor"] = signing_in.actor_of(door.project, st.context.cookies.get(door.cookie))
    actor: Actor | None = st.session_state.get("actor")
    if actor is None:
        raise SignedOutError
    return actor


def _person() -> str:
    return own_project().actor.name if needs_sign_in() else ""


@st.cache_resource(max_entries=64, show_spinner=False)
def _remembered(key: str, _compute: Callable[[], Any]) -> Any:
    return _compute()


@st.cache_resource(show_spinner=False)
def _opened(location: str | None) -> Project:
    return open_project(location)


def _demo() -> Project:
    if "demo_loaded" not in st.session_state:
        with st.spinner(words("shell.loading_demo")):
            _loaded_demo()
        st.session_state["demo_loaded"] = True
    return _loaded_demo()


@st.cache_resource(show_spinner=False)
def _loaded_demo() -> Project:
    from llm_triage.workflows.importing.demo import demo_project

    return demo_project()
