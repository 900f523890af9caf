"""Starts programs. In a test, llm-triage is forked from a process that has done its imports, which saves seconds."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from functools import cache
from multiprocessing import forkserver
from multiprocessing.connection import Connection
from pathlib import Path
from types import ModuleType
from unittest.mock import patch

COMMAND = str(Path(sys.executable).with_name("llm-triage"))


def start(command, *, cwd, env, stdout, stderr):
    """As `subprocess.Popen`, writing to two open files."""
    if _may_fork(command, env):
        return _ForkedCommand(command, cwd, env, stdout, stderr)
    return subprocess.Popen(command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr)


def run(command, *, cwd, env, input=None):
    """As `subprocess.run`, capturing text."""
    if input or not _may_fork(command, env):
        return subprocess.run(command, cwd=cwd, env=env, input=input or "", capture_output=True, encoding="utf-8")
    reading, writing = os.pipe()
    with os.fdopen(reading, encoding="utf-8") as printed, tempfile.TemporaryFile("w+", encoding="utf-8") as errors:
        with os.fdopen(writing, "wb") as stdout:
            process = _ForkedCommand(command, cwd, env, stdout, errors)
        text, status = printed.read(), process.wait()
        errors.seek(0)
        return subprocess.CompletedProcess(command, status, text, errors.read())


def _read_at_start_up(environment):
    return {name: value for name, value in environment.items() if name.startswith(("PYTHON", "LC_", "LANG", "TZ"))}


_USUAL_START_UP = _read_at_start_up(os.environ)


def _may_fork(command, environment):
    """Benchmarks time the start-up, and a test that sets one of Python's own variables needs a new interpreter."""
    in_test = "PYTEST_CURRENT_TEST" in os.environ and "forkserver" in multiprocessing.get_all_start_methods()
    return in_test and command[0] == COMMAND and _read_at_start_up(environment) == _USUAL_START_UP


@cache
def _preloaded():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["support.preloading"])
    path = filter(None, [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH")])
    with patch.dict(os.environ, PYTHONPATH=os.pathsep.join(path)):  # The fork server ignores our sys.path.
        forkserver.ensure_running()
    return context


class _ForkedCommand:
    """What tests use of `subprocess.Popen`."""

    def __init__(self, command, cwd, environment, stdout, stderr):
        # A Connection can carry any descriptor to the other process.
        with Connection(os.dup(stdout.fileno())) as out, Connection(os.dup(stderr.fileno())) as err:
            self._process = _preloaded().Process(target=_become, args=(command, cwd, environment, out, err))
            # The new process would run the main module again, and AppTest leaves its own script there.
            with patch.dict(sys.modules, __main__=ModuleType("__main__")):
                self._process.start()
        self.pid, self.kill = self._process.pid, self._process.kill

    def poll(self):
        return self._process.exitcode

    def wait(self):
        self._process.join()
        return self._process.exitcode


def _become(command, cwd, environment, stdout, stderr):
    from llm_triage.cli.main import main

    for number, stream in enumerate((stdout, stderr), start=1):
        with stream:
            os.dup2(stream.fileno(), number)
    # The old objects remember whether the fork server's own streams could seek.
    sys.stdout = os.fdopen(1, "w", encoding="utf-8", closefd=False)
    sys.stderr = os.fdopen(2, "w", buffering=1, encoding="utf-8", errors="backslashreplace", closefd=False)
    os.chdir(cwd or ".")
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = list(command)
    main()
