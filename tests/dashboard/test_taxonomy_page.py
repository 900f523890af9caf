from streamlit.testing.v1 import AppTest

from llm_triage.core.glossary import TERM_SECTIONS, entry, section
from llm_triage.core.taxonomy import Category, Subtype
from llm_triage.dashboard import session
from llm_triage.workflows.modes import managing


def test_the_page_shows_the_whole_glossary_and_credits_both_papers(sqlite_project, monkeypatch):
    monkeypatch.setattr(session, "current_project", lambda: sqlite_project)
    managing.add(sqlite_project, "<b>Rude</b>", "It insults the user.")
    page = AppTest.from_string("from llm_triage.dashboard.views.taxonomy import render\nrender()").run(timeout=60)
    assert not page.exception
    text = "\n".join(element.value for element in (*page.markdown, *page.caption, *page.code))
    for term in map(entry, (*Category, *Subtype)):
        for part in (term.name, term.definition, term.example.prompt, term.distinction, term.remedy):
            assert part in text
    assert all(term.definition in text for name in TERM_SECTIONS for term in section(name).values())
    assert "&lt;b&gt;Rude&lt;/b&gt;</a></td><td>It insults the user." in page.get("html")[0].proto.body
    assert "Ji et al. (2023)" in text
    assert "Röttger et al. (2023)" in text
