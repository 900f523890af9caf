"""What a project with no records shows."""

import streamlit as st

from llm_triage.core.message import words
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets.upload import upload_records


def render() -> None:
    st.title(words("welcome.title"), anchor=False)
    st.write(words("welcome.lead"))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(words("welcome.try_demo"), on_click=session.switch_demo, args=(True,), icon=":material/play_arrow:")
        st.caption(words("welcome.about_demo"))
    upload_records()
