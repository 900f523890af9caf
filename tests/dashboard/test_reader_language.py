import gzip
from importlib import import_module
from pathlib import Path

from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage
from streamlit.testing.v1 import AppTest

from llm_triage.core.language import current_language, reading_in
from llm_triage.dashboard import streamlit_text
from llm_triage.workflows.accounts import preferences
from llm_triage.workflows.labelling import prelabelling
from llm_triage.workflows.project import Role, open_project
from llm_triage.workflows.project.english_findings import has_english_findings


def page():
    import streamlit as st

    from llm_triage.core.message import words
    from llm_triage.dashboard import reader_language

    reader_language.decide()
    st.button("Go", on_click=lambda: st.session_state.update(said=words("menu.share")))


def test_a_callback_has_the_address_language_before_the_servers_and_it_outlasts_the_address(monkeypatch):
    monkeypatch.setenv("LLM_TRIAGE_LANG", "ja")
    default, asked = (AppTest.from_function(page, default_timeout=60) for _ in range(2))
    asked.query_params["lang"] = "en"
    asked.run().query_params.clear()
    assert [tab.run().button[0].click().run().session_state["said"] for tab in (default, asked)] == ["共有", "Share"]


def test_a_download_is_made_in_the_language_of_its_page():
    import_module("llm_triage.dashboard.reader_language")
    files, used = MediaFileManager(MemoryMediaFileStorage("/media")), []
    with reading_in("ja"):
        deferred = files.add_deferred(lambda: used.append(current_language()) or b"", "text/plain", "place")
    files.execute_deferred(deferred)
    assert used == ["ja"]


def test_each_account_saves_its_own_language(sqlite_project):
    viewer, other = sqlite_project.acting_as("viewer", Role.VIEWER), sqlite_project.acting_as("other")
    preferences.set_language(viewer, "ja")
    assert (preferences.language(viewer), preferences.language(other)) == ("ja", None)


def test_every_replaced_text_of_streamlit_has_an_entry():
    pairs = [pair for _, _, each in streamlit_text.replacements("ja") for pair in each]
    assert ("^(.+) per file$", "1 ファイル $1 まで") in pairs
    assert [pair for pair in pairs if "streamlit." in pair[1]] == []


def test_findings_of_the_first_release_are_english_until_relabelled(tmp_path):
    stored = Path(__file__).parents[1] / "releases" / "0.1.0" / "project.db.gz"
    (tmp_path / "old.db").write_bytes(gzip.decompress(stored.read_bytes()))
    project = open_project(tmp_path / "old.db")
    assert has_english_findings(project)
    prelabelling.relabel(project)
    assert not has_english_findings(project)
    project.database.close()
