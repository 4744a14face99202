"""The command line of `rtwin diff`."""

import argparse
import warnings
from pathlib import Path

from rtwin.errors import RWarning
from rtwin.files import flags
from rtwin.results import journal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("r", type=Path, metavar="R_FILE")
    parser.add_argument("python", type=Path, metavar="PYTHON_FILE")
    parser.add_argument("--out", type=Path, metavar="DIR", help="also write the report to DIR")
    flags.add_arguments(parser)


def act(given: argparse.Namespace) -> int:
    from rtwin.report.command import run_and_report

    return run_and_report(given, lambda: [_group(given)])


def _group(given: argparse.Namespace) -> journal.Group:
    from rtwin import settings
    from rtwin.files.diff import diff
    from rtwin.report.provenance import digests

    # R reads an .rds file. Its warnings are printed from its call.
    with journal.listening() as entries, warnings.catch_warnings(action="ignore", category=RWarning):
        check = diff(given.r, given.python, reading=flags.reading_of(given), flags=given.flags)
    r, python = given.r.as_posix(), given.python.as_posix()
    hashes = digests(map(settings.current().locate, (r, python)))
    overview = journal.Overview(hashes=hashes, r_commands=(r,), python_commands=(python,))
    calls = tuple(entry for entry in entries if isinstance(entry, journal.RCall))
    return journal.Group(f"{r} against {python}", (check,), calls, overview)
