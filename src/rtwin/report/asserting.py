"""Turns a result into the outcome of a pytest test."""

import pytest

from rtwin.errors import RtwinError
from rtwin.message import Words
from rtwin.report.blocks import named_block
from rtwin.results import journal


def assert_agrees(check: journal.Check) -> None:
    """Add the result to the report. Fail if it differs or has no verdict, and skip if it is excluded."""
    __tracebackhide__ = True
    shown = journal.add(check)  # redacted, so its text may be shown
    if shown.excluded:
        pytest.skip(Words(f"Excluded: {shown.excluded}"))
    if shown.comparison is None:
        raise RtwinError(Words(named_block(shown)))
    if not shown.passed:
        raise AssertionError(named_block(shown))
