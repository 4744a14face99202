"""How often check_runs accepts, refuses or leaves open: on simulated runs, and on the catalogue's forests.

Run it from the repository's root. Every trial has seeds of its own, and none is among those that the
comparisons use or those on which their margins were chosen.
"""

import runpy
from collections import Counter

import numpy as np
from timing import header, row

from rtwin import RtwinError, r
from rtwin.strict import compare_runs

SIMULATIONS = 400
FOREST_TRIALS = 5
FIRST_SEED = 100_001
FORESTS = {"forest_regression": ["boston", "earthquakes"], "forest_classification": ["pima", "synth"]}
ONLY = {"forest_regression": "predictions", "forest_classification": None}
PORTS = {
    "the recipe": {},
    "max_features=1.0": {"max_features": 1.0},
    "min_samples_leaf=5": {"min_samples_leaf": 5},
}
VERDICTS = ("agrees", "open", "differs")


def verdict(r_runs, python_runs, **options):
    try:
        return "agrees" if compare_runs(r_runs, python_runs, **options) else "differs"
    except RtwinError:
        return "open"


def simulated():
    header("Values in a run", "Runs a side", "Python's gap, in SD", "Python's SD", *VERDICTS)
    normal = np.random.default_rng(0).normal
    for cells, runs, cases in [
        (1, 10, [(0, 1), (1, 1)]),
        (1, 30, [(0, 1), (1, 1), (2, 1), (0, 2), (0, 5)]),
        (1, 60, [(0, 1), (1, 1), (2, 1)]),
        (200, 10, [(0, 1), (0.5, 1), (1, 1), (0, 2), (0, 5)]),
    ]:
        for gap, spread in cases:
            trials = (
                verdict(list(normal(0, 1, (runs, cells))), list(normal(gap, spread, (runs, cells))))
                for _ in range(SIMULATIONS)
            )
            counts = Counter(trials)
            row(cells, runs, gap, spread, *(f"{counts[name] / SIMULATIONS:.1%}" for name in VERDICTS))


def forests():
    header("Comparison", "Data", "Port", *VERDICTS)
    for name, data_sets in FORESTS.items():
        pair = runpy.run_path(f"comparisons/{name}.py")
        size = len(pair["SEEDS"])
        for data_set in data_sets:
            counts = {port: Counter() for port in PORTS}
            for first in range(FIRST_SEED, FIRST_SEED + FOREST_TRIALS * size, size):
                seeds = list(range(first, first + size))
                inputs = {"data_set": data_set, "seeds": seeds}
                in_r = r.script(f"r_scripts/{name}.R", inputs=inputs, keep=["x", "y", "new_x", "runs"])
                data = in_r["x"].astype(float), in_r["y"].to_numpy(), in_r["new_x"].astype(float)
                for port, changes in PORTS.items():
                    runs = [
                        pair["grow"](*data, seed, **changes) for seed in (seeds[:10] if changes else seeds)
                    ]
                    counts[port][verdict(in_r["runs"], runs, only=ONLY[name])] += 1
            for port, tally in counts.items():
                row(name, data_set, port, *(tally[name] for name in VERDICTS))


if __name__ == "__main__":
    simulated()
    forests()
