"""Pages and commands on the large project against 10,000 records, and pages against the simplest page with a chart."""

import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from playwright.sync_api import Page

from bench.results import Ratio
from bench.startup import best_of
from bench.workspace import Workspace
from llm_triage.db.project import state
from llm_triage.workflows.project import Project, open_project
from support.browser import Server, chromium, new_page
from support.projects import COMMAND

SMALL = 10_000
PAGES = {
    "Overview": ("", 1.5),
    "A page of Records": ("records?page=20", 1.5),
    "Compare": ("compare", 10),
    "Attribution": ("attribution", 10),
    "Overview, filtered by task": ("?task=task-1", 10),
    "Attribution, filtered by task": ("attribution?task=task-1", 10),
}
COMMANDS = {"stats": 1.5, "compare v1 v2": 10}
_STATE = '[data-testid="stApp"][data-test-script-state="notRunning"]'
_CHART = '[data-testid="stVegaLiteChart"] .marks'

TYPICAL = 8_000
# The address, and what must have been drawn. Actions has no chart.
DRAWN = {
    "Overview": ("", _CHART),
    "Compare": ("compare", _CHART),
    "Attribution": ("attribution", _CHART),
    "Actions": ("actions", ".triage-swatch"),
}
_ONE_CHART = """
import altair as alt
import pandas as pd
import streamlit as st

st.title("One chart")
st.altair_chart(alt.Chart(pd.DataFrame({"name": ["a", "b"], "count": [1, 2]})).mark_bar().encode(x="count", y="name"))
"""
_STREAMLIT = (sys.executable, "-m", "streamlit", "run")
_PRIVATELY = ("--server.headless=true", "--server.address=127.0.0.1", "--browser.gatherUsageStats=false")


def seconds_to_load(page: Page, url: str, drawn: str = "h1") -> float:
    """From asking for the address until the page's script has run to its end, and `drawn` is on the page."""
    start = time.perf_counter()
    page.goto(url)
    # Playwright's own wait for a selector looks only twice a second after its first tries.
    page.wait_for_function("selector => document.querySelector(selector)", arg=f"{_STATE} {drawn}")
    return time.perf_counter() - start


def make_cache_stale(project: Project) -> None:
    with project.database.write() as connection:
        state.touch(connection)


def page_times(database: Path) -> dict[str, float]:
    project, times = open_project(database), {}
    with Server(database) as server, chromium() as browser, new_page(browser) as page:

        def load(address: str, *, label_changed: bool) -> float:
            if label_changed:
                make_cache_stale(project)
            return seconds_to_load(page, f"{server.url}/{address}")

        for name, (address, _) in PAGES.items():
            load(address, label_changed=False)  # The server imports a page's modules at its first visit.
            times[name] = median(load(address, label_changed=True) for _ in range(5))
        times["cached"] = median(load("compare", label_changed=False) for _ in range(5))
    return times


def against_one_chart(workspace: Workspace, rounds: int = 7) -> Iterator[Ratio]:
    """The loads take turns, so that a busy moment slows both sides of a ratio."""
    database, script = workspace.database(TYPICAL), workspace.folder / "one_chart.py"
    script.write_text(_ONE_CHART)
    project = open_project(database)
    simplest = Server(database, command=(*_STREAMLIT, str(script), *_PRIVATELY, "--server.port"), cwd=workspace.folder)
    with Server(database) as server, simplest, chromium() as browser, new_page(browser) as page:
        for name, (address, drawn) in DRAWN.items():
            url, loads = f"{server.url}/{address}", []
            for _ in range(rounds + 1):
                make_cache_stale(project)
                stale, cached = seconds_to_load(page, url, drawn), seconds_to_load(page, url, drawn)
                loads.append((stale, cached, seconds_to_load(page, simplest.url, _CHART)))
            stale, cached, floor = map(median, zip(*loads[1:], strict=True))  # The first visit imports modules.
            yield Ratio(f"{name} at 8,000 records, against a page with one chart", cached, floor, "s", 1.5)
            yield Ratio(f"{name} after a label changed, against a page with one chart", stale, floor, "s", 1.5)


def measure(workspace: Workspace) -> Iterator[Ratio]:
    databases = [workspace.database(size) for size in (workspace.large, SMALL)]
    large, small = map(page_times, databases)
    for name, (_, target) in PAGES.items():
        yield Ratio(f"{name}, against 10,000 records", large[name], small[name], "s", target)
    yield Ratio("Compare again with no label changed, against 10,000", large["cached"], small["cached"], "s", 1.5)
    for command, target in COMMANDS.items():
        on_large, on_small = (best_of(3, COMMAND, *command.split(), "--json", "--db", each) for each in databases)
        yield Ratio(f"`{command}`, against 10,000 records", on_large, on_small, "s", target)
