import gc
import os
from functools import partial
from pathlib import Path

import pytest

from llm_triage.workflows.project import open_project
from support.browser import Server, chromium, new_page
from support.projects import postgres_database, run_cli

gc.set_threshold(50_000)  # As the command does.


def pytest_collection_finish():
    gc.collect()
    gc.freeze()  # Modules and tests stay to the end, so the collector need not walk them again.


@pytest.fixture(scope="session")
def shared():
    """The folder of public evaluation data, which is not part of this repository."""
    folder = os.environ.get("LLM_TRIAGE_SHARED")
    if not folder:
        pytest.skip("LLM_TRIAGE_SHARED does not name a folder of evaluation data")
    return Path(folder).resolve()


@pytest.fixture(params=["sqlite", "postgres"])
def location(request, tmp_path):
    """Where an empty database can be made: a file, then a new database on the server that the environment names."""
    if request.param == "sqlite":
        yield str(tmp_path / "triage.db")
    else:
        with postgres_database() as url:
            yield url


@pytest.fixture
def project(location):
    """An empty project, on each database in turn."""
    opened = open_project(location).acting_as("admin")
    yield opened
    opened.database.close()


@pytest.fixture
def sqlite_project(tmp_path):
    opened = open_project(tmp_path / "triage.db").acting_as("admin")
    yield opened
    opened.database.close()


@pytest.fixture
def cli(tmp_path):
    """Runs llm-triage in its own process, on the database of `sqlite_project`."""
    return partial(run_cli, cwd=tmp_path, database=tmp_path / "triage.db")


@pytest.fixture
def server(tmp_path):
    """The dashboard, on the database of `sqlite_project`."""
    with Server(tmp_path / "triage.db") as running:
        yield running


@pytest.fixture(scope="session")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser):
    with new_page(browser) as opened:
        yield opened
