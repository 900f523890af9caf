"""Which language a browser tab is shown in, and the switch that changes it."""

import json
from contextlib import suppress
from pathlib import Path

import streamlit as st

from llm_triage.core.errors import TriageError
from llm_triage.core.language import (
    ENGLISH,
    configured_language,
    current_language,
    first_known,
    languages,
    look_up_with,
)
from llm_triage.core.message import language_names
from llm_triage.dashboard import session, streamlit_internals, streamlit_text
from llm_triage.workflows.accounts import preferences

_COOKIE = "llm_triage_language"
_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")

look_up_with(lambda: streamlit_internals.session_value("language") or configured_language())
streamlit_internals.keep_language_in_downloads()


def decide() -> None:
    """The saved choice, else ?lang=, else the server's --lang, else the browser's. Call it before drawing anything."""
    state = st.session_state
    if asked := first_known(st.query_params.get("lang")):
        state["asked_language"] = asked
    if "saved_language" not in state:
        with suppress(TriageError):  # The page says what is wrong, and the next run asks again.
            state["saved_language"] = _saved()
    accepted = st.context.headers.get("accept-language")
    wanted = (state.get("saved_language"), state.get("asked_language"), configured_language(), st.context.locale)
    state["language"] = first_known(*wanted, accepted) or ENGLISH


def script() -> str:
    """reader_language.js with its settings, as HTML."""
    settings = {
        "language": current_language().replace("_", "-"),
        "inAddress": "asked_language" in st.session_state,
        "replacements": streamlit_text.replacements(current_language()),
        "cookie": st.session_state.get("language_cookie"),
    }
    written = json.dumps(settings).replace("<", r"\u003c")
    return f"<script>{{const settings = {written};\n{_SCRIPT}}}</script>"


def switch() -> None:
    names = language_names()
    st.menu_button(
        names[current_language()],
        list(names),
        format_func=names.__getitem__,
        key="language_switch",
        on_click=_choose,
        icon=":material/language:",
        type="tertiary",
    )


def _saved() -> str | None:
    """With no sign-in, two browsers share one reviewer's name, so the choice is the browser's."""
    if session.needs_sign_in():
        return preferences.language(session.own_project())
    saved = st.context.cookies.get(_COOKIE)
    return saved if saved in languages() else None


def _choose() -> None:
    chosen = st.session_state["saved_language"] = st.session_state["language_switch"]
    if session.needs_sign_in():
        with suppress(TriageError):  # It still holds for this tab.
            preferences.set_language(session.own_project(), chosen)
    else:
        st.session_state["language_cookie"] = f"{_COOKIE}={chosen}"
