"""Corrects pytest's report of a test, so that it matches the test's checks."""

from collections.abc import Iterable

import pytest

from rtwin.errors import RPackageMissing
from rtwin.pytest_plugin.activity import Attempt
from rtwin.report.blocks import named_block
from rtwin.results.journal import Check, Entry
from rtwin.settings.addresses import without_credentials

_MEANT = "For a difference that is meant, use check_differs or known=."
_CAUGHT = f"A failed check counts even if the test catches it, is marked xfail, or skips. {_MEANT}"
_RERUN = "This check differed in an earlier attempt at the test. Passing a rerun does not undo that."
_IN_CHILD = f"This check failed in a child process of the test. {_MEANT}"


def amend(
    report: pytest.TestReport,
    error: BaseException | None,
    attempt: Attempt,
    entries: Iterable[Entry],
    catalogue: bool,
) -> BaseException | None:
    """Returns the exception, if it still explains the report. A failed check in `entries` fails it."""
    if catalogue and isinstance(error, RPackageMissing):
        report.outcome, report.longrepr = "skipped", (report.location[0], 0, str(error))
        return None
    if report.failed:
        # A traceback shows the test's code, which may contain a mirror's address.
        if (shown := without_credentials(report.longreprtext)) != report.longreprtext:
            report.longrepr = shown
    elif (
        report.when == "call"
        and not attempt.has_failed
        and (message := _unreported_failure(attempt, entries))
    ):
        report.outcome, report.longrepr = "failed", message
        vars(report).pop("wasxfail", None)
        return None
    return error


def _unreported_failure(attempt: Attempt, in_test: Iterable[Entry]) -> str:
    """The message for a check that failed though the test raised nothing. Empty if there is none."""
    for entries, advice in ((attempt.earlier, _RERUN), (attempt.relayed, _IN_CHILD), (in_test, _CAUGHT)):
        if failed := [entry for entry in entries if isinstance(entry, Check) and entry.failed]:
            return "\n\n".join([*dict.fromkeys(map(named_block, failed)), advice])
    return ""
