"""The command line of `rtwin package`."""

import argparse
import os
from pathlib import Path

from rtwin import settings
from rtwin.bridge.processes import workers
from rtwin.errors import RtwinError
from rtwin.results import journal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("r_package", metavar="R_PACKAGE", help="its name, or the folder of its source")
    parser.add_argument("python_module", metavar="PYTHON_MODULE", help="its name, or its file")
    parser.add_argument("--only", action="append", metavar="FUNCTION", help="check nothing else (repeatable)")
    parser.add_argument("--ignore", action="append", metavar="FUNCTION", help="leave it out (repeatable)")
    parser.add_argument("--vary", action="store_true", help="also try each call on harder inputs")
    parser.add_argument("--rtol", type=float, metavar="X", help="relative tolerance (default: 1e-8)")
    parser.add_argument("--atol", type=float, metavar="X", help="absolute tolerance")
    parser.add_argument("--out", type=Path, metavar="DIR", help="also write the report to DIR")


def act(given: argparse.Namespace) -> int:
    from rtwin.report import files

    os.environ["MPLBACKEND"] = "Agg"  # A window that the port opened would wait for somebody to close it.
    title = f"{given.r_package} against {given.python_module}"
    return files.report(lambda: _validate(given), (), given.out, given.command, scripts=False, title=title)


def _validate(given: argparse.Namespace) -> None:
    with workers.starting(settings.current()):  # R takes as long to start as pandas does to import.
        from rtwin.packages.validation import Validation

    only, ignore = (
        [name for one in names or () for name in one.split(",")] for names in (given.only, given.ignore)
    )
    options = {"rtol": given.rtol, "atol": given.atol}
    result = Validation(
        given.r_package, given.python_module, only=only, ignore=ignore, vary=given.vary, options=options
    ).result
    for check in result.checks.values():
        journal.add(check)
    journal.add(result.overview)
    if all(check.no_verdict == "no case" for check in result.checks.values()):
        raise RtwinError("Nothing to compare: no example or test has a call that can be replayed.")
