"""`compare`, for tests: the result goes to the report, and a wrong verdict raises AssertionError."""

import os
import shlex
import subprocess
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from rtwin import settings
from rtwin.calls import drift
from rtwin.diagnose.comparing import compare, compare_and_diagnose
from rtwin.diagnose.hints.draws import with_hint_at_draws, with_hint_at_method
from rtwin.errors import RtwinError
from rtwin.message import Message, Words, message_of
from rtwin.results import confidential, journal
from rtwin.results.comparison import Alignment, Comparison, NotCompared
from rtwin.results.proposal import NoVerdict
from rtwin.strict import compare_runs, compare_strictly

__tracebackhide__ = True

Judge = Callable[[Any], Comparison]  # repeats a check with any value on R's side


def check(in_r: Any, in_python: Any, *, name: str | None = None, **options: Any) -> Comparison:
    """Assert that Python's value agrees with R's. The keywords are those of `compare`."""
    explain = settings.current().explain
    checked = _journalled(partial(evaluate, in_r, in_python, explain=explain, **options), name)
    return _demand_agreement(checked, advice=None if explain else _how_to_explain)


def check_by(judge: Judge, in_r: Any, name: str | None = None) -> Comparison:
    """As `check`, with a judge of one's own."""
    explain = settings.current().explain
    checked = _journalled(partial(evaluate_by, judge, in_r, explain=explain), name)
    return _demand_agreement(checked, advice=None if explain else _how_to_explain)


def check_runs(r_runs: Any, python_runs: Any, *, name: str | None = None, **options: Any) -> Comparison:
    """Assert that seeded runs agree, as judged against the noise from seed to seed."""
    judge = partial(compare_runs, python_runs=python_runs, **options)
    return _demand_agreement(_journalled(partial(evaluate_by, judge, r_runs), name))


def check_differs(
    in_r: Any, in_python: Any, reason: str, *, name: str | None = None, runs: bool = False, **options: Any
) -> Comparison:
    """Assert that a port to avoid differs from R. No verdict is not a difference.

    With `runs`, the values are seeded runs, as for `check_runs`.
    """
    if not isinstance(reason, str) or not reason.strip():
        raise RtwinError(Message("check_differs needs a reason: why this port differs from R."))
    if options.get("known"):
        raise RtwinError(
            Message("check_differs takes no known=: a known difference that is gone would count as one.")
        )
    comparing = compare_runs if runs else compare
    checked = _journalled(
        partial(evaluate_by, lambda value: comparing(value, in_python, **options), in_r), name, reason
    )
    assert checked.comparison is not None
    if checked.comparison.agrees:
        unexpected = f"Expected a difference ({checked.reason}), but the two agree."
        raise AssertionError(_lines(checked.name, unexpected, checked.comparison))
    return checked.comparison


def evaluate(
    in_r: Any,
    in_python: Any,
    *,
    name: str | None = None,
    reason: str | None = None,
    alignments: Iterable[Alignment] = (),
    not_compared: Iterable[NotCompared] = (),
    diagnose: bool = True,
    explain: bool = False,
    **options: Any,
) -> journal.Check:
    """The result of comparing two values, which is not added to the journal. No verdict is an `error` in it.

    alignments, not_compared: what the caller did to the values beforehand.
    diagnose: whether to look for hints and proposals.
    explain: whether to rerun R in search of the cause.
    """
    alignments, not_compared = tuple(alignments), tuple(not_compared)

    def judge(value: Any, comparing: Callable[..., Comparison] = compare_strictly) -> Comparison:
        found = comparing(value, in_python, **options)
        if not (alignments or not_compared):
            return found
        return replace(
            found,
            alignments=(*alignments, *found.alignments),
            not_compared=(*not_compared, *found.not_compared),
        )

    first = partial(judge, comparing=compare_and_diagnose) if diagnose else judge
    return evaluate_by(first, in_r, name=name, reason=reason, explain=explain, again=judge)


def evaluate_by(
    judge: Judge,
    in_r: Any,
    *,
    name: str | None = None,
    reason: str | None = None,
    explain: bool = False,
    again: Judge | None = None,
) -> journal.Check:
    """As `evaluate`, with a judge of one's own. `again` is a quicker one, for other answers from R."""
    try:
        comparison = judge(in_r)
    except NoVerdict as error:
        return journal.Check(
            name, None, error.reason, reason, no_verdict="not understood", proposals=error.proposals
        )
    except RtwinError as error:
        return journal.Check(name, None, message_of(error), reason)
    if not comparison.agrees:
        last_call = _r_calls()[-1:]
        comparison = with_hint_at_draws(with_hint_at_method(comparison, last_call), last_call)
    again = again or judge
    drifted = drift.affecting_check(in_r, comparison, again, passed=comparison.agrees == (reason is None))
    notes: tuple[str, ...] = ()
    if explain and not comparison.agrees:
        from rtwin.diagnose.explain import checked_value

        found = checked_value(in_r, comparison, again)
        comparison, notes = found.added_to(comparison), found.notes
    return journal.Check(name, comparison, reason=reason, notes=notes, drift=drifted)


def _journalled(
    evaluating: Callable[..., journal.Check], name: str | None, reason: str | None = None
) -> journal.Check:
    """The result as the journal took it, with whatever is confidential withheld. Raises for no verdict."""
    try:
        result = evaluating(name=name, reason=reason)
    except Exception as error:
        journal.add(
            journal.Check(
                name, None, Message("{}: {}", Words(type(error).__name__), confidential.error(error)), reason
            )
        )
        raise
    result = journal.add(result)
    if result.error is not None:
        raise NoVerdict(result.error, result.proposals)
    return result


def _r_calls() -> list[journal.RCall]:
    return [
        entry for entry in journal.recent() if isinstance(entry, journal.RCall) and entry.kind != "dataset"
    ]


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
