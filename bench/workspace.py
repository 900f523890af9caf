"""Files and projects of a given size, each made once."""

import json
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from uuid import uuid4

import psutil

from support.projects import COMMAND

SETS = ("refusal", "answers", "grounding", "schema")
VERSIONS = 4
_LETTERS = str.maketrans("0123456789", "bcdfghjklm")


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # The peak of the largest process.


def run(*command: object) -> Cost:
    start, peak = time.perf_counter(), 0
    with psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        while True:
            try:
                process.wait(0.05)
                break
            except psutil.TimeoutExpired:
                with suppress(psutil.Error):
                    peak = max(peak, *(each.memory_info().rss for each in (process, *process.children())))
        seconds = time.perf_counter() - start
        assert process.returncode == 0, process.stderr.read()
    return Cost(seconds, peak / 1e6)


class Workspace:
    def __init__(self, folder: Path, large: int, postgres: str | None = None) -> None:
        """With `postgres`, a server's URL, projects are databases that are made there, and dropped by `close`."""
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.large = folder, large
        self._postgres, self._prefix = postgres, f"triage_bench_{uuid4().hex[:8]}"
        self._made: set[str] = set()
        if shared := os.environ.get("LLM_TRIAGE_SHARED"):
            self.source = f"a quarter each of {', '.join(SETS)}"
            contents = [Path(shared, "data", f"{name}.jsonl").read_bytes() for name in SETS]
        else:
            self.source = "the demo's outputs, since LLM_TRIAGE_SHARED is not set"
            contents = [(files("llm_triage.workflows.importing") / "demo_data/smollm2.jsonl").read_bytes()]
        self._sets = [[json.loads(line) for line in content.splitlines()] for content in contents]

    def file(self, size: int) -> Path:
        path = self.folder / f"{size}.jsonl"
        if not path.exists():
            with path.open("w", encoding="utf-8") as out:
                out.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in self._rows(size))
        return path

    def database(self, size: int) -> Path | str:
        name = str(size)
        if not (name in self._made if self._postgres else Path(self._location(name)).exists()):
            self.import_afresh(size)
        return self._location(name)

    def import_afresh(self, size: int) -> Cost:
        return run(COMMAND, "import", self.file(size), "--db", self.empty_database(str(size)))

    def empty_database(self, name: str) -> Path | str:
        self.remove(name)
        if self._postgres:
            self._on_server(f'CREATE DATABASE "{self._prefix}_{name}"')
            self._made.add(name)
        return self._location(name)

    def remove(self, name: str) -> None:
        if not self._postgres:
            for file in self.folder.glob(f"{name}.db*"):
                file.unlink()
        elif name in self._made:
            self._on_server(f'DROP DATABASE "{self._prefix}_{name}" WITH (FORCE)')
            self._made.remove(name)

    def close(self) -> None:
        for name in list(self._made):
            self.remove(name)

    def _location(self, name: str) -> Path | str:
        if not self._postgres:
            return self.folder / f"{name}.db"
        return urlsplit(self._postgres)._replace(path=f"/{self._prefix}_{name}").geturl()

    def _on_server(self, statement: str) -> None:
        import psycopg

        with psycopg.connect(self._postgres, dbname="postgres", autocommit=True) as connection:
            connection.execute(statement)

    def _rows(self, size: int) -> Iterator[dict[str, Any]]:
        """Each version answers the same prompts, with outputs drawn from different places in each set."""
        for number in range(size):
            version, prompt = divmod(number, -(-size // VERSIONS))
            place, kind = divmod(prompt, len(self._sets))
            rows = self._sets[kind]
            row = {**rows[(place + 101 * version) % len(rows)], "id": str(number), "prompt_id": str(prompt)}
            row.pop("gold", None)
            row.pop("base_model", None)
            # No cache may meet the same text twice. Digits would read as figures to check.
            mark = f"\n\n{str(number).translate(_LETTERS)}"
            marked = {name: row[name] + mark for name in ("prompt", "context") if isinstance(row.get(name), str)}
            yield {**row, **marked, "model_version": f"v{version + 1}", "task": f"task-{kind + 1}"}
