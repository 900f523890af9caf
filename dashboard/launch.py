"""Starts the server, for `serve` and `demo`."""

import os
import socket
import sys
import threading
import time
import webbrowser
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from llm_triage.core.errors import InputError
from llm_triage.core.library_errors import recognised
from llm_triage.core.message import Message
from llm_triage.dashboard.exposure import LOOPBACK_NAMES, Exposure, bracketed, public_name, require_accounts
from llm_triage.workflows.project import open_project

DEMO_VARIABLE = "LLM_TRIAGE_DEMO"
_USUAL_PORTS = range(8501, 8600)


def launch(
    *,
    database: str | None = None,
    demo: bool = False,
    host: str = "127.0.0.1",
    public_hosts: Sequence[str] = (),
    port: int | None,
    browser: bool,
) -> None:
    host = host.strip("[]")
    names = [*LOOPBACK_NAMES, *map(public_name, public_hosts)]
    if demo:
        os.environ[DEMO_VARIABLE] = "1"
    else:
        project = open_project(database)  # Trouble with it belongs in the terminal, before any page.
        with closing(project.database):
            if Exposure(host, names).needs_sign_in:
                require_accounts(project)
        os.environ.update({"LLM_TRIAGE_DB": database} if database else {})
    port = _free_port(host, port)
    if browser and (sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        threading.Thread(target=_open_when_ready, args=(_local(host), port), daemon=True).start()
    from llm_triage.dashboard import streamlit_internals  # Slow to import, so the checks above come first.

    flags = [f"--server.address={host}", f"--server.port={port}", *(f"--server.allowedHosts={name}" for name in names)]
    flags.append(f"--browser.serverAddress={bracketed(_local(host))}")
    streamlit_internals.run(Path(__file__).with_name("app.py"), flags)


def _free_port(host: str, wanted: int | None) -> int:
    cause = None
    for port in _USUAL_PORTS if wanted is None else [wanted]:
        try:
            with socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET) as trial:
                return int(trial.getsockname()[1])
        except OSError as error:
            cause = recognised(os.strerror(error.errno)) if error.errno and error.errno > 0 else None
    port = wanted or _USUAL_PORTS[0]
    raise InputError(
        Message("serve.cannot_listen" if cause else "serve.unknown_host", host=host, port=port, cause=cause)
    )


def _local(host: str) -> str:
    return "localhost" if host in ("", "0.0.0.0", "::") else host


def _open_when_ready(host: str, port: int) -> None:
    for _ in range(150):
        try:
            socket.create_connection((host, port), timeout=1).close()
        except OSError:
            time.sleep(0.2)
        else:
            webbrowser.open(f"http://{bracketed(host)}:{port}")
            return
