"""The command-line options that say how to read and compare results. `diff`, `run` and `trace` share them."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

INVARIANCES = ("sign", "labels", "order", "rotation")
SIDES = ("r", "python")

# The keywords of `rtwin.read`.
_READING: dict[str, dict[str, Any]] = {
    "sep": {"metavar": "CHAR", "help": "the field separator, such as ';' or tab"},
    "decimal": {"metavar": "CHAR", "help": "the decimal mark"},
    "na": {"metavar": "TEXT", "action": "append", "help": "text that means missing (repeatable)"},
    "header": {"action": argparse.BooleanOptionalAction, "help": "whether the first row holds the names"},
    "skip": {"metavar": "N", "type": int, "help": "lines to skip before the table"},
    "sheet": {"metavar": "NAME", "help": "the sheet of a workbook"},
    "encoding": {"metavar": "NAME", "help": "the text encoding, such as latin-1"},
}


@dataclass(frozen=True)
class Flag:
    """One use of an option. `--atol totals:gross:0.01` has the target "totals:gross" and the value 0.01."""

    keyword: str  # of `compare`
    target: str  # a result, a field, or both. Empty for all
    value: Any = None

    @property
    def option(self) -> str:
        return _option(self.keyword)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The flags are gathered in `flags`. `reading_of` gives the rest."""
    comparing = parser.add_argument_group("comparing", "Each may be repeated.")

    def add(keyword: str, parse: Callable[[str, str], Flag], metavar: str, text: str, **more: Any) -> None:
        convert = partial(parse, keyword)
        comparing.add_argument(
            _option(keyword), dest="flags", action="append", type=convert, metavar=metavar, help=text, **more
        )

    add("key", Flag, "COLUMN", "match rows on this column")
    add("by_position", Flag, "FIELD", "match rows by position", nargs="?", const=Flag("by_position", ""))
    add("rtol", _tolerance, "[FIELD:]X", "relative tolerance (default: 1e-8)")
    add("atol", _tolerance, "[FIELD:]X", "absolute tolerance")
    add("only", Flag, "FIELD", "compare nothing else")
    add("ignore", Flag, "FIELD", "leave it out")
    add("rename", _rename, "R_NAME=PYTHON_NAME", "pair two names")
    add("up_to", _invariance, "[FIELD:]WHAT", f"allow another {', '.join(INVARIANCES[:-1])} or rotation")
    parser.set_defaults(flags=[])
    reading = parser.add_argument_group(
        "reading", "For one side alone: --r-sep, --python-decimal, and so on."
    )
    for name, spec in _READING.items():
        reading.add_argument(f"--{name}", **spec)
        for side in SIDES:
            reading.add_argument(f"--{side}-{name}", **{**spec, "help": argparse.SUPPRESS})


def reading_of(given: argparse.Namespace) -> dict[str, Any]:
    """Keywords of `read` for both sides, and under "r" and "python" those for one of them."""
    both = {name: getattr(given, name) for name in _READING}
    return both | {side: {name: getattr(given, f"{side}_{name}") for name in _READING} for side in SIDES}


def _option(keyword: str) -> str:
    return "--" + keyword.replace("_", "-")


def _tolerance(keyword: str, text: str) -> Flag:
    target, _, number = text.rpartition(":")
    try:
        if 0 <= float(number) < float("inf"):
            return Flag(keyword, target, float(number))
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{number!r} is not a number of 0 or more")


def _invariance(keyword: str, text: str) -> Flag:
    target, _, invariance = text.rpartition(":")
    if invariance not in INVARIANCES:
        raise argparse.ArgumentTypeError(f"{invariance!r} is not one of {', '.join(INVARIANCES)}")
    return Flag(keyword, target, invariance)


def _rename(keyword: str, text: str) -> Flag:
    in_r, _, in_python = text.partition("=")
    if not (in_r and in_python):
        raise argparse.ArgumentTypeError(f"{text!r} is not R_NAME=PYTHON_NAME")
    return Flag(keyword, in_r, in_python)
