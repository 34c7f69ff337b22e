"""OpenDP's side of selection.py: `python peer_selection.py MARGINS.npy SEATS EPSILON`.

For each line on standard input, prints the least CPU time of a batch of draws and the last result.
"""

import json
import sys
import time

import numpy as np
import opendp.prelude as dp

BATCH_SECONDS = 0.05


def draw_winners(margins: np.ndarray, seats: int, epsilon: float) -> list[int]:
    rows = margins.copy()
    np.fill_diagonal(rows, np.iinfo(rows.dtype).max)
    space = dp.vector_domain(dp.atom_domain(T="i64")), dp.linf_distance(T="i64")
    # A ballot changes a score by at most 2, so each seat costs 2 · 2 / scale.
    scale = 4 * seats / epsilon
    if seats == 1:
        measurement = dp.m.make_noisy_max(*space, dp.max_divergence(), scale=scale)
        return [measurement(rows.min(axis=1).tolist())]
    measurement = dp.m.make_noisy_top_k(*space, dp.max_divergence(), k=seats, scale=scale)
    rows.partition(seats - 1, axis=1)
    return measurement(rows[:, seats - 1].tolist())


def main() -> None:
    dp.enable_features("contrib")
    margins, seats, epsilon = np.load(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3])
    for _ in sys.stdin:
        durations = []
        while sum(durations) < BATCH_SECONDS:
            start = time.process_time()
            winners = draw_winners(margins, seats, epsilon)
            durations.append(time.process_time() - start)
        print(json.dumps([min(durations), winners]), flush=True)


if __name__ == "__main__":
    main()
