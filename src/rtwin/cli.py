"""The `rtwin` command. Each subcommand lives with its feature, and is imported only when it is chosen."""

import argparse
import io
import os
import shlex
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from types import ModuleType
from typing import NoReturn

from rtwin import settings
from rtwin.errors import RtwinError
from rtwin.results import confidential
from rtwin.results.exit_code import NO_VERDICT
from rtwin.settings.addresses import without_credentials

EXIT_CODES = "Exit codes: 0 agree, 1 differ, 2 no verdict, or could not run."

COMMANDS = {
    "run": "run the project's pairs, or two scripts, and compare their results",
    "trace": "as run, and name the statements at which the two first differ",
    "package": "replay the calls in an R package's examples and tests on a port",
    "diff": "compare two result files",
    "report": "run tests through pytest, and write the report",
    "merge": "merge the reports of shards, or of several versions of R",
    "doctor": "show which R, rpy2 and packages are in use, and the fix for what is missing",
}


def main(argv: Sequence[str] | None = None) -> int:
    typed = list(sys.argv[1:] if argv is None else argv)
    split = typed.index("--") if typed[:1] == ["report"] and "--" in typed else len(typed)
    given = argparse.Namespace(
        command=without_credentials(shlex.join(["rtwin", *typed])),
        for_pytest=typed[split + 1 :],
        results_json="",  # a command that has results puts the text of results.json here
        problem="",
    )
    _escape_what_the_console_lacks()
    words = typed[:split]
    as_json = {"--json", "--jso", "--js"} & set(words)  # argparse takes a flag's start for the flag
    if not as_json or {"-h", "--help"} & set(words):
        return _run(words, given)
    with _stdout_to_stderr():
        try:
            code = _run(words, given)
        except SystemExit as stop:  # argparse has printed the usage
            code, given.problem = NO_VERDICT, getattr(stop, "problem", "The command stopped early.")
        if not given.results_json:
            from rtwin.report.document import without_results

            given.results_json = without_results(given.command, code, given.problem)
    sys.stdout.write(given.results_json)
    return code


def _run(words: list[str], given: argparse.Namespace) -> int:
    with ExitStack() as stack:
        return _act(words, given, stack)


def _act(words: list[str], given: argparse.Namespace, stack: ExitStack) -> int:
    """Settings that go on the `stack` stay in force while an error is printed."""
    try:
        module = _parse(words, given)
        if settings.is_confidential(word.rpartition("=")[2].partition("::")[0] for word in words[1:]):
            stack.enter_context(settings.held(confidential=True))
        with suppress(RtwinError):  # each command has its own way to report broken settings
            confidential.learn(typed=given.command)
        code: int = module.act(given)
        sys.stdout.flush()
        return code
    except KeyboardInterrupt:
        given.problem = "interrupted."
        print("rtwin: interrupted.", file=sys.stderr)
    except BrokenPipeError:  # as when the output goes to `head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes it again as it exits
        print("rtwin: stopped, since a pipe was closed at its other end.", file=sys.stderr)
    except Exception as error:  # Python's own exit code for this is 1, which would say "differ"
        given.problem = _print_error(error)
    return NO_VERDICT


@contextmanager
def _stdout_to_stderr() -> Iterator[None]:
    """For child processes and compiled code too, which write to the file descriptor."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)


def _print_error(error: Exception) -> str:
    """Returns the text that it printed, without the traceback."""
    try:
        text = confidential.error(error)
    except RtwinError as unreadable_settings:
        text = str(unreadable_settings)
    if isinstance(error, RtwinError):
        print(f"rtwin: {text}", file=sys.stderr)
    else:
        traceback.print_tb(error.__traceback__)
        text = f"{type(error).__name__}: {text}"
        print(text, file=sys.stderr)
    return text


def _escape_what_the_console_lacks() -> None:
    """A letter that the console's code page lacks is printed as its escape, and stops nothing."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def _parse(words: list[str], given: argparse.Namespace) -> ModuleType:
    """Put the arguments in `given`. Returns the command's module."""
    parser = _CommandParser(
        "rtwin", description="Run R and Python side by side, and say whether they agree.", epilog=EXIT_CODES
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show rtwin's version and exit")
    commands = parser.add_subparsers(dest="name", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
    parser.parse_args(words[:1], given)

    module, command = _module_of(given.name), commands.choices[given.name]
    module.add_arguments(command)
    command.add_argument(
        "--json", action="store_true", help="print results.json, and nothing else, on standard output"
    )
    command.epilog = f"{command.epilog or ''} {EXIT_CODES}".lstrip()
    command.parse_intermixed_args(words[1:], given)  # an option may stand between two scripts
    return module


def _module_of(command: str) -> ModuleType:
    """Each has add_arguments(parser), and act(given), which returns the exit code."""
    module: ModuleType
    if command in ("run", "trace"):
        import rtwin.pairs.command as module
    elif command == "package":
        import rtwin.packages.command as module
    elif command == "diff":
        import rtwin.files.command as module
    elif command == "report":
        import rtwin.pytest_plugin.command as module
    elif command == "merge":
        import rtwin.report.merge_command as module
    else:
        import rtwin.doctor as module
    return module


class _UsageError(SystemExit):
    def __init__(self, problem: str) -> None:
        super().__init__(NO_VERDICT)
        self.problem = problem


class _CommandParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        print(f"{self.format_usage()}{self.prog}: error: {message}", file=sys.stderr)
        raise _UsageError(message)


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"rtwin {version('rtwin')}")
        parser.exit()
