"""How much of a mode a search finds, on public data. Run it as `PYTHONPATH=tests python -m bench.modes`."""

import os
from pathlib import Path
from statistics import fmean

from support.accuracy import in_odd_half, read
from support.mode_search import MODES, ranker_of, shares_found

SEEDS = 20

if __name__ == "__main__":
    for mode, (name, has_it) in MODES.items():
        whole = read(Path(os.environ["LLM_TRIAGE_SHARED"]), name)
        for part, rows in (("whole", whole), ("odd half", [row for row in whole if in_odd_half(row)])):
            ranker, truth = ranker_of(rows), [has_it(row) for row in rows]
            found = (list(shares_found(ranker, truth, SEEDS, at_a_time)) for at_a_time in (None, 10))
            figures = (f"{fmean(each):.2f} (lowest {min(each):.2f})" for each in found)
            print(mode, part, f"{sum(truth)} of {len(rows)}", *figures, sep=" | ")
