"""1,000 small calls through `twin` and `rtwin package`, against one Rscript for each call."""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rtwin import settings, twin
from rtwin.bridge.installation.supply import Supply

CALLS, SAMPLED, ROUNDS = 1000, 10, 3
EXAMPLE = Path(__file__).parents[1] / "tests" / "packages"


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def main(folder):
    shutil.copytree(EXAMPLE / "premium", folder / "premium", ignore=shutil.ignore_patterns("tests", "*.Rd"))
    (folder / "port.py").write_text("def tax_on(net, vat_rate=0.2):\n    return net * vat_rate\n")
    loop = f"for (i in 1:{CALLS}) taxOn(c(i, 2.5), 0.07)"
    (folder / "premium/man/tax.Rd").write_text(f"\\name{{tax}}\\title{{Tax}}\\examples{{{loop}}}\n")
    settings.activate(settings.load(folder, r_packages=["./premium"]))
    supply = Supply(settings.current(), "library(premium)")
    rscript = [supply.runtime.home / "bin" / "Rscript", "-e", "premium::taxOn(c(1, 2.5), 0.07)"]
    environment = dict(supply.runtime.pinned) | supply.library.variables()

    def one_rscript_each():
        for _ in range(SAMPLED):
            subprocess.run(rscript, env=environment, check=True, capture_output=True)

    def by_twin():
        import numpy as np

        both = twin("premium::taxOn", lambda net, vat_rate: net * vat_rate)
        for at in range(CALLS):
            both(np.array([at, 2.5]), vat_rate=0.07)

    def by_command():
        command = [sys.executable, "-c", "import sys, rtwin.cli; sys.exit(rtwin.cli.main())", "package"]
        arguments = ["./premium", "port", "--only", "taxOn"]
        done = subprocess.run([*command, *arguments], cwd=folder, capture_output=True, check=True)
        assert f"{CALLS:,} calls".encode() in done.stdout, done

    ways = {
        "twin": by_twin,
        "rtwin package, from its start": by_command,
    }
    # The ways take turns, so that other work on the machine slows them alike.
    times = {name: [] for name in ("Rscript", *ways)}
    for _ in range(ROUNDS):
        times["Rscript"].append(seconds(one_rscript_each) / SAMPLED * CALLS)
        for name, work in ways.items():
            times[name].append(seconds(work))
    baseline = min(times.pop("Rscript"))
    print(f"one Rscript a call (from {SAMPLED})  {baseline:.1f} s")
    for name, taken in times.items():
        print(f"{name:<32}{min(taken):.2f} s  {baseline / min(taken):.0f}x")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
