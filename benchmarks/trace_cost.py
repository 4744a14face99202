"""The time and memory of `rtwin trace` against `rtwin run`: `trace_cost.py [ROWS]`.

The parcels workload is repeated to 500,000 rows, with one bug planted. Memory is the peak, over time, of the
proportional set sizes of all the command's processes. It needs psutil, and Linux.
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

BUGS = ("cut-left-closed", "keep-last")  # one of values, one of rows


def enlarge(file: Path, rows: int) -> None:
    small = pd.read_csv(file, dtype=str, keep_default_na=False)
    large = small.iloc[np.arange(rows) % len(small)].copy()
    large["ParcelID"] += [f"-{at // len(small)}" for at in range(rows)]
    large.to_csv(file, index=False)


def measured(command: list[str], folder: str) -> tuple[float, float, float, str]:
    """Wall seconds, processor seconds, peak megabytes, and what it printed."""
    started, peak, busy = time.perf_counter(), 0, {}
    program = [sys.executable, "-c", "import sys, rtwin.cli; sys.exit(rtwin.cli.main())", *command]
    with psutil.Popen(program, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(one.memory_full_info().pss for one in family))
                busy |= {one.pid: sum(one.cpu_times()[:2]) for one in family}
            time.sleep(0.2)
        return time.perf_counter() - started, sum(busy.values()), peak / 1e6, process.stdout.read()


def looping(folder: Path) -> None:
    """A million steps on each side, with a call, a branch and a growing list."""
    body = "step <- i %% 7 / 2\n  if (step > 1) total <- total + step\n  sums[i] <- total"
    steps = f"for (i in 1:1e6) {{\n  {body}\n}}"
    (folder / "a.R").write_text(f"total <- 0\nsums <- numeric(1e6)\n{steps}\n", "utf-8")
    lines = [
        "def half(v):\n    return v / 2",
        "total, sums = 0, []",
        "for i in range(1, 10**6 + 1):\n    step = half(i % 7)",
        "    if step > 1:\n        total += step\n    sums.append(total)\n",
    ]
    (folder / "p.py").write_text("\n".join(lines), "utf-8")


def cost_of_a_loop() -> None:
    header("Work", "run", "trace", "Processor time")
    with tempfile.TemporaryDirectory() as folder:
        looping(Path(folder))
        run, trace = (measured([command, "a.R", "p.py"], folder)[1] for command in ("run", "trace"))
    row("a loop of a million steps", f"{run:.1f} s", f"{trace:.1f} s", f"{trace / run:.2f}x")


def main(rows: int) -> None:
    bugs = json.loads((CASES / "parcels" / "bugs.json").read_text("utf-8"))
    header("Bug", "run", "trace", "Time", "Processor time", "Memory", "Right statements first")
    for bug in (bug for bug in bugs if bug["id"] in BUGS):
        with tempfile.TemporaryDirectory() as folder:
            scripts = plant(CASES / "parcels", bug, Path(folder))
            measured(["run", *scripts], folder)  # R's packages are installed, and files are cached
            enlarge(Path(folder, "data", "parcels.csv"), rows)
            run, trace = (measured([command, *scripts], folder) for command in ("run", "trace"))
        costs = (f"{one[0]:.1f} s, {one[2]:,.0f} MB" for one in (run, trace))
        ratios = (f"{trace[at] / run[at]:.2f}x" for at in range(3))
        row(bug["id"], *costs, *ratios, ranks(trace[3], bug) == [1, 1])


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 500_000)
    cost_of_a_loop()
