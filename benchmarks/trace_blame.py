"""How often `rtwin trace` names the right statements: `trace_blame.py [SET or WORKLOAD or BUG ...]`.

Each bug of tests/cases/traced is planted alone, and the lines are read from the command's own results.json.
"""

import contextlib
import io
import json
import shutil
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from rtwin import cli

CASES = Path(__file__).parents[1] / "tests" / "cases" / "traced"


def plant(workload: Path, bug: dict | None, folder: Path) -> list[str]:
    """Copy the workload with this bug in it. Returns its two scripts."""
    shutil.copytree(workload, folder, dirs_exist_ok=True)
    if bug:
        file = folder / bug["python"][0]
        file.write_text(file.read_text("utf-8").replace(bug["old"], bug["new"]), "utf-8")
    return [next(folder.glob(pattern)).name for pattern in ("analysis.*", "port.*")]


def traced(workload: Path, bug: dict | None, folder: Path) -> tuple[int, str]:
    """The exit code, and results.json. R runs once for all the bugs that are planted in one folder."""
    printed, scripts = io.StringIO(), plant(workload, bug, folder)
    with (
        contextlib.chdir(folder),
        contextlib.redirect_stdout(printed),
        contextlib.redirect_stderr(io.StringIO()),
    ):
        return cli.main(["trace", *scripts, "--mode", "auto", "--json"]), printed.getvalue()


def candidates(part: object) -> list:
    """The pairs of statements that a trace names, wherever in results.json it stands."""
    if isinstance(part, dict) and part.get("trace"):
        return part["trace"]["candidates"]
    inner = part.values() if isinstance(part, dict) else part if isinstance(part, list) else ()
    return next(filter(None, map(candidates, inner)), [])


def ranks(results: str, bug: dict) -> list[int | None]:
    """For R and for Python: the place, from 1, of the right statement among those named."""
    found = []
    for side, language in enumerate(("r", "python")):
        file, first, last = bug[language]
        named = [pair[side] for pair in candidates(json.loads(results)) if pair[side]]
        is_right = [one["file"] == file and first <= one["line"] <= last for one in named]
        found.append(is_right.index(True) + 1 if any(is_right) else None)
    return found


def main(wanted: set[str], scratch: Path) -> None:
    from timing import header, row

    scores = defaultdict(list)
    for workload in sorted(path.parent for path in CASES.glob("*/bugs.json")):
        bugs = json.loads((workload / "bugs.json").read_text("utf-8"))
        bugs = [bug for bug in bugs if not wanted or wanted & {bug["set"], workload.name, bug["id"]}]
        if bugs and (status := traced(workload, None, scratch / workload.name)[0]):
            print(f"{workload.name}: the right port does not agree (exit code {status})")
        for bug in bugs:
            status, message = traced(workload, bug, scratch / workload.name)
            found = ranks(message, bug)
            scores[bug["set"]].append(found)
            if found != [1, 1]:
                print(
                    f"{workload.name}, {bug['id']}: exit code {status}, R at {found[0]}, Python at {found[1]}"
                )
    header("Bugs", "Planted", "Both statements first", "Both among those named")
    for name, found in scores.items():
        row(name, len(found), found.count([1, 1]), sum(None not in pair for pair in found))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(set(sys.argv[1:]), Path(folder))
