"""The command line of `rtwin report`."""

import argparse
from pathlib import Path

from rtwin.settings import MODES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Anything after -- goes to pytest."
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="tests to run (default: the bundled catalogue)"
    )
    parser.add_argument("--out", type=Path, default=Path("reports"), metavar="DIR", help="default: reports")
    parser.add_argument("-k", dest="keyword", metavar="EXPR", help="only the tests that match, as in pytest")
    parser.add_argument(
        "--pair",
        action="append",
        default=[],
        metavar="NAME",
        help="only this pair of the catalogue, such as pca",
    )
    parser.add_argument(
        "--mode",
        choices=MODES,
        help="run R; also record its answers; replay them without R; or replay only those that are fresh",
    )
    parser.add_argument(
        "-n",
        "--jobs",
        type=_positive,
        metavar="N",
        help="processes (default: every core for the whole catalogue, else 1)",
    )
    parser.add_argument(
        "--explain", action="store_true", help="where a check differs, rerun R with small changes to find why"
    )
    parser.add_argument("--junit-xml", metavar="FILE", help="also write JUnit XML")
    parser.add_argument(
        "--remove-unused", action="store_true", help="remove recordings that a full run did not use"
    )


def act(given: argparse.Namespace) -> int:
    from rtwin.pytest_plugin import launch

    options = [*(["-k", given.keyword] if given.keyword else []), *given.for_pytest]
    options += [f"--junit-xml={given.junit_xml}"] if given.junit_xml else []
    options += ["--rtwin-explain"] if given.explain else []
    options += ["--rtwin-remove-unused"] if given.remove_unused else []
    # The user's tests may not be safe to run side by side, and one process is quicker for a few pairs.
    jobs = given.jobs or (None if given.paths or given.keyword or given.pair else launch.cores())
    code = launch.report(
        given.paths,
        given.out,
        pairs=given.pair,
        mode=given.mode,
        jobs=jobs,
        options=options,
        command=given.command,
    )
    if given.json:
        given.results_json = (given.out / "results.json").read_text("utf-8")
    return code


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number, 1 or more")
    return int(text)
