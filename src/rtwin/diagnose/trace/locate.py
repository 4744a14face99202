"""Add to a run's results the statements at which the two scripts first differ."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from rtwin.bridge.request import Request
from rtwin.diagnose.explain import Explanation
from rtwin.diagnose.trace import compare_recorded, starts, statements, unfinished
from rtwin.diagnose.trace.first_difference import FirstDifference, first_difference
from rtwin.diagnose.trace.history import History
from rtwin.diagnose.trace.matcher import Matcher
from rtwin.diagnose.trace.reruns import Reruns
from rtwin.diagnose.trace.sources import Source, table_of
from rtwin.diagnose.trace.starts import TracedResult
from rtwin.errors import RtwinError
from rtwin.message import Message
from rtwin.results.comparison import Comparison
from rtwin.results.journal import Check, Trace

_DEFAULT_RTOL = 1e-8  # as in `compare`
# An earlier gap this much smaller than the result's is noise, such as an optimiser's, and not its cause.
_NOISE_SHARE, _MOST_NOISE = 1e-4, 1e-6


@dataclass(frozen=True)
class Subject:
    """A result, and where R and Python hold its value. With no `sources` it is not traced."""

    check: Check
    sources: tuple[Source, Source] | None = None


def locate(
    histories: tuple[History, History],
    subjects: Sequence[Subject],
    rtol: float | None = None,
    stopped: int | None = None,
    rerun: Request | None = None,
) -> list[Check]:
    """The results in the same order, with the same verdicts.

    `stopped` is the side that ended with an error: 0 for R, 1 for Python. R's request `rerun` is run again
    with small changes, to prove the cause.
    """
    results = [_with_columns(histories, subject) for subject in subjects]
    checks = [subject.check for subject in subjects]
    matcher = Matcher(*histories, max(rtol or _DEFAULT_RTOL, _noise(checks)))
    if stopped is None and any(result.columns for result in results):
        return _traced(matcher, results, rerun)
    if stopped is not None or any(check.failed for check in checks):
        return _unfinished(matcher, 1 if stopped is None else stopped, checks)
    if not checks:
        return checks
    first, *rest = checks
    notes = (*first.notes, *_harmless_differences(matcher))
    return [replace(first, notes=notes, listings=statements.listings(matcher, None)), *rest]


def _with_columns(histories: tuple[History, History], subject: Subject) -> TracedResult:
    result = TracedResult(subject.check)
    if not (result.differs and subject.sources):
        return result
    in_r, in_python = map(table_of, histories, subject.sources)
    return replace(result, columns=starts.paired_columns(in_r, in_python)) if in_r and in_python else result


def _noise(checks: list[Check]) -> float:
    """The relative gap below which an earlier difference is too small to be the cause of these."""
    comparisons = [check.comparison for check in checks if check.comparison is not None]
    gaps = [
        one.worst_relative_gap for each in comparisons for one in each.quantities if one.status == "differs"
    ]
    return min(_NOISE_SHARE * min(gaps, default=0), _MOST_NOISE)


def _traced(matcher: Matcher, results: list[TracedResult], rerun: Request | None) -> list[Check]:
    divergences = {result: starts.divergences(matcher, result) for result in results if result.columns}
    first = first_difference(matcher, [one for found in divergences.values() for one in found])
    explained = {result: list(map(first.explains, found)) for result, found in divergences.items()}
    traced = next(result for result in explained if any(explained[result]))
    checks = {result: result.check for result in results}
    for result, fits in explained.items():
        if result is traced:
            checks[result] = replace(result.check, trace=_trace(matcher, first))
        elif any(fits):
            checks[result] = replace(result.check, downstream_of=traced.check.name)
        if not all(fits):
            note = Message("This has another cause too. Fix the first difference, and trace again.")
            checks[result] = replace(checks[result], notes=(*result.check.notes, note))
    if rerun:
        reruns = Reruns(rerun, matcher, first)
        proved = _proved_at_first_difference(checks[traced], reruns)
        checks[traced] = proved or checks[traced]
        for result, fits in explained.items():
            if not all(fits) or (result is traced and not proved):
                checks[result] = _with_reruns(checks[result], reruns.of_result(result))
    return list(checks.values())


def _proved_at_first_difference(check: Check, reruns: Reruns) -> Check | None:
    """The check with the change to R that removes the first difference, and no other lines to try."""
    trace = check.trace
    if not trace or trace.comparison is None or not (found := reruns.at_first_difference()):
        return None
    comparison = found.added_to(trace.comparison)
    if comparison.hints == trace.comparison.hints:
        return None
    trace = replace(trace, comparison=comparison, candidates=trace.candidates[:1])
    return replace(check, trace=trace, notes=(*check.notes, *found.notes))


def _with_reruns(check: Check, found: Explanation | None) -> Check:
    if found is None or check.comparison is None:
        note = Message("R was not rerun to find the cause, since it keeps this result in no global variable.")
        return replace(check, notes=(*check.notes, note))
    return replace(check, comparison=found.added_to(check.comparison), notes=(*check.notes, *found.notes))


def _trace(matcher: Matcher, first: FirstDifference) -> Trace:
    return Trace(
        statements.candidates(matcher, first), _compared(matcher, first), statements.listings(matcher, first)
    )


def _compared(matcher: Matcher, first: FirstDifference) -> Comparison | None:
    """The earliest pair of values on the path that `compare`, too, finds to differ."""
    for divergence in reversed(first.path):
        with suppress(RtwinError):
            if not (comparison := compare_recorded.of_divergence(matcher, divergence)).agrees:
                return comparison
    return None


def _unfinished(matcher: Matcher, side: int, checks: list[Check]) -> list[Check]:
    """The results, with where the two first differ or else how far they agreed before this side stopped."""
    last = max(at for at, check in enumerate(checks) if check.failed)
    divergences = unfinished.open_divergences(matcher, side)
    trace = _trace(matcher, first_difference(matcher, divergences)) if divergences else None
    if trace and trace.comparison is not None:
        checks[last] = replace(checks[last], trace=trace)
        return checks
    note = Message("The two have no value in common so far.")
    if steps := unfinished.reached(matcher, side):
        note = Message(
            "The two agree as far as {} and {}.", *(statements.place(one.statement) for one in steps)
        )
    checks[last] = replace(
        checks[last], notes=(*checks[last].notes, note), listings=statements.listings(matcher, None)
    )
    return checks


def _harmless_differences(matcher: Matcher) -> list[Message]:
    """A note on a column that both sides compute under one name, in different ways, to no effect."""
    return [
        Message(
            "{} and {} make values that differ, though no result shows it.",
            *(statements.place(made.step.statement) for made in divergence.sides),
        )
        for divergence in unfinished.open_divergences(matcher, 1, by_name=True)[:1]
    ]
