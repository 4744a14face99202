"""The words and number formats that the terminal, the Markdown and the HTML share."""

import math
from collections.abc import Iterable, Mapping

from rtwin.report.cases import Case, Pair, verdict_of
from rtwin.report.kinds import KINDS
from rtwin.results.comparison import Comparison, KnownDifference, Quantity
from rtwin.results.describe import count
from rtwin.results.journal import Check

AGREEMENTS = {
    "identical": "Identical",
    "tolerance": "Within tolerance",
    "invariance": "Up to an invariance",
    "statistical": "Statistical",
}


def label(pair: Pair) -> str:
    ran = any(case.verdict != "not_run" or case.ending == "passed" for case in pair.cases)
    return "Partly run" if pair.verdict == "not_run" and ran else KINDS[pair.verdict].label


def number(value: float | None) -> str:
    if value is None:
        return ""
    if math.isinf(value):
        return "∞"
    return (
        f"{value:,.0f}"
        if 100 <= abs(value) < 1e6
        else f"{value:.2g}".replace("e-0", "e-").replace("e+0", "e+")
    )


def share(value: float) -> str:
    """A relative gap. Past 100% its size tells only how near R's value lies to zero."""
    if value > 1:
        return "> 100%"
    return f"{value:.0%}" if value >= 0.1 else f"{100 * value:.2g}%" if value >= 1e-3 else number(value)


def digits(value: float | None) -> str:
    """Rounded down, so that no more is claimed than was found."""
    return "" if value is None else str(math.floor(value + 1e-9))


def gap(comparisons: Iterable[Comparison]) -> str:
    """The worst that was found: what differs in kind, or else the worst relative gap, known or not."""
    found = [comparison for comparison in comparisons if not comparison.statistical or not comparison.agrees]
    kinds = [one.kind for comparison in found for one in comparison.differences if one.kind != "values"]
    if kinds:
        return {"missing": "missing values", "known": "known is gone"}.get(kinds[0], f"other {kinds[0]}")
    quantities = [quantity for comparison in found for quantity in comparison.quantities]
    return _widest([one for one in quantities if one.status != "agrees"] or quantities) if quantities else ""


def _widest(quantities: list[Quantity]) -> str:
    """Text, or a number where R has zero, has no relative gap. Then it is how many values differ."""
    if counted := [
        q for q in quantities if q.differing and not (q.worst_gap and 0 < q.worst_relative_gap < math.inf)
    ]:
        worst = max(counted, key=lambda q: q.differing / max(q.cells, 1))
        return f"{worst.differing:,} of {worst.cells:,}"
    return share(max(q.worst_relative_gap for q in quantities))


def gap_phrase(found: str) -> str:
    """What `gap` gave, as it reads outside a column."""
    if " of " in found:
        return f"{found} differ"
    return found if found[:1].isalpha() else found and f"relative gap {found}"


def port_gap(pair: Pair) -> str:
    """The gap of the port that is meant to agree, where that is what the verdict rests on."""
    return gap(pair.ports) if pair.digits is not None or pair.verdict == "differs" else ""


def explain(check: Check) -> str:
    """A check that did not pass, in the terminal's words."""
    name = f"{check.name}: " if check.name else ""
    if verdict_of(check) == "failed" and not check.no_verdict:
        return f"{name}expected a difference ({check.reason}), but R and Python agree"
    return f"{name}{in_full(check)}"


def in_full(check: Check) -> str:
    """A check's comparison or error, with its notes."""
    notes = [f"  {note}" for note in check.notes]
    if check.comparison is None:
        return "\n".join([check.error or check.excluded or (check.no_verdict or "").upper(), *notes])
    verdict, *details = str(check.comparison).split("\n")
    return "\n".join([verdict, *notes, *details])


def rests_on_a_check(case: Case) -> bool:
    """Whether a check explains the test's verdict, so that pytest's own message only repeats it."""
    return case.verdict in map(verdict_of, case.checks)


def aside(pair: Pair) -> str:
    """What the index adds to a comparison that has no fault."""
    examples = sum(case.generated.passed for case in pair.cases if case.generated)
    warned = len({warning for call in pair.calls for warning in call.warnings})
    found = [f"{count(examples, 'generated example')} passed"] if examples else []
    return "; ".join(found + ([f"{count(warned, 'warning')} from R"] if warned else []))


def versions(now: Mapping[str, str]) -> str:
    return ", ".join(f"{name} {version}" for name, version in now.items())


def tolerance(quantity: Quantity) -> str:
    parts = [
        f"{name} {number(value)}"
        for name, value in (("rtol", quantity.rtol), ("atol", quantity.atol))
        if value
    ]
    return ", ".join(parts) + (f" ({quantity.by_atol:,} by atol)" if quantity.by_atol else "")


def bound(known: KnownDifference) -> str:
    if known.measure == "cells":
        return f"{count(int(known.gap), 'value')}, of {known.bound:,.0f} allowed"
    return f"{known.measure} gap {number(known.gap)}, of {known.bound:g} allowed"
