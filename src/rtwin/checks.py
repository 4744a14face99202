"""`compare`, for tests: the result goes to the report, and a wrong verdict raises AssertionError."""

import os
import shlex
import subprocess
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from rtwin import settings
from rtwin.agreement.verdict import compare
from rtwin.calls import drift
from rtwin.errors import RtwinError
from rtwin.results import confidential, journal
from rtwin.results.comparison import Alignment, Comparison, Hint, NotCompared

__tracebackhide__ = True

Judge = Callable[[Any], Comparison]  # repeats a check with any value on R's side

_UNSEEDED = Hint(
    "unseeded", "R drew random numbers with no seed set; call set.seed(), and see rtwin.ports.RRandom"
)


def check(in_r: Any, in_python: Any, *, name: str | None = None, **options: Any) -> Comparison:
    """Assert that Python's value agrees with R's. The keywords are those of `compare`."""
    return check_by(lambda value: compare(value, in_python, **options), in_r, name)


def check_by(judge: Judge, in_r: Any, name: str | None = None) -> Comparison:
    """As `check`, with a judge of one's own."""
    explain = settings.current().explain
    checked = _record(in_r, judge, name, explain=explain)
    return _demand_agreement(checked, advice=None if explain else _how_to_explain)


def check_runs(r_runs: Any, python_runs: Any, *, name: str | None = None, **options: Any) -> Comparison:
    """Assert that seeded runs agree, as judged against the noise from seed to seed."""
    return _demand_agreement(_record(r_runs, lambda runs: _compare_runs(runs, python_runs, **options), name))


def check_differs(
    in_r: Any, in_python: Any, reason: str, *, name: str | None = None, runs: bool = False, **options: Any
) -> Comparison:
    """Assert that a port to avoid differs from R. An error is no difference.

    With `runs`, the values are seeded runs, as for `check_runs`.
    """
    if not isinstance(reason, str) or not reason.strip():
        raise RtwinError("check_differs needs a reason: why this port differs from R.")
    if options.get("known"):
        raise RtwinError("check_differs takes no known=: a known difference that is gone would count as one.")
    comparing = _compare_runs if runs else compare
    checked = _record(in_r, lambda value: comparing(value, in_python, **options), name, reason)
    assert checked.comparison is not None
    if checked.comparison.agrees:
        unexpected = f"Expected a difference ({checked.reason}), but the two agree."
        raise AssertionError(_lines(checked.name, unexpected, checked.comparison))
    return checked.comparison


def record(
    in_r: Any,
    in_python: Any,
    *,
    name: str | None = None,
    alignments: Iterable[Alignment] = (),
    not_compared: Iterable[NotCompared] = (),
    **options: Any,
) -> Comparison:
    """Compare, and add the result to the report, whatever it is, with what was done to the values before."""

    def judge(value: Any) -> Comparison:
        found = compare(value, in_python, **options)
        return replace(
            found,
            alignments=(*alignments, *found.alignments),
            not_compared=(*not_compared, *found.not_compared),
        )

    comparison = _record(in_r, judge, name).comparison
    assert comparison is not None
    return comparison


def _compare_runs(r_runs: Any, python_runs: Any, **options: Any) -> Comparison:
    from rtwin.agreement.runs import compare_runs

    return compare_runs(r_runs, python_runs, **options)


def _record(
    in_r: Any, judge: Judge, name: str | None, reason: str | None = None, explain: bool = False
) -> journal.Check:
    """The check as the journal took it, with whatever is confidential withheld."""
    try:
        comparison = _with_unseeded_hint(judge(in_r))
    except RtwinError as error:
        error.args = (journal.add(journal.Check(name, None, str(error), reason)).error,)
        raise error.with_traceback(None) from None
    except Exception as error:
        journal.add(journal.Check(name, None, f"{type(error).__name__}: {confidential.error(error)}", reason))
        raise
    drifted = drift.minded(in_r, comparison, judge, passed=comparison.agrees == (reason is None))
    notes: tuple[str, ...] = ()
    if explain and not comparison.agrees:
        from rtwin.diagnose.explain import checked_value

        found = checked_value(in_r, comparison, judge)
        comparison, notes = found.added_to(comparison), found.notes
    return journal.add(journal.Check(name, comparison, reason=reason, notes=notes, drift=drifted))


def _r_calls() -> list[journal.RCall]:
    return [
        entry for entry in journal.recent() if isinstance(entry, journal.RCall) and entry.kind != "dataset"
    ]


def _with_unseeded_hint(comparison: Comparison) -> Comparison:
    if comparison.agrees or comparison.hints or comparison.differences[0].kind != "values":
        return comparison
    calls = _r_calls()
    if not calls or not calls[-1].unseeded:
        return comparison
    first, *rest = comparison.differences
    return replace(
        comparison, differences=(replace(first, hints=(replace(_UNSEEDED, field=first.field),)), *rest)
    )


def _how_to_explain() -> str:
    """The command that runs this test again with reruns of R."""
    test = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" ")[0]
    if not test:
        return "To find the cause, set explain = true under [tool.rtwin] in pyproject.toml."
    # The parameters in a test's name may be data.
    test = confidential.data(test, instead=test.partition("[")[0])
    file, colons, within = test.partition("::")
    path = settings.current().root / file
    if path.is_file():
        file = path.relative_to(Path.cwd()).as_posix() if path.is_relative_to(Path.cwd()) else str(path)
    words = ["pytest", "--rtwin-explain", f"{file}{colons}{within}"]
    return f"To find the cause: {subprocess.list2cmdline(words) if os.name == 'nt' else shlex.join(words)}"


def _demand_agreement(checked: journal.Check, advice: Callable[[], str] | None = None) -> Comparison:
    assert checked.comparison is not None
    if not checked.comparison.agrees:
        raise AssertionError(_lines(checked.name, checked.comparison, *checked.notes, advice and advice()))
    return checked.comparison


def _lines(*parts: object) -> str:
    return "\n".join(str(part) for part in parts if part is not None and part != "")
