"""How much of a mode a search finds, on public data. Run it as `PYTHONPATH=tests python -m bench.modes`."""

import os
from pathlib import Path
from statistics import fmean

from support.accuracy import in_odd_half, read
from support.mode_search import MODES, ranker_of, shares_found

if __name__ == "__main__":
    for mode, (name, has_it) in MODES.items():
        whole = read(Path(os.environ["LLM_TRIAGE_SHARED"]), name)
        odd = [row for row in whole if in_odd_half(row)]
        ranker, truth = ranker_of(whole), [has_it(row) for row in whole]
        runs = (
            shares_found(ranker, truth, seeds=20),
            shares_found(ranker_of(odd), [has_it(row) for row in odd], seeds=20),
            shares_found(ranker, truth, seeds=3, at_a_time=10),
        )
        figures = (f"{fmean(each):.0%} ({min(each):.0%})" for each in map(list, runs))
        print(f"| {mode}", f"{sum(truth)} of {len(whole):,}", *figures, sep=" | ", end=" |\n", flush=True)
