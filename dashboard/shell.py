"""What every page has around it."""

from collections.abc import Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import streamlit as st

from llm_triage.core.language import ENGLISH, current_language
from llm_triage.core.message import Message, words
from llm_triage.dashboard import reader_language, session
from llm_triage.dashboard.widgets import former_names, identity, navigation
from llm_triage.dashboard.widgets.text import explained, line
from llm_triage.workflows.project import blinding
from llm_triage.workflows.project.catalogue import is_empty
from llm_triage.workflows.project.english_findings import has_english_findings

_HERE = Path(__file__).parent
_MENUS = ("", "import", "review", "analyse", "share", "settings")


class View(NamedTuple):
    module: str
    icon: str
    menu: str = ""  # One of _MENUS; with none it stands in the bar itself.
    listed: bool = True
    needs_records: bool = True
    downloads_labels: bool = False
    shows_findings: bool = False

    @property
    def title(self) -> str:
        return words(f"page_title.{self.module}")


def show(views: Sequence[View]) -> None:
    reader_language.decide()
    pages = {
        view.module: st.Page(
            partial(_render, view),
            title=view.title,
            icon=f":material/{view.icon}:",
            url_path=view.module,
            default=view is views[0],
            visibility="visible" if view.listed else "hidden",
        )
        for view in views
    }
    navigation.register(pages)
    menus = {
        menu and words(f"menu.{menu}"): [pages[view.module] for view in views if view.menu == menu] for menu in _MENUS
    }
    page = st.navigation(menus, position="top")
    st.set_page_config(f"{page.title} · llm-triage", str(_HERE / "icon.svg"), "wide")
    st.html(_HERE / "style.css")
    st.container(key="scripts").html(navigation.HISTORY_SCRIPT + reader_language.script(), unsafe_allow_javascript=True)
    page.run()


def _render(view: View) -> None:
    with explained():
        identity.corner()
        former_names.update_address()
        if view.downloads_labels:
            blinding.require_none_withheld(session.current_project())
        note = st.empty()  # In every language: Streamlit starts anew whatever moves down the page, such as the card.
        if view.shows_findings and current_language() != ENGLISH and has_english_findings(session.current_project()):
            with note:
                line(Message("shell.english_findings"), quiet=True)
        module = "welcome" if view.needs_records and is_empty(session.current_project()) else view.module
        import_module(f"llm_triage.dashboard.views.{module}").render()
