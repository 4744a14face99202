"""The command line of `rtwin package`."""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from rtwin import settings
from rtwin.bridge.processes import workers
from rtwin.errors import RtwinError
from rtwin.message import Message, Name
from rtwin.packages.pair import PackagePair, is_package_table
from rtwin.results.journal import Group


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("r_package", metavar="R_PACKAGE", help="its name, or the folder of its source")
    add("python_module", metavar="PYTHON_MODULE", help="its name, or its file")
    add("--only", action="append", default=[], metavar="FUNCTION", help="judge nothing else (repeatable)")
    add(
        "--ignore",
        action="append",
        default=[],
        metavar="NAME",
        help="exclude a function or a test file (repeatable)",
    )
    add("--vary", action="store_true", help="search for arguments on which the two differ")
    add(
        "--explain", action="store_true", help="rerun R with small changes, to find the cause of a difference"
    )
    add("--python", metavar="PATH", help="the Python, or the virtual environment, that runs the port")
    add("--mode", choices=settings.MODES, help="whether to run R, or to use its recording")
    add("--rtol", type=float, metavar="X", help="relative tolerance (default: 1e-8)")
    add("--atol", type=float, metavar="X", help="absolute tolerance")
    add("--out", type=Path, metavar="DIR", help="also write the report to DIR")


def act(given: argparse.Namespace) -> int:
    with settings.held(mode=given.mode):
        with workers.starting(settings.current()):  # R takes as long to start as pandas does to import.
            from rtwin.packages.validation import group_of
            from rtwin.report.command import run_and_report

        def produce() -> Iterator[Group]:
            yield group_of(_pair(given))

        return run_and_report(given, produce)


def _pair(given: argparse.Namespace) -> PackagePair:
    pair = stated_pair(given.r_package, given.python_module)
    only, ignore = (
        tuple(name for one in names for name in one.split(",")) for names in (given.only, given.ignore)
    )
    tolerances = {name: value for name in ("rtol", "atol") if (value := getattr(given, name)) is not None}
    return replace(
        pair,
        python=given.python or pair.python,
        only=only or pair.only,
        ignore=(*(name for name in pair.ignore if name not in only), *ignore),
        mode=given.mode or pair.mode,
        vary=given.vary or pair.vary,
        explain=given.explain or pair.explain,
        compare={**pair.compare, **tolerances},
    )


def stated_pair(r_package: str, python_module: str) -> PackagePair:
    """The pair in pyproject.toml that names these two, or else one with no options."""
    in_force = settings.current()

    def places(*names: str) -> list[Path]:
        return [in_force.locate(name.removesuffix(".py")) for name in names]

    tables = {name: table for name, table in in_force.pairs.items() if is_package_table(table)}
    pairs = [PackagePair.from_table(name, table) for name, table in tables.items()]
    found = [
        one for one in pairs if places(one.r_package, one.python_module) == places(r_package, python_module)
    ]
    if len(found) > 1:
        problem = "The pairs {} and {} both name these two. Choose one with rtwin run."
        raise RtwinError(Message(problem, Name(found[0].name), Name(found[1].name)))
    return found[0] if found else PackagePair(r_package, python_module)
