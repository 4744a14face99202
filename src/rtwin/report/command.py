"""The end of every command that compares: print the results, write the report, give the exit code."""

import argparse
import sys
from collections.abc import Callable, Iterable, Sequence

from rtwin import settings
from rtwin.errors import RtwinError
from rtwin.report import document, files, provenance
from rtwin.report.cases import Case, Description
from rtwin.report.run import Run
from rtwin.results import confidential, journal
from rtwin.results.journal import Check, Group, Overview, RCall


def run_and_report(given: argparse.Namespace, produce: Callable[[], Iterable[Group]]) -> int:
    """Call `produce`, and report the groups that it returns or yields. Returns the exit code.

    `given` is the parsed command line. If `produce` raises RtwinError, the groups so far are kept.
    """
    in_force = settings.current()
    out, as_json = getattr(given, "out", None), getattr(given, "json", False)
    if out or as_json:
        started = provenance.gather(in_force.root, given.command, "files")
    if out:
        from rtwin.report import folder

        folder.write_unfinished(started, out)
    cases: list[Case] = []
    problems: tuple[str, ...] = ()
    try:
        for group in produce():
            cases.append(_case(group, len(cases), keep_rows=bool(out or as_json)))
    except RtwinError as error:
        problems = (confidential.error(error),)
    run = Run(tuple(cases), in_force.mode, confidential.is_on(), problems)
    for case in cases:
        files._print(Run((case,)), as_rows=len(case.checks) > 1)
    for problem in problems:
        print(f"rtwin: {problem}", file=sys.stderr)
    if out:
        print(f"Report: {folder.write(run, started, out)}")
    if as_json:
        given.results_json = document.render(run, started)
    return run.exit_code


def _case(group: Group, position: int, keep_rows: bool) -> Case:
    for call in group.calls:
        confidential.learn_call(call.script, call.hashes)
    entries: Sequence[Check | RCall | Overview] = (*group.calls, *group.checks, group.overview)
    title = confidential.label(group.name)
    if group.data_set:
        title = f"{title}, {confidential.label(group.data_set)}"
    case = Case.of(title, [journal.add(entry) for entry in entries], keep_rows)
    return Case(**{**vars(case), "description": Description(title=title), "position": position})
