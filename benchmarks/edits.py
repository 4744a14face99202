"""What an edit to the port costs under the mode "auto": `python benchmarks/edits.py`.

The times are of the processor, in all processes.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from timing import header, row, seconds

R = """sales <- read.csv("sales.csv")
sales$gross <- sales$amount * 1.2
write.csv(aggregate(gross ~ region, sales, sum), "totals.csv", row.names = FALSE)
"""
PORT = """import pandas as pd
sales = pd.read_csv("sales.csv")
sales["gross"] = sales.amount * 1.21
sales.groupby("region").gross.sum().to_csv("totals.csv")
"""
RTWIN = Path(sys.executable).with_name("rtwin")


def processor_seconds(command, folder, rounds=3):
    taken = []
    for _ in range(rounds):
        with (folder / "port.py").open("a") as port:
            port.write("# edited\n")
        before = os.times()
        done = subprocess.run(command, cwd=folder, capture_output=True)
        assert done.returncode < 2, done
        after = os.times()
        taken.append(
            after.children_user + after.children_system - before.children_user - before.children_system
        )
    return statistics.median(taken)


def main():
    header("Rows of input", "The port alone", "`run` adds", "`trace` adds", "Recording of `run`")
    for rows in 1_000, 1_000_000:
        with tempfile.TemporaryDirectory() as name:
            folder, rng = Path(name), np.random.default_rng(1)
            sales = pd.DataFrame({"region": rng.integers(0, 50, rows), "amount": rng.random(rows).round(2)})
            sales.to_csv(folder / "sales.csv", index=False)
            (folder / "a.R").write_text(R)
            (folder / "port.py").write_text(PORT)
            alone, added = processor_seconds([sys.executable, "port.py"], folder), []
            (folder / "totals.csv").unlink()
            for how in "run", "trace":
                command = [RTWIN, how, "a.R", "port.py", "--mode", "auto"]
                subprocess.run(command, cwd=folder, capture_output=True)
                added.append(processor_seconds(command, folder) - alone)
            size = sum(file.stat().st_size for file in folder.glob("fixtures/recordings/*.json"))
            row(f"{rows:,}", *map(seconds, (alone, *added)), f"{size / 1000:.1f} kB")


if __name__ == "__main__":
    main()
