"""The product as a wheel installs it. .ci/run makes that environment."""

import os
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support.browser import Server

ROOT = Path(__file__).parents[1]
FOLDERS = ("api", "analytics", "classifier", "cli", "core", "dashboard", "db", "formats", "workflows")


@pytest.fixture
def installed():
    if not os.environ.get("LLM_TRIAGE_TEST_WHEEL"):
        pytest.skip("LLM_TRIAGE_TEST_WHEEL does not name an environment with the wheel in it")
    return Path(os.environ["LLM_TRIAGE_TEST_WHEEL"])


def test_it_holds_every_source_file(installed):
    [package] = installed.glob("lib/*/site-packages/llm_triage")
    tracked = subprocess.check_output(["git", "ls-files", *FOLDERS], cwd=ROOT, text=True).splitlines()
    assert tracked
    assert [name for name in tracked if not (package / name.removeprefix("api/")).exists()] == []


@pytest.mark.browser
@pytest.mark.parametrize(("command", "shown"), [("serve", "Welcome to llm-triage"), ("demo", "model-labelled reviews")])
def test_it_serves_from_any_folder(installed, page, tmp_path, command, shown):
    arguments = (str(installed / "bin/llm-triage"), command, "--no-browser", "--port")
    with Server(tmp_path / "triage.db", command=arguments, cwd=tmp_path) as server:
        page.goto(server.url)
        expect(page.get_by_text(shown)).to_be_visible()
        if command == "demo":
            page.goto(f"{server.url}/review")
            expect(page.locator("[data-record-id]")).to_be_visible()
    assert (tmp_path / "triage.db").exists() == (command == "serve")
