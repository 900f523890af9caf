"""make bench, or for less: make bench BENCH="throughput startup --large 100000"."""

import argparse
import os
import tempfile
from contextlib import closing
from pathlib import Path

from bench import contention, downloads, keys, long_records, many_versions, pages, startup, throughput
from bench.workspace import Workspace

BENCHMARKS = {
    "startup": startup.measure,
    "throughput": throughput.measure,
    "long-records": long_records.measure,
    "long-exports": downloads.formats,
    "download": downloads.measure,
    "many-versions": many_versions.measure,
    "one-chart": pages.against_one_chart,
    "pages": pages.measure,
    "keys": keys.measure,
    "contention": contention.measure,
}

parser = argparse.ArgumentParser(prog="make bench")
parser.add_argument("names", nargs="*", help=f"Any of: {', '.join(BENCHMARKS)}. By default all.")
parser.add_argument("--large", type=int, default=1_000_000, help="Records in the large project.")
parser.add_argument("--keep", type=Path, help="A folder in which to keep the files and projects for the next run.")
parser.add_argument("--postgres", metavar="URL", help="A server on which to make the projects, in place of SQLite.")
arguments = parser.parse_args()
if unknown := set(arguments.names) - BENCHMARKS.keys():
    parser.error(f"no benchmark is called {unknown.pop()}")

with (
    tempfile.TemporaryDirectory() as scratch,
    closing(Workspace(arguments.keep or Path(scratch), arguments.large, arguments.postgres)) as workspace,
):
    database = "PostgreSQL" if arguments.postgres else "SQLite"
    print(f"{os.cpu_count()} cores, {database}, {arguments.large:,} records made from {workspace.source}.\n")
    print("| What | Measured | Against | Ratio | Target |\n|---|---|---|---|---|", flush=True)
    for name in arguments.names or BENCHMARKS:
        for result in BENCHMARKS[name](workspace):
            print(result, flush=True)
