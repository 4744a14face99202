"""The command line of `rtwin run`, which `rtwin trace` shares."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rtwin import settings
from rtwin.files.command import add_file_options, compare_and_report
from rtwin.results import confidential, journal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("r", type=Path, metavar="SCRIPT.R", help="a script, or an .Rmd or .qmd document")
    parser.add_argument("python", type=Path, metavar="SCRIPT.py", help="a script, or an .ipynb notebook")
    parser.add_argument(
        "--python",
        dest="interpreter",
        metavar="PATH",
        help="the Python, or the environment, that runs the port (default: the active one, else rtwin's)",
    )
    parser.add_argument(
        "--cwd",
        type=Path,
        metavar="DIR",
        help="the folder to copy and run in (default: each script's project)",
    )
    parser.add_argument("--until", metavar="LABEL", help="the last chunk of the document to run")
    parser.add_argument(
        "--skip-chunk", action="append", default=[], metavar="LABEL", help="a chunk to leave out (repeatable)"
    )
    parser.add_argument(
        "--explain",
        action="store_true",
        help="rerun R with small changes, to find one that gives Python's answer",
    )
    add_file_options(parser)
    parser.epilog = "STEM:COLUMN names a column of one file; --only and --ignore also take a file."


def act(given: argparse.Namespace) -> int:
    from rtwin.scripts.run import run

    # An explanation starts from the statement at fault, so it takes a trace.
    return traced(given) if _explains(given) else _reported(run, given)


def traced(given: argparse.Namespace) -> int:
    from rtwin.scripts.trace import trace

    return _reported(lambda scripts, **options: trace(scripts, explain=_explains(given), **options), given)


def _explains(given: argparse.Namespace) -> bool:
    return given.explain or settings.current().explain


def _reported(command: Callable[..., None], given: argparse.Namespace) -> int:
    from rtwin.scripts.running import Scripts

    def run(r: Path, python: Path, **options: Any) -> None:
        locate = settings.current().locate
        cwd = given.cwd and locate(given.cwd)
        scripts = Scripts(
            locate(r), locate(python), cwd, given.interpreter, given.until, tuple(given.skip_chunk)
        )
        command(scripts, **options)

    with journal.listening() as entries:
        status = compare_and_report(run, given, scripts=True)
    comparisons = [entry.comparison for entry in entries if isinstance(entry, journal.Check)]
    if not _explains(given) and any(one is not None and not one.agrees for one in comparisons):
        typed = confidential.label(given.command)
        if given.name == "run":
            print(f"To find the line: {typed.replace('rtwin run', 'rtwin trace', 1)}")
        print(f"To find the cause: {typed} --explain")
    return status
