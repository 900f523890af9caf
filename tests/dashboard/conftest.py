import pytest


@pytest.fixture
def served(sqlite_project, monkeypatch):
    """An empty project, which `support.pages.opened` shows."""
    monkeypatch.setenv("LLM_TRIAGE_DB", sqlite_project.database.name)
    return sqlite_project
