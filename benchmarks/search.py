"""How many planted bugs `--vary` catches, and whether it passes the right ports.

python benchmarks/search.py [FOLDER ...]

A folder holds a package or a script `analysis.R`, with `port.py` and `bugs.json`. The default is each
folder of benchmarks/planted, and tests/cases/ratebook, on which the search was tuned.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).parent
RTWIN = Path(sys.executable).with_name("rtwin")
# R's side of a package does not depend on the port, so the first run records it for the others.
SETTINGS = '[tool.rtwin]\nr-repos = []\nmode = "auto"\n'


def score(source: Path) -> tuple[bool, int, int]:
    """Whether the right port passes, how many bugs are caught, and how many there are."""
    right = (source / "port.py").read_text()
    bugs = json.loads((source / "bugs.json").read_text())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if (source / "DESCRIPTION").exists():
            shutil.copytree(source, folder / source.name)
            command = [RTWIN, "package", f"./{source.name}", "port.py", "--vary"]
        else:
            shutil.copytree(source, folder, dirs_exist_ok=True)
            command = [RTWIN, "run", "analysis.R", "port.py", "--vary"]
        (folder / "pyproject.toml").write_text(SETTINGS)

        def exit_code(label: str, port: str, *options: str) -> int:
            (folder / "port.py").write_text(port)
            started = time.monotonic()
            done = subprocess.run([*command, *options], cwd=folder, capture_output=True, timeout=900)
            print(f"  {label}: exit {done.returncode}, {time.monotonic() - started:.0f} s", flush=True)
            for line in done.stdout.decode().splitlines():
                if "The real data shows" in line or "found by the search" in line:
                    print(f"    {line.strip()}", flush=True)
            return done.returncode

        print(source.name)
        passes = exit_code("the right port", right) == 0
        caught = 0
        for bug in bugs:
            # The other functions of a package are as in the right port.
            only = ["--only", bug["witness"].partition("(")[0]] if "package" in command else []
            caught += exit_code(bug["id"], right.replace(bug["old"], bug["new"]), *only) == 1
    return passes, caught, len(bugs)


def main() -> int:
    planted = sorted(file.parent for file in HERE.glob("planted/*/bugs.json"))
    folders = [Path(name) for name in sys.argv[1:]] or [HERE.parent / "tests/cases/ratebook", *planted]
    scores = {folder.name: score(folder) for folder in folders}
    for name, (passes, caught, total) in scores.items():
        print(f"{name}: {caught} of {total} caught; the right port {'passes' if passes else 'FAILS'}")
    return 0 if all(passes for passes, _, _ in scores.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
