"""The command line of `rtwin run` and `rtwin trace`."""

import argparse
from pathlib import Path

from rtwin.scripts import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "what",
        nargs="*",
        metavar="PAIR | SCRIPT.R SCRIPT.py",
        help="pairs of pyproject.toml (default: all), each as NAME or NAME:DATA_SET; or two scripts",
    )
    parser.add_argument("--out", type=Path, metavar="DIR", help="also write the report to DIR")
    options.add_arguments(parser)
    parser.epilog = (
        "Where an option takes a FIELD or COLUMN, RESULT:FIELD means that of one result. "
        "--only and --ignore also take a result, a folder or a glob."
    )


def act(given: argparse.Namespace) -> int:
    from rtwin import settings
    from rtwin.pairs.selection import groups
    from rtwin.report.command import run_and_report

    with settings.held(mode=given.mode):
        return run_and_report(given, lambda: groups(given))
