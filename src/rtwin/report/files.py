"""Prints and reports what a command found that runs no tests, such as `rtwin diff` or `rtwin run`."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from rtwin import settings
from rtwin.errors import RtwinError
from rtwin.report import headlines, provenance, terminal, words
from rtwin.report.cases import Case, Description, Excerpt
from rtwin.report.run import Run
from rtwin.results import confidential, journal
from rtwin.results.journal import Check


def report(
    compare: Callable[[], None],
    paths: Sequence[Path],
    out: Path | None,
    command: str,
    scripts: bool,
    title: str | None = None,
) -> int:
    """Call `compare`, which adds its checks to the journal. `paths` are R's and Python's.

    With no paths, as for a package, each check is printed as a row.
    """
    in_force = settings.current()
    confidential.learn(*map(in_force.locate, paths if scripts else ()), typed=command)
    if out:
        from rtwin.report import folder

        started = provenance.gather(in_force.root, command, "files")
        folder.write_unfinished(started, out)
    with journal.listening() as entries:
        try:
            compare()
        except RtwinError as error:
            if confidential.error(error) not in [
                entry.error for entry in entries if isinstance(entry, Check)
            ]:
                journal.add(Check(None, None, error=str(error)))
    title = title or " against ".join(path.as_posix() for path in paths)
    case = replace(Case.of(title, entries, reported=bool(out)), description=Description(title=title))
    if out:
        case = _with_files(case, paths, scripts)
    run = Run((confidential.screened(case),), in_force.mode, confidential.is_on())
    _print(run, as_rows=not paths)
    if out:
        print(f"Report: {folder.write(run, started, out)}")
    return run.exit_code


def _with_files(case: Case, paths: Sequence[Path], scripts: bool) -> Case:
    in_force = settings.current()
    digests = {in_force.relative(in_force.locate(path)): provenance.digest(path) for path in paths}
    digests |= {name: digest for overview in case.overviews for name, digest in overview.hashes.items()}
    ports = [path for path in paths[1:] if scripts and path.suffix == ".py" and path.is_file()]
    return replace(
        case,
        python=tuple(Excerpt(path.as_posix(), 1, path.read_text("utf-8-sig", "replace")) for path in ports),
        hashes={name: digest for name, digest in digests.items() if digest},
    )


def _print(run: Run, as_rows: bool) -> None:
    (case,) = run.cases
    for warning in dict.fromkeys(warning for call in case.calls for warning in call.warnings):
        print(f"R warned: {warning}", file=sys.stderr)
    for note in dict.fromkeys(note for call in case.calls for note in call.notes):
        print(note, file=sys.stderr)
    width = max((len(check.name or "") for check in case.checks), default=0)
    for check in case.checks:
        if as_rows and check.name:
            _print_row(check, width)
        else:
            _print_check(check, among_others=len(case.checks) > 1)
    if not case.checks:
        print("rtwin: nothing was compared.", file=sys.stderr)
    elif len(case.checks) > 1:
        print(f"Checks: {headlines.check_tally(run)}")
    for step in (step for overview in case.overviews for step in overview.next_steps):
        print(f"{step.purpose}: {step.command}")
    for line in (*(line for overview in case.overviews for line in overview.lines), *terminal.notices(run)):
        print(line)


def _print_check(check: Check, among_others: bool) -> None:
    if check.error:
        print(f"rtwin: {words.explain(check)}", file=sys.stderr)
    elif check.name and among_others:
        print(f"{check.name}\n{words.in_full(check)}\n")
    else:
        print(words.in_full(check))


def _print_row(check: Check, width: int) -> None:
    first, *rest = words.in_full(check).split("\n")
    print(
        f"{check.name:<{width}}  {'BROKEN  ' if check.error else ''}{first}",
        *(f"  {line}" for line in rest),
        sep="\n",
    )
