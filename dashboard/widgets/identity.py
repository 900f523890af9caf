"""The corner of the navigation bar: whose reviews these are, and whether this is the demo."""

import json

import streamlit as st

from llm_triage.core.message import Message, words
from llm_triage.dashboard import reader_language, session
from llm_triage.dashboard.sign_in import SignIn
from llm_triage.dashboard.widgets.text import explained, html, line, literal, notice
from llm_triage.workflows.accounts import managing
from llm_triage.workflows.accounts.signing_in import SHORTEST_PASSWORD
from llm_triage.workflows.project import Actor, jobs

# The server has already closed the socket of a tab whose sign-in ended. This takes the records off its screen.
_WATCH = """<script>
window.signInWatch ??= setInterval(async () => {
  const response = await fetch(%s).catch(() => null);
  if (response?.status === 401) location.reload();
}, 3000);
</script>"""


def corner() -> None:
    project = session.current_project()
    with st.container(key="corner", horizontal=True, vertical_alignment="center", width="content"):
        for job in jobs.running(project)[:1]:
            st.badge(literal(job.title), icon=":material/hourglass_top:", color="gray")
        if session.demo_only():
            st.badge(words("shell.demo"), color="orange")
        elif session.in_demo():
            st.button(words("shell.leave_demo"), key="leave_demo", on_click=session.switch_demo, args=(False,))
        reader_language.switch()
        with st.popover(literal(project.actor.name), icon=":material/person:", type="tertiary"):
            if door := SignIn.in_use:
                _account(project.actor, door.base)
            else:
                name = project.actor.name
                st.text_input(
                    words("shell.review_as"),
                    name,
                    max_chars=managing.LONGEST_NAME,
                    key="reviewer_name",
                    on_change=_rename,
                )
        if door:
            st.html(_WATCH % json.dumps(f"{door.base}/signed-in"), width="content", unsafe_allow_javascript=True)


def new_password(label: str) -> str:
    hint = words("shell.password_length", shortest=SHORTEST_PASSWORD)
    return st.text_input(label, type="password", autocomplete="new-password", placeholder=hint)


def _account(actor: Actor, base: str) -> None:
    line(Message(f"shell.signed_in.{actor.role}", name=actor.name))
    expander = st.expander(words("shell.change_password"))
    with expander, st.form("own_password", clear_on_submit=True, border=False), explained():
        current = st.text_input(words("shell.current_password"), type="password", autocomplete="current-password")
        new = new_password(words("shell.new_password"))
        if st.form_submit_button(words("shell.save_password")):
            managing.change_own_password(session.own_project(), current, new)
            notice(Message("shell.password_changed"), "success")
    # Only a request of the browser's own can clear the cookie.
    button = f'<button class="triage-button">{html(words("shell.sign_out"))}</button>'
    st.html(f'<form method="post" action="{html(base)}/sign-out">{button}</form>')


def _rename() -> None:
    with explained():
        session.rename_reviewer(st.session_state["reviewer_name"])
