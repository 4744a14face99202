"""The bridge against one Rscript a call, and against rpy2's pandas2ri: `python benchmarks/bridge.py`.

One part alone: `calls`, `pytest`, `rscript`, `frame` or `memory`.
pandas2ri runs in a second managed environment, which has the same R and rpy2, and pandas besides.
"""

import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from timing import header, race, ratio, row, seconds

ROWS = 1_000_000
SECONDS_OF_WORK = 1
LISTED = [
    *("arules", "e1071", "FNN", "glmnet", "infotheo", "kernlab", "party", "partykit", "pROC", "randomForest"),
    *("vegan", "yardstick", "MASS", "survival", "nnet", "rpart", "lattice", "Matrix", "nlme", "mgcv"),
    *("cluster", "boot", "class", "foreign"),
]
CALLS = {
    "lm": "fit <- lm(Sepal.Length ~ Petal.Width + Petal.Length, data = iris); coef(fit)",
    "lm, with every model field": "lm(Sepal.Length ~ Petal.Width + Petal.Length, data = iris)",
    "partykit's ctree": "library(partykit); tree <- ctree(Species ~ ., data = iris); width(tree)",
    "partykit's ctree, with every model field": "library(partykit); ctree(Species ~ ., data = iris)",
}


def mixed_frame():
    """Only types that pandas2ri can carry. One text column has no two values alike: the hard case."""
    rng = np.random.default_rng(1)
    return pd.DataFrame(
        {
            "x": rng.normal(size=ROWS),
            "y": rng.normal(size=ROWS),
            "gaps": np.where(rng.random(ROWS) < 0.1, np.nan, rng.random(ROWS)),
            "count": rng.integers(0, 1000, ROWS),
            "serial": np.arange(ROWS),
            "flag": rng.random(ROWS) < 0.5,
            "group": pd.Categorical(rng.choice(list("abcde"), ROWS)),
            "city": rng.choice(["Oslo", "Zürich", "Lima", "Kraków"], ROWS),
            "key": [f"id-{number}" for number in rng.permutation(ROWS)],
            "seen": pd.to_datetime(rng.integers(0, 2**30, ROWS), unit="s", utc=True).as_unit("ns"),
        }
    )


def work():
    """Python's half of a test. The Rscript engine starts its next R meanwhile."""
    deadline = time.perf_counter() + SECONDS_OF_WORK
    while time.perf_counter() < deadline:
        pass


def median_after_work(call, rounds=9):
    call()
    taken = []
    for _ in range(rounds):
        work()
        taken += race(call, rounds=1, warm=False)
    return statistics.median(taken)


def cold_rscript(code):
    """A function that runs the code in a new Rscript, of the same R and packages."""
    from rtwin import settings
    from rtwin.bridge.installation import runtime
    from rtwin.bridge.installation.supply import Supply

    supply = Supply(settings.current(), code)
    environment = supply.runtime.environment() | supply.library.variables()
    command = [runtime.program(supply.runtime.home, "Rscript"), "--vanilla", "-e", code]
    return partial(subprocess.run, command, env=environment, check=True, capture_output=True)


def small_calls(calls=CALLS, where=""):
    from rtwin import r

    header(
        f"Warm, isolated call{where}", "One Rscript a call", "rtwin", "Ratio", "rtwin, back to back", "Ratio"
    )
    for name, code in calls.items():
        rival, taken = race(cold_rscript(code), partial(r, code), rounds=15)
        [unbroken] = race(partial(r, code), rounds=15)
        row(
            name,
            seconds(rival),
            seconds(taken),
            ratio(rival, taken),
            seconds(unbroken),
            ratio(rival, unbroken),
        )


def test_warm_calls():
    """pytest runs this in the project that `calls_under_pytest` makes."""
    small_calls(
        {name: CALLS[name] for name in list(CALLS)[:2]}, f", under pytest with {len(LISTED)} r-packages"
    )


