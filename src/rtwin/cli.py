"""The `rtwin` command. Each subcommand lives with its feature, and is imported only when it is chosen."""

import argparse
import io
import os
import shlex
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from rtwin.errors import RtwinError
from rtwin.results import confidential
from rtwin.settings.addresses import without_credentials

EXIT_CODES = "Exit codes: 0 agree, 1 differ, 2 could not run or compare."

# Each module has add_arguments(parser), and act(given), which returns the exit code.
COMMANDS = {
    "run": (
        "rtwin.scripts.command",
        "run two scripts in scratch copies, and compare what they write",
    ),
    "trace": ("rtwin.scripts.trace_command", "as run, and name the statements at which the two first part"),
    "package": ("rtwin.packages.command", "replay the calls in an R package's examples and tests on a port"),
    "diff": ("rtwin.files.command", "compare two result files"),
    "report": ("rtwin.pytest_plugin.command", "run comparisons through pytest, and write the report"),
    "merge": ("rtwin.report.merge_command", "merge the reports of shards, or of several versions of R"),
    "doctor": ("rtwin.doctor", "show which R, rpy2 and packages are in use, and the fix for what is missing"),
}


def main(argv: Sequence[str] | None = None) -> int:
    typed = list(sys.argv[1:] if argv is None else argv)
    split = typed.index("--") if typed[:1] == ["report"] and "--" in typed else len(typed)
    _escape_what_the_console_lacks()
    try:
        given = _parser(chosen=typed[0] if typed else None).parse_args(typed[:split])
        given.command = without_credentials(shlex.join(["rtwin", *typed]))
        given.for_pytest = typed[split + 1 :]
        with suppress(RtwinError):  # each command has its own way to report broken settings
            confidential.learn(typed=given.command)
        code = given.act(given)
        sys.stdout.flush()
        return code
    except KeyboardInterrupt:
        print("rtwin: interrupted.", file=sys.stderr)
    except BrokenPipeError:  # as when the output goes to `head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes it again as it exits
        print("rtwin: stopped, since a pipe was closed at its other end.", file=sys.stderr)
    except Exception as error:  # Python's own exit code for this is 1, which would say "differ"
        _print_error(error)
    return 2


def _print_error(error: Exception) -> None:
    try:
        text = confidential.error(error)
    except RtwinError as unreadable_settings:
        text = str(unreadable_settings)
    if isinstance(error, RtwinError):
        print(f"rtwin: {text}", file=sys.stderr)
    else:
        traceback.print_tb(error.__traceback__)
        print(f"{type(error).__name__}: {text}", file=sys.stderr)


def _escape_what_the_console_lacks() -> None:
    """A letter that the console's code page lacks is printed as its escape, and stops nothing."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def _parser(chosen: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "rtwin", description="Run R and Python side by side, and say whether they agree.", epilog=EXIT_CODES
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show rtwin's version and exit")
    commands = parser.add_subparsers(dest="name", required=True, metavar="COMMAND")
    for name, (home, summary) in COMMANDS.items():
        description = f"{summary[0].upper()}{summary[1:]}."
        command = commands.add_parser(name, help=summary, description=description)
        if name == chosen:
            module = import_module(home)
            module.add_arguments(command)
            command.set_defaults(act=module.act)
            command.epilog = f"{command.epilog or ''} {EXIT_CODES}".lstrip()
    return parser


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"rtwin {version('rtwin')}")
        parser.exit()
