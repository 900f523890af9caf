"""Saving a review while another process imports."""

import subprocess
import time
from collections.abc import Callable, Iterator
from itertools import cycle

from bench.results import Ratio, p95
from bench.workspace import Workspace
from llm_triage.workflows.project import open_project
from support.projects import COMMAND, review, stored

GAP_SECONDS = 0.05


def measure(workspace: Workspace) -> Iterator[Ratio]:
    size, file = 10_000, workspace.file(workspace.large // 10)
    workspace.import_afresh(size)
    project = open_project(workspace.database(size))
    keys = cycle([each.key for each in stored(project)])

    def save_while(going: Callable[[int], bool]) -> list[float]:
        waits: list[float] = []
        while going(len(waits)):
            start = time.perf_counter()
            review(project, next(keys), "no_error")
            waits.append((time.perf_counter() - start) * 1000)
            time.sleep(GAP_SECONDS)
        return waits

    idle = save_while(lambda saved: saved < 300)
    with subprocess.Popen([COMMAND, "import", file, "--db", workspace.database(size)], stderr=subprocess.PIPE) as job:
        busy = save_while(lambda _: job.poll() is None)
    assert job.returncode == 0
    project.database.close()
    workspace.remove(str(size))
    yield Ratio("Saving a review during an import, p95, against idle", p95(busy), p95(idle), "ms", 3)
