"""Turns what pytest and the journal saw of a test into a `Case`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import pytest

from rtwin import settings
from rtwin.message import Message, Words
from rtwin.pytest_plugin import descriptions, sources, trail
from rtwin.pytest_plugin.activity import Activity, Attempt, Phase
from rtwin.pytest_plugin.tracebacks import causes, one_line
from rtwin.report.cases import Case, Ending
from rtwin.report.provenance import as_typed
from rtwin.results import confidential
from rtwin.results.journal import NextStep, Overview
from rtwin.settings.addresses import without_credentials

if TYPE_CHECKING:
    from rtwin.pytest_plugin.opened import OpenedFiles


def finished(
    item: pytest.Item, position: int, attempt: Attempt, activity: Activity, opened: "OpenedFiles | None"
) -> Case:
    """`opened` is None when no report is wanted, and so neither Python code nor differing rows."""
    case = replace(
        _case(item.nodeid, attempt.phases, activity, reported=opened is not None),
        description=descriptions.of_item(item),
        position=position,
    )
    if attempt.examples:
        case = attempt.examples.fold_into(case, [error for _, error in attempt.phases if error])
    if opened and isinstance(item, pytest.Function):
        name = item.cls.__qualname__.partition(".")[0] if item.cls else item.originalname
        python, modules = sources.used_by(item.module, name, (f.func for f in attempt.fixtures), opened.root)
        python += tuple(trail.scripts(activity.files, opened))
        case = replace(case, python=python, hashes=trail.hashes(python, activity.files | modules, opened))
    is_catalogue = item.config.option.rtwin_catalogue  # its tests may be in a scratch folder
    if opened and not is_catalogue and case.verdict == "differs" and case.calls and not case.overviews:
        case = replace(case, overviews=(Overview(next_steps=_how_to_explain(case)),))
    return confidential.redacted(case)


def _how_to_explain(case: Case) -> tuple[NextStep, ...]:
    in_force = settings.current()
    if in_force.explain or case.generated or not any(call.kind != "dataset" for call in case.calls):
        return ()
    file = in_force.root / case.path
    path = file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file
    words = ["rtwin", "report", f"{path.as_posix()}::{case.name}", "--explain"]
    if in_force.mode == "replay":
        words += ["--mode", "live"]
    return (NextStep(Message("To find the cause"), Words(as_typed(words))),)


def uncollected(collector: pytest.Collector, report: pytest.CollectReport, activity: Activity) -> Case:
    call = getattr(report, "call", None)
    error = call.excinfo.value if call and call.excinfo else None
    case = _case(collector.nodeid, [(report, error)], activity, reported=True)
    return confidential.redacted(replace(case, description=descriptions.of_file(collector.path)))


def _case(nodeid: str, phases: Sequence[Phase], activity: Activity, reported: bool) -> Case:
    ends = [_end(report, error) for report, error in phases if not report.passed]
    ending, _, summary = min(ends, key=lambda end: get_args(Ending).index(end[0]), default=("passed", "", ""))
    return replace(
        Case.of(nodeid, activity.entries, reported),
        ending=ending,
        # In a confidential run, pytest's reports are redacted already.
        message=Words(without_credentials("\n\n".join(message for _, message, _ in ends))),
        summary=Words(without_credentials(summary.strip().partition("\n")[0])),
        figures=tuple(activity.figures),
    )


def _end(
    report: pytest.TestReport | pytest.CollectReport, error: BaseException | None
) -> tuple[Ending, str, str]:
    """How a phase that did not pass ended; and why, in full and in short. An xfail mark excuses nothing."""
    if isinstance(error, pytest.xfail.Exception):
        reason = confidential.label(error.msg) if error.msg else "expected to fail"
        return "skipped", reason, reason
    if isinstance(report.longrepr, tuple):
        reason = report.longrepr[2].removeprefix("Skipped: ")
        return "skipped", reason, reason
    asserted = not error or all(isinstance(c, AssertionError | pytest.fail.Exception) for c in causes(error))
    text = report.longreprtext
    return "failed" if asserted else "error", text, one_line(next(causes(error))) if error else text
