"""Whether searching one version for a mode creates a difference. docs/methods.md has the results."""

import sys
import tempfile
from statistics import fmean

from llm_triage.workflows.project import open_project
from support.house_habits import brush_offs, sales_pitches
from support.mode_simulation import search_one_version

SHARE = 0.25


def main(trials):
    print("| Habit | Source | Mean rate, not searched | Searched | Intervals that hold 25% | Called changed |")
    print("|---|---|---|---|---|---|")
    for name, replies in (("A whole reply", brush_offs), ("One sentence", sales_pitches)):
        runs = []
        for seed in range(trials):
            with tempfile.TemporaryDirectory() as folder:
                runs.append(search_one_version(open_project(f"{folder}/p.db"), seed, (SHARE, SHARE), replies=replies))
        _, *measured = zip(*runs, strict=True)
        for source, stages in zip(("Provisional", "Corrected"), measured, strict=True):
            first, second = (fmean(stage.rates[side].rate.value for stage in stages) for side in (0, 1))
            held = sum(each.rate.low <= SHARE <= each.rate.high for stage in stages for each in stage.rates)
            alarms = sum(stage.change.found.change.detected for stage in stages)
            cells = (name, source, f"{first:.1%}", f"{second:.1%}", f"{held} of {2 * trials}", f"{alarms} of {trials}")
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 50)
