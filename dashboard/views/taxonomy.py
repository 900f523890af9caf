"""The Taxonomy page: the glossary and the team's modes, laid out for a reviewer who is unsure of a label."""

import streamlit as st

from llm_triage.analytics.palette import CATEGORY_COLOURS
from llm_triage.core.glossary import TERM_SECTIONS, Entry, display_name, section
from llm_triage.core.message import sentences, words
from llm_triage.core.modes import Mode
from llm_triage.core.taxonomy import SUBTYPES, THE_FIVE, Category
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets.text import anchor, table
from llm_triage.workflows.modes import managing


def render() -> None:
    st.title(words("page_title.taxonomy"))
    st.caption(words("taxonomy.credit"))
    titles = [*map(display_name, THE_FIVE), words("taxonomy.other_labels"), words("taxonomy.terms")]
    *family_tabs, rest_tab, terms_tab = st.tabs(titles)
    tab_of = dict(zip(THE_FIVE, family_tabs, strict=True))
    modes = managing.listing(session.current_project())
    for category in Category:
        with tab_of.get(category, rest_tab):
            _category(category, [mode for mode in modes if mode.category is category])
    with terms_tab:
        for name in TERM_SECTIONS:
            st.subheader(words(f"term_section.{name}"), anchor=False)
            rows = [f"| {term.name} | `{value}` | {term.definition} |" for value, term in section(name).items()]
            head = f"| {words('taxonomy.name')} | {words('taxonomy.value')} | {words('taxonomy.meaning')} |"
            st.markdown("\n".join([head, "|---|---|---|", *rows]))


def _category(category: Category, modes: list[Mode]) -> None:
    term = section("category")[category]
    swatch = f'<span aria-hidden="true" style="color: {CATEGORY_COLOURS[category]}">■</span>'
    st.markdown(f"### {swatch} {term.name}", unsafe_allow_html=True)
    _explain(term)
    if modes:
        rows = [(anchor(mode.name, "records", mode=mode.name), mode.definition) for mode in modes]
        with st.container(border=True):
            st.markdown(f"#### {words('taxonomy_modes.heading')}")
            table([words("mode_list.name"), words("mode_list.definition")], rows)
    for subtype in SUBTYPES[category]:
        term = section("subtype")[subtype]
        with st.container(border=True):
            st.markdown(f"#### {term.name}")
            _explain(term)


def _explain(term: Entry) -> None:
    meaning, example = st.columns([3, 2], gap="medium")
    distinction = words("taxonomy.distinction", text=term.distinction)
    remedy = words("taxonomy.remedy", text=sentences(term.remedy, term.caution))
    meaning.markdown(f"{term.definition}\n\n{distinction}\n\n{remedy}")
    if term.example:
        example.caption(words("taxonomy.example"))
        example.code("\n".join(term.example.lines()), language=None, wrap_lines=True)
