"""The accounts that may sign in, for an admin."""

import streamlit as st

from llm_triage.core.account import Account, Role
from llm_triage.core.message import Message, headings, words
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets.identity import new_password
from llm_triage.dashboard.widgets.text import explained, line, notice, table
from llm_triage.workflows.accounts import managing
from llm_triage.workflows.project import Project


def render() -> None:
    project = session.own_project()
    st.title(words("page_title.people"), anchor=False)
    listed = managing.listing(project)
    if session.demo_only():
        notice(words("people.in_demo", command="llm-triage serve"))
        return
    if not session.needs_sign_in():
        notice(words("people.no_sign_in"))
    line(words("people.roles"), quiet=True)
    if listed:
        table(headings(*managing.HEADINGS), map(managing.as_row, listed))
    if done := st.session_state.pop("people_done", None):
        notice(done, "success")
    left, right = st.columns(2, gap="large")
    with left:
        _add(project, first=not listed)
    with right:
        if listed:
            _change(project, listed)


def _add(project: Project, first: bool) -> None:
    st.header(words("people.add_someone"), anchor=False)
    with st.form(_fresh("add")), explained():
        with st.container(horizontal=True):
            name = st.text_input(
                words("people.name"), max_chars=managing.LONGEST_NAME, autocomplete="off", key=_fresh("name")
            )
            role = _role(Role.ADMIN if first else Role.REVIEWER, "role")
        password = new_password(words("people.password"))
        if st.form_submit_button(words("people.add"), type="primary"):
            managing.add(project, name, role, password)
            _finish(Message("people.added", name=name, role=Message(f"role.{role}"), database=project.database.name))


def _change(project: Project, listed: list[Account]) -> None:
    st.header(words("people.change"), anchor=False)
    by_name = {account.name: account for account in listed}
    with st.container(border=True), explained():
        name = st.selectbox(
            words("people.account"),
            list(by_name),
            index=None,
            placeholder=words("people.choose"),
            key=_fresh("account"),
        )
        if name is None:
            return
        account = by_name[name]
        with st.container(horizontal=True, vertical_alignment="bottom"):
            role = _role(account.role, f"role of {name}")
            new_role = st.button(words("people.change_role"), disabled=role is account.role)
            revoked = st.button(words("people.revoke"), disabled=account.revoked, help=words("people.revoke_help"))
        if new_role:
            managing.set_role(project, name, role)
            _finish(Message("people.role_changed", name=name, role=Message(f"role.{role}")))
        if revoked:
            managing.revoke(project, name)
            _finish(Message("people.revoked", name=name))
        with st.form(_fresh(f"password of {name}"), border=False):
            with st.container(horizontal=True, vertical_alignment="bottom"):
                password = new_password(words("people.new_password"))
                submitted = st.form_submit_button(
                    words("people.restore") if account.revoked else words("people.set_password")
                )
            if submitted:
                managing.set_password(project, name, password)
                _finish(Message("people.password_set", name=name))


def _role(current: Role, key: str) -> Role:
    names = [role.value for role in Role]
    return Role(
        st.selectbox(
            words("people.role"), names, names.index(current), lambda name: words(f"role_title.{name}"), key=_fresh(key)
        )
    )


def _fresh(key: str) -> str:
    """A change that succeeds empties the fields. One that fails keeps what was typed."""
    return f"{key} {st.session_state.get('people_changes', 0)}"


def _finish(message: Message) -> None:
    st.session_state.update(people_done=message, people_changes=st.session_state.get("people_changes", 0) + 1)
    st.rerun()