def calls_under_pytest():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pyproject.toml").write_text(f"[tool.rtwin]\nr-packages = {json.dumps(LISTED)}\n")
        Path(folder, "test_calls.py").write_text("from bridge import test_warm_calls\n")
        command = [sys.executable, "-m", "pytest", "-q", "-s", "-o", f"pythonpath={Path(__file__).parent}"]
        subprocess.run(command, cwd=folder, check=True)


def calls_without_fork():
    from rtwin import r

    header(
        f"With fork = false, and {SECONDS_OF_WORK} s of Python between calls",
        "One Rscript a call",
        "rtwin",
        "Ratio",
    )
    for name, code in CALLS.items():
        rival, taken = map(median_after_work, [cold_rscript(code), partial(r.options(fork=False), code)])
        row(name, seconds(rival), seconds(taken), ratio(rival, taken))


def time_pandas2ri():
    from rpy2.robjects import default_converter, pandas2ri

    frame = mixed_frame()
    with (default_converter + pandas2ri.converter).context() as converter:
        in_r = converter.py2rpy(frame)
        print(
            json.dumps(
                race(lambda: converter.py2rpy(frame), lambda: converter.rpy2py(in_r), rounds=1, warm=False)
            )
        )


def large_frame():
    from rtwin import r, settings
    from rtwin.bridge.installation import cache, managed
    from rtwin.bridge.installation.installer import Problem

    in_use = managed.choose(settings.current())
    [solution] = in_use.channel.solve(Problem((*in_use.solution.specs, "pandas 3.*", "pyarrow-core")))
    records = solution.records.values()
    prefix = in_use.channel.folder_for("envs", records)
    cache.made_once(prefix, lambda: in_use.channel.link(records, prefix))
    command = [prefix / "bin" / "R", "CMD", prefix / "bin" / "python", __file__, "pandas2ri"]
    rival_in, rival_out = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)

    frame = mixed_frame()
    way_in, both_ways = race(lambda: r("nrow(d)", d=frame), lambda: r("d", d=frame), rounds=7)
    header(f"{ROWS:,} x 10 mixed columns", "pandas2ri", "rtwin", "Ratio")
    row("to R (rtwin: the whole call)", seconds(rival_in), seconds(way_in), ratio(rival_in, way_in))
    way_out = both_ways - way_in
    row(
        "from R (rtwin: a round trip, less the way in)",
        seconds(rival_out),
        seconds(way_out),
        ratio(rival_out, way_out),
    )


def resident(process="self"):
    """Bytes of memory that a process holds now. Linux only."""
    return int(Path(f"/proc/{process}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def peak_memory():
    """How far each process grows in a round trip, sampled every millisecond. Run in a fresh process."""
    from rtwin import r

    frame = mixed_frame()
    r_before = r("as.numeric(strsplit(readLines('/proc/self/statm'), ' ')[[1]][2])") * os.sysconf(
        "SC_PAGE_SIZE"
    )
    python_before, python_peak, r_peak = resident(), 0, 0
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        pid = Path(folder, "pid")
        call = pool.submit(r.options(writable=[folder]), "cat(Sys.getpid(), file = pid); d", d=frame, pid=pid)
        while not wait([call], timeout=0.001).done:
            python_peak = max(python_peak, resident())
            with contextlib.suppress(OSError):
                r_peak = max(r_peak, resident(pid.read_text()))
        call.result()
    size = frame.memory_usage(deep=True).sum()
    header("Peak memory of a round trip", "MB", "Times the frame")
    growth = {"Python grows by": python_peak - python_before, "R grows by": r_peak - r_before}
    for name, amount in {"the frame": size, **growth}.items():
        row(name, f"{amount / 1e6:.0f}", f"{amount / size:.1f}x")


if __name__ == "__main__":
    parts = {
        "calls": small_calls,
        "pytest": calls_under_pytest,
        "rscript": calls_without_fork,
        "frame": large_frame,
    }
    if sys.argv[1:]:
        (parts | {"pandas2ri": time_pandas2ri, "memory": peak_memory})[sys.argv[1]]()
    else:
        for part in parts.values():
            part()
        subprocess.run([sys.executable, __file__, "memory"], check=True)
