"""Is a planted blind spot found, promoted and passed on, and is nothing promoted where none is planted?

python -m benchmarks.lessons [SEEDS]
"""

import sys

import numpy as np
from joblib import Parallel, delayed

from tests.memory.lessons.blind_spots import Outcome, try_league

# The lab's thresholds were chosen on seeds below this.
FIRST_SEED = 1000
# What the planted kind of bet loses beyond the vig, and for how many seasons the agents play.
LEAGUES = [(0.0, 3), (0.03, 3), (0.02, 3)]


def main(seeds: int = 100) -> None:
    print(f"Three agents, {seeds} seeds a league. Shares are of seeds.")
    for cost, seasons in LEAGUES:
        each = Parallel(-1)(delayed(try_league)(FIRST_SEED + seed, cost, seasons) for seed in range(seeds))
        mean = Outcome(*np.mean(each, axis=0))
        league = f"{seasons} seasons, {mean.tried:.0f} lessons tried"
        if not cost:
            print(f"No blind spot ({league}): promoted anything {mean.promoted_any:.0%}", flush=True)
            continue
        print(
            f"A blind spot of {cost:.0%} of CLV ({league}): found and active {mean.active:.0%} "
            f"(with its exact clauses {mean.exact:.0%}), passed to a second agent {mean.offered:.0%}, "
            f"and promoted there too {mean.passed:.0%}",
            flush=True,
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
