"""Peak memory of import and export when every record is long. The records are synthetic."""

import base64
import json
import random
from collections.abc import Iterator

from bench.keys import episode
from bench.results import Ratio
from bench.workspace import Workspace, run
from support import traces
from support.conversations import about
from support.projects import COMMAND

FEW = 100


def trace(number: int) -> object:
    """One run of an agent whose tool returns 100 KB."""
    found = " ".join(f"Room {room} of hotel {number} is free on Friday." for room in range(2500))
    messages = [*traces.MESSAGES[:3], {**traces.MESSAGES[3], "content": found}]
    model_call = traces.openinference(messages, traces.MESSAGES[4])
    return traces.otlp(traces.span(0, model_call, trace=f"t{number}"))


def picture(number: int) -> object:
    content = b"\x89PNG\r\n\x1a\n" + random.Random(number).randbytes(300_000)
    return about("data:image/png;base64," + base64.b64encode(content).decode())


def measure(workspace: Workspace) -> Iterator[Ratio]:
    file, out = workspace.folder / "long.jsonl", workspace.folder / "export.jsonl"
    for what, make in (("100 KB traces", trace), ("200-turn episodes", episode), ("300 KB images", picture)):
        imports, exports = [], []
        for size in (FEW, 10 * FEW):
            with file.open("w", encoding="utf-8") as lines:
                lines.writelines(json.dumps(make(number)) + "\n" for number in range(size))
            database = workspace.empty_database("long")
            imports.append(run(COMMAND, "import", file, "--db", database).megabytes)
            exports.append(run(COMMAND, "export", "--db", database, "--out", out).megabytes)
            out.unlink()
        for name, (few, many) in (("Import", imports), ("JSONL export", exports)):
            yield Ratio(f"{name} of {10 * FEW:,} {what}: peak memory, against a tenth", many, few, "MB", 1.5)
    workspace.remove("long")
    file.unlink()
