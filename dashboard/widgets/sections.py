"""A page's sections as tabs. Only the open one is worked out and drawn."""

from collections.abc import Callable, Mapping

import streamlit as st

from llm_triage.core.message import words

Sections = Mapping[str, Callable[[], object]]


def show(sections: Sections) -> None:
    """Each is titled by the message "section.ID". The open one is kept in the address, as the filters are."""
    titles = {name: words(f"section.{name}") for name in sections}
    key = f"sections_{'_'.join(titles.values())}"
    st.session_state[key] = titles.get(st.query_params.get("tab", ""), next(iter(titles.values())))

    def remember() -> None:
        st.query_params["tab"] = next(name for name, title in titles.items() if title == st.session_state[key])

    tabs = st.tabs(list(titles.values()), key=key, on_change=remember)
    for tab, section in zip(tabs, sections.values(), strict=True):
        if tab.open:
            with tab:
                section()
