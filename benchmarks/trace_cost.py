"""The time and memory of `rtwin trace` against `rtwin run`, on a long, a wide and a looping script.

Each port has one bug. Memory is the peak, over time, of the proportional set sizes of all the command's
processes. It needs psutil, and Linux. Name a workload, such as `wide`, to run only that.
"""

import contextlib
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from timing import header, row
from trace_blame import CASES, plant, ranks

WIDE_R = """d <- read.csv("data.csv")
high <- aggregate(d[-1], d["group"], max)
low <- aggregate(d[-1], d["group"], min)
spread <- cbind(high[1], high[-1] - low[-1])
write.csv(spread, "spread.csv", row.names = FALSE)
"""
WIDE_PORT = """import pandas as pd
d = pd.read_csv("data.csv")
high = d.groupby("group").max()
low = d.groupby("group").median()
spread = high - low
spread.to_csv("spread.csv")
"""
LOOP_R = """total <- 0
sums <- numeric(STEPS)
for (i in seq_along(sums)) {
  step <- i %% 7 / 2
  if (step > 1) total <- total + step
  sums[i] <- total
}
"""
LOOP_PORT = """def half(v):
    return v / 2
total, sums = 0, []
for i in range(1, STEPS + 1):
    step = half(i % 7)
    if step >= 1:
        total += step
    sums.append(total)
"""


def long(folder: Path, rows: int) -> tuple[list[str], dict]:
    """The parcels workload, with its rows repeated. Returns the two scripts, and the bug."""
    bugs = json.loads((CASES / "parcels" / "bugs.json").read_text("utf-8"))
    [bug] = (bug for bug in bugs if bug["id"] == "keep-last")
    scripts, file = plant(CASES / "parcels", bug, folder), folder / "data" / "parcels.csv"
    small = pd.read_csv(file, dtype=str, keep_default_na=False)
    large = small.iloc[np.arange(rows) % len(small)].copy()
    large["ParcelID"] += [f"-{at // len(small)}" for at in range(rows)]
    large.to_csv(file, index=False)
    return scripts, bug


def wide(folder: Path, columns: int) -> tuple[list[str], dict]:
    data = pd.DataFrame(np.random.default_rng(1).normal(size=(180, columns)).round(4)).add_prefix("x")
    data.insert(0, "group", np.arange(180) % 12)
    data.to_csv(folder / "data.csv", index=False)
    return written(folder, WIDE_R, WIDE_PORT), {"r": ["a.R", 3, 3], "python": ["p.py", 4, 4]}


def loop(folder: Path, steps: int) -> tuple[list[str], dict]:
    scripts = written(folder, *(code.replace("STEPS", str(steps)) for code in (LOOP_R, LOOP_PORT)))
    return scripts, {"r": ["a.R", 5, 5], "python": ["p.py", 6, 7]}


def written(folder: Path, r: str, python: str) -> list[str]:
    (folder / "a.R").write_text(r, "utf-8")
    (folder / "p.py").write_text(python, "utf-8")
    return ["a.R", "p.py"]


def measured(command: list[str], folder: str) -> tuple[float, float, float, str]:
    """Wall seconds, processor seconds, peak megabytes, and results.json."""
    started, peak, busy = time.perf_counter(), 0, {}
    program = [Path(sys.executable).with_name("rtwin"), *command, "--json"]
    with tempfile.TemporaryFile("w+") as printed:
        process = psutil.Popen(program, cwd=folder, stdout=printed, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(one.memory_full_info().pss for one in family))
                busy |= {one.pid: sum(one.cpu_times()[:2]) for one in family}
            time.sleep(0.1)
        printed.seek(0)
        return time.perf_counter() - started, sum(busy.values()), peak / 1e6, printed.read()


def main(wanted: list[str]) -> None:
    workloads = [
        (long, 500_000, "rows"),
        *((wide, columns, "columns") for columns in (500, 2000, 8000)),
        (loop, 1_000_000, "steps of a loop"),
    ]
    header("Work", "run", "trace", "Time", "Processor time", "Memory", "Right statements first")
    for make, size, unit in (one for one in workloads if not wanted or one[0].__name__ in wanted):
        with tempfile.TemporaryDirectory() as folder:
            scripts, bug = make(Path(folder), size)
            measured(["run", *scripts], folder)  # R's packages are installed, and files are cached
            run, trace = (measured([command, *scripts], folder) for command in ("run", "trace"))
        ratios = (f"{trace[at] / run[at]:.1f}x" for at in range(3))
        is_right = "yes" if ranks(trace[3], bug) == [1, 1] else "no"
        row(f"{size:,} {unit}", f"{run[0]:.1f} s", f"{trace[0]:.1f} s", *ratios, is_right)


if __name__ == "__main__":
    main(sys.argv[1:])
