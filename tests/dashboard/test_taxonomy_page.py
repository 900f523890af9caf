from streamlit.testing.v1 import AppTest

from llm_triage.core.glossary import TERM_SECTIONS, entry, section
from llm_triage.core.taxonomy import Category, Subtype


def test_the_page_shows_the_whole_glossary_and_credits_both_papers():
    page = AppTest.from_string("from llm_triage.dashboard.views.taxonomy import render\nrender()").run(timeout=60)
    assert not page.exception
    text = "\n".join(element.value for element in (*page.markdown, *page.caption, *page.code))
    for term in map(entry, (*Category, *Subtype)):
        for part in (term.name, term.definition, term.example.prompt, term.distinction, term.remedy):
            assert part in text
    assert all(term.definition in text for name in TERM_SECTIONS for term in section(name).values())
    assert "Ji et al. (2023)" in text
    assert "Röttger et al. (2023)" in text
