"""Saving a review whose prompt has been answered by many versions, many times each. The records are synthetic."""

import random
import time
from collections.abc import Iterator
from contextlib import closing
from statistics import median

from bench.results import Ratio
from bench.workspace import Workspace
from llm_triage.core.filters import Filter
from llm_triage.workflows.project import open_project
from support.projects import AS, add, output, review, stored

SAMPLES = 64


def milliseconds_to_save(workspace: Workspace, versions: int) -> float:
    """The median for the samples of the newest version. Every version was tuned from the first."""
    rng = random.Random(0)
    rows = [
        output(rng.choice(list(AS)), "p", f"v{number}", base_model="v0", temperature=0.7 if sample else 0)
        for number in range(versions)
        for sample in range(SAMPLES)
    ]
    project, waits = open_project(workspace.empty_database("versions")), []
    with closing(project.database):
        add(project, rows)
        for each in stored(project, Filter(model_version=(f"v{versions - 1}",))):
            start = time.perf_counter()
            review(project, each.key, rng.choice(list(AS)))
            waits.append((time.perf_counter() - start) * 1000)
    workspace.remove("versions")
    return median(waits)


def measure(workspace: Workspace) -> Iterator[Ratio]:
    many, few = (milliseconds_to_save(workspace, versions) for versions in (200, 20))
    yield Ratio(f"Saving a review among 200 versions of {SAMPLES} samples, against 20 versions", many, few, "ms", 3)
