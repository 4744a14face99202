"""One line on why a result has its verdict."""

import re

from rtwin.report.cases import Case, Pair
from rtwin.report.kinds import KINDS
from rtwin.report.results import Result
from rtwin.report.run import Run
from rtwin.report.words import AGREEMENTS, bound, digits
from rtwin.results.comparison import Comparison
from rtwin.results.describe import BARE, WHOLE, count, tally

BETWEEN = " · "  # the parts of a line have semicolons of their own


def gist(run: Run, pair: Pair) -> str:
    """One line on why a comparison does not count as agreeing."""
    return cause(next(result for result in run.results_by_pair[id(pair)] if result.verdict == pair.verdict))


def cause(result: Result) -> str:
    """One line on why a result has its verdict."""
    check = result.check
    if check is None:
        return ending(result.case).strip().partition("\n")[0]
    if check.comparison is None:
        return (check.error or next(iter(check.notes), KINDS[result.kind].meaning)).partition("\n")[0]
    if result.verdict == "failed":
        return f"Expected a difference ({check.reason}), but R and Python agree"
    if result.verdict != "differs":
        return check.reason or _reach(check.comparison)
    if result.source:
        source = result.source.own_name if result.source.pair is result.pair else result.source.name
        return f"Follows from {source}{result.evidence and ': '}{result.evidence}"
    located = [" ".join(note.split()) for note in check.notes if note.startswith("first at")]
    return BETWEEN.join([*located, _first_difference(check.comparison)])


def _first_difference(comparison: Comparison) -> str:
    """The first with a likely cause, or else the first. The cause leads: a narrow screen cuts the end."""
    found = next((one for one in comparison.differences if one.hints), comparison.differences[0])
    others = len({one.field for one in comparison.differences} - {found.field})
    facts = [
        hint.text or hint.detail for hint in sorted(found.hints, key=lambda hint: hint.cause != "rerun")[:1]
    ]
    facts += [found.summary] * (found.summary != "differs")
    if len(facts) < 2:
        facts += found.examples[:1]
    facts = (facts or ["differs"]) + [f"and {count(others, 'more field')}"] * bool(others)
    field = "" if found.field in (BARE, WHOLE) else f"{found.field}: "
    return " ".join(f"{field}{BETWEEN.join(facts)}".split())


def _reach(comparison: Comparison) -> str:
    """How far an agreement goes."""
    if comparison.known:
        first, *others = comparison.known
        return f"{first.field}: {first.reason} ({bound(first)}){f', and {len(others)} more' * bool(others)}"
    reached = f"to {digits(comparison.digits)} digits" if comparison.digits is not None else ""
    how = reached if comparison.agreement == "tolerance" else AGREEMENTS[comparison.agreement or "tolerance"]
    counts = tally(comparison)
    return f"{count(comparison.cells, 'value')}, {how.lower()}{counts and f'{BETWEEN}fields: {counts}'}"


def ending(case: Case) -> str:
    """Why a test has a verdict that none of its checks explains."""
    if case.verdict == "unchecked":
        return "The test made no check."
    # pytest marks the lines of a traceback that hold the exception.
    marked = [line[1:].strip() for line in case.message.splitlines() if line.startswith("E ")]
    return re.sub(r"^rtwin(\.\w+)*\.", "", "\n".join(marked)) or case.message
