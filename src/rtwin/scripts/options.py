"""The options of `rtwin run` and `rtwin trace`."""

import argparse
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rtwin import settings
from rtwin.files import flags
from rtwin.files.flags import Flag


@dataclass(frozen=True)
class RunOptions:
    """How two sides' results are compared, and what is done besides."""

    flags: tuple[Flag, ...] = ()
    reading: Mapping[str, Any] = field(default_factory=dict)  # as `flags.reading_of` gives it
    strict: bool = False
    trace: bool = False
    explain: bool = False
    vary: bool = False

    @classmethod
    def of(cls, given: argparse.Namespace, *, trace: bool) -> "RunOptions":
        # An explanation starts from the statement at fault, so it takes a trace.
        explain = given.explain or settings.current().explain
        return cls(
            tuple(given.flags), flags.reading_of(given), given.strict, trace or explain, explain, given.vary
        )

    @property
    def rtol(self) -> float | None:
        """The relative tolerance that holds for all results, if one was given."""
        general = [flag.value for flag in self.flags if flag.keyword == "rtol" and not flag.target]
        return general[-1] if general else None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The options that a pair in pyproject.toml takes too."""
    parser.add_argument(
        "--python",
        dest="interpreter",
        metavar="PATH",
        help="the Python, or the environment, that runs the port (default: the active one, else rtwin's)",
    )
    parser.add_argument(
        "--cwd", type=Path, metavar="DIR", help="the folder to copy and run in (default: the project)"
    )
    parser.add_argument("--mode", choices=settings.MODES, help="whether R is run, recorded or replayed")
    parser.add_argument("--until", metavar="LABEL", help="the last chunk of the document to run")
    parser.add_argument(
        "--skip-chunk", action="append", default=[], metavar="LABEL", help="a chunk to leave out (repeatable)"
    )
    parser.add_argument(
        "--strict",
        action="store_true",
        help="count another folder, format, column order or spelling of a name as a difference",
    )
    parser.add_argument(
        "--explain",
        action="store_true",
        help="rerun R with small changes, to find one that gives Python's answer",
    )
    parser.add_argument(
        "--vary",
        action="store_true",
        help="edit copies of the input files, to find data on which they differ",
    )
    flags.add_arguments(parser)
