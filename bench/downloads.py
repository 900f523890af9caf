"""Peak memory of the server for a large download, and of each export format for long records."""

import json
import random
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import psutil

from bench.keys import episode
from bench.long_records import FEW, picture, trace
from bench.results import Ratio
from bench.workspace import Workspace, run
from support.browser import Server, chromium, new_page, settle
from support.projects import COMMAND

_FORMATS = ("csv", "xlsx", "parquet", "sft")  # bench/long_records.py has JSONL.


def logged(number: int) -> object:
    """A short answer with a log of 100 KB, which is quick to import."""
    log = random.Random(number).randbytes(50_000).hex()
    return {"prompt": f"What is {number} + 1?", "output": str(number + 1), "log": log}


def measure(workspace: Workspace) -> Iterator[Ratio]:
    database = _project(workspace, logged, 2000)
    with Server(database) as server, chromium() as browser, new_page(browser) as page:
        process, files = psutil.Process(server.process.pid), []
        page.set_default_timeout(600_000)

        def visit(address: str) -> None:
            page.goto(f"{server.url}/{address}")
            settle(page)

        def download() -> None:
            with page.expect_download() as started:
                page.get_by_role("button", name="Download", exact=True).click()
            files.append(Path(started.value.path()))

        visit("datasets")
        idle = process.memory_info().rss / 1e6
        opened, downloaded = _peak(process, lambda: visit("export")), _peak(process, download)
        size = files[0].stat().st_size / 1e6
    workspace.remove("long")
    yield Ratio("Opening Export: the server's peak memory, against idle", opened, idle, "MB", 1.1)
    yield Ratio("A download: the server's peak memory above idle, against the file", downloaded - idle, size, "MB", 1.5)


def formats(workspace: Workspace) -> Iterator[Ratio]:
    out, reviews = workspace.folder / "export", workspace.folder / "reviews.jsonl"
    for what, make in (("100 KB traces", trace), ("200-turn episodes", episode), ("300 KB images", picture)):
        peaks: dict[str, list[float]] = {format: [] for format in _FORMATS}
        for size in (FEW, 10 * FEW):
            database = _project(workspace, make, size)
            run(COMMAND, "export", "--db", database, "--out", out)
            with out.open("rb") as exported, reviews.open("w", encoding="utf-8") as passed:
                for row in map(json.loads, exported):
                    print(json.dumps({"key": row["key"], "reviewer": "bench", "category": "no_error"}), file=passed)
            run(COMMAND, "import-reviews", reviews, "--db", database)
            for format, found in peaks.items():
                found.append(run(COMMAND, "export", "--db", database, "--format", format, "--out", out).megabytes)
        for format, (few, many) in peaks.items():
            yield Ratio(
                f"Export of {10 * FEW:,} {what} as {format}: peak memory, against a tenth", many, few, "MB", 1.5
            )
    workspace.remove("long")
    out.unlink()


def _project(workspace: Workspace, make: Callable[[int], object], size: int) -> Path | str:
    file, database = workspace.folder / "long.jsonl", workspace.empty_database("long")
    with file.open("w", encoding="utf-8") as lines:
        lines.writelines(json.dumps(make(number)) + "\n" for number in range(size))
    run(COMMAND, "import", file, "--db", database)
    file.unlink()
    return database


def _peak(process: psutil.Process, work: Callable[[], None]) -> float:
    """In megabytes, while `work` is done."""
    done = Event()

    def watch() -> int:
        peak = process.memory_info().rss
        while not done.wait(0.01):
            peak = max(peak, process.memory_info().rss)
        return peak

    with ThreadPoolExecutor(1) as thread:
        peak = thread.submit(watch)
        try:
            work()
        finally:
            done.set()
    return peak.result() / 1e6
