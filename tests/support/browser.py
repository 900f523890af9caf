"""A real dashboard server, and Chromium to drive it."""

import os
import shutil
import socket
import tempfile
import time
from contextlib import contextmanager

import pytest

from support.processes import COMMAND, start

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Server:
    """`command` is given the port as its last argument."""

    def __init__(self, database, *, command=(COMMAND, "serve", "--no-browser", "--port"), cwd=None, env=None):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._command, self._cwd = [*command, str(self.port)], cwd
        self._environment = {**os.environ, "LLM_TRIAGE_DB": str(database), **(env or {})}
        self._log = tempfile.TemporaryFile("a+")  # noqa: SIM115

    def start(self):
        self.process = start(self._command, env=self._environment, cwd=self._cwd, stdout=self._log, stderr=self._log)
        for _ in range(1200):
            assert self.process.poll() is None, self.log()
            try:
                return socket.create_connection(("127.0.0.1", self.port), timeout=1).close()
            except OSError:
                time.sleep(0.1)
        raise TimeoutError(self.log())

    def stop(self):
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.stop()
        self.start()

    def log(self):
        self._log.seek(0)
        return self._log.read()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        log = self.log()
        self._log.close()
        assert "Uncaught app" not in log, log


@contextmanager
def chromium():
    # The headless shell draws no window of its own around each page, so it is quicker.
    path = shutil.which("chromium-headless-shell") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=_QUIET)
        yield browser
        browser.close()


@contextmanager
def new_page(browser, scheme="light", width=1366, height=768, locale="en-US"):
    context = browser.new_context(viewport={"width": width, "height": height}, color_scheme=scheme, locale=locale)
    context.set_default_timeout(60_000)
    yield context.new_page()
    context.close()


def switch_language(page, name):
    page.locator(".st-key-language_switch button:visible").click()
    page.get_by_role("menuitem", name=name).click()
    settle(page)


def settle(page):
    """Waits until the page's script has run to its end and nothing is still loading."""
    page.wait_for_selector('[data-testid="stMain"] [data-testid="stElementContainer"]', state="attached")
    for _ in range(2):
        page.wait_for_timeout(200)
        page.wait_for_selector('[data-testid="stApp"][data-test-script-state="notRunning"]')
        page.wait_for_selector('[data-testid="stSkeleton"]', state="detached")
