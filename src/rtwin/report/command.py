"""The end of every command that compares: print the results, write the report, give the exit code."""

import argparse
import sys
from collections.abc import Callable, Iterable
from dataclasses import replace

from rtwin import settings
from rtwin.errors import RtwinError
from rtwin.report import provenance, terminal
from rtwin.report.cases import Case, Description
from rtwin.report.run import Run
from rtwin.results import confidential, journal
from rtwin.results.journal import Entry, Group


def run_and_report(given: argparse.Namespace, produce: Callable[[], Iterable[Group]]) -> int:
    """Call `produce`, and report the groups that it returns or yields. Returns the exit code.

    `given` is the parsed command line. If `produce` raises RtwinError, the groups so far are kept.
    """
    in_force = settings.current()
    out, as_json = getattr(given, "out", None), getattr(given, "json", False)
    if out or as_json:
        from rtwin.report import document, folder  # slow to import

        run_provenance = provenance.gather(in_force.root, given.command, "files")
    if out:
        folder.write_unfinished(run_provenance, out)
    cases: list[Case] = []
    problems: tuple[str, ...] = ()
    try:
        for position, group in enumerate(produce()):
            case = _case(group, given.command, keep_rows=bool(out or as_json))
            cases.append(replace(case, position=position))
    except RtwinError as error:
        problems = (confidential.error(error),)
    run = Run(tuple(cases), in_force.mode, confidential.is_on(), problems)
    _print(run)
    if out:
        print(f"Report: {folder.write(run, run_provenance, out)}")
    if as_json:
        given.results_json = document.render(run, run_provenance)  # cli.py prints it
    return run.exit_code


def _print(run: Run) -> None:
    for remark in terminal.remarks(run):
        print(remark, file=sys.stderr)
    if text := terminal.of_command(run):
        print(text, flush=True)
    for error in terminal.errors(run):
        print(error, file=sys.stderr)


def _case(group: Group, command: str, keep_rows: bool) -> Case:
    """The group as a report holds it. Under `confidential`, its data is removed."""
    # First, because a confidential title may show only words that are known from the user's code.
    for call in group.calls:
        confidential.learn_call(call.script, call.hashes)
    title, data_set = confidential.label(group.name), confidential.label(group.data_set)
    entries: list[Entry] = [*map(journal.add, group.calls), *map(journal.add, group.checks)]
    overview = journal.add(group.overview)
    return replace(
        Case.of(f"{title}::{data_set}" if data_set else title, [*entries, overview], keep_rows),
        description=Description(title=title),
        hashes=overview.hashes,
        data_set=data_set,
        repeat=confidential.command(group.repeat or command),
    )
