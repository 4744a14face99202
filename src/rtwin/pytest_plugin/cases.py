"""Turns what pytest and the journal saw of a test into a `Case`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, get_args

import pytest

from rtwin.pytest_plugin import descriptions, sources, trail
from rtwin.pytest_plugin.activity import Activity, Attempt, Phase
from rtwin.pytest_plugin.tracebacks import causes
from rtwin.report.cases import Case, Ending
from rtwin.results import confidential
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
    return confidential.screened(case)


def uncollected(collector: pytest.Collector, report: pytest.CollectReport, activity: Activity) -> Case:
    call = getattr(report, "call", None)
    error = call.excinfo.value if call and call.excinfo else None
    case = _case(collector.nodeid, [(report, error)], activity, reported=True)
    return confidential.screened(replace(case, description=descriptions.of_file(collector.path)))


def _case(nodeid: str, phases: Sequence[Phase], activity: Activity, reported: bool) -> Case:
    ends = [_end(report, error) for report, error in phases if not report.passed]
    return replace(
        Case.of(nodeid, activity.entries, reported),
        ending=min((ending for ending, _ in ends), key=get_args(Ending).index, default="passed"),
        message=without_credentials("\n\n".join(message for _, message in ends)),
        figures=tuple(activity.figures),
    )


def _end(report: pytest.TestReport | pytest.CollectReport, error: BaseException | None) -> tuple[Ending, str]:
    """How a phase that did not pass ended, and why. An xfail mark excuses nothing here."""
    if isinstance(error, pytest.xfail.Exception):
        return "skipped", error.msg or "expected to fail"
    if isinstance(report.longrepr, tuple):
        return "skipped", report.longrepr[2].removeprefix("Skipped: ")
    asserted = not error or all(isinstance(c, AssertionError | pytest.fail.Exception) for c in causes(error))
    return "failed" if asserted else "error", report.longreprtext
