"""How the terminal, the Markdown and the HTML write numbers, gaps and bounds."""

import math
from collections.abc import Iterable, Mapping

from rtwin.message import Count
from rtwin.report.kinds import KINDS
from rtwin.report.sections import Section
from rtwin.results.comparison import Comparison, KnownDifference, Quantity

AGREEMENTS = {
    "identical": "Identical",
    "tolerance": "Within tolerance",
    "invariance": "Up to an invariance",
    "statistical": "Statistical",
}
_STRUCTURE = {
    "missing": "missing values differ",
    "known": "a known difference is gone",
    "shape": "the shapes differ",
    "type": "the types differ",
    "order": "the order differs",
}


def label(section: Section) -> str:
    ran = any(case.verdict != "not_run" or case.ending == "passed" for case in section.cases)
    return "Partly run" if section.kind == "not_run" and ran else KINDS[section.kind].label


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
    """A relative gap, as a percentage unless it is tiny. It is rounded up to two digits."""
    step = 10.0 ** (max(math.floor(math.log10(value)), -300) - 1)
    value = math.ceil(value / step - 1e-3) * step
    return f"{value:.0%}" if value >= 0.1 else f"{100 * value:.2g}%" if value >= 1e-3 else number(value)


def digits(value: float | None) -> str:
    """Rounded down, so that no more is claimed than was found."""
    return "" if value is None else str(math.floor(value + 1e-9))


def gap(comparisons: Iterable[Comparison]) -> str:
    """The worst that was found: a difference of structure, a count of values, or the largest relative gap."""
    found = [comparison for comparison in comparisons if not comparison.statistical or not comparison.agrees]
    kinds = [one.kind for comparison in found for one in comparison.differences if one.kind != "values"]
    if kinds:
        return _STRUCTURE.get(kinds[0], f"the {kinds[0]} differ")
    quantities = [quantity for comparison in found for quantity in comparison.quantities]
    return _largest([one for one in quantities if one.status != "agrees"] or quantities) if quantities else ""


def _largest(quantities: list[Quantity]) -> str:
    """Text, or a number where R has zero, has no relative gap. Then it is how many values differ."""
    if counted := [
        q for q in quantities if q.differing and not (q.worst_gap and 0 < q.worst_relative_gap < math.inf)
    ]:
        worst = max(counted, key=lambda q: q.differing / max(q.cells, 1))
        verb = KINDS["differs"].counted(worst.differing)
        return f"{worst.differing:,} of {Count(worst.cells, 'value')} {verb}"
    largest = max(q.worst_relative_gap for q in quantities)
    if largest > 1:  # its size then says only how near R's value is to zero
        return "off by over 100%"
    return f"off by up to {share(largest)}" if largest else ""


def port_gap(section: Section) -> str:
    """The gap of the port that is meant to agree, where that is what the verdict rests on."""
    return gap(section.ports) if section.digits is not None or section.verdict == "differs" else ""


def aside(section: Section) -> str:
    """What the index adds to a section that has no fault."""
    examples = sum(case.generated.passed for case in section.cases if case.generated)
    warned = len({warning for call in section.calls for warning in call.warnings})
    found = [f"{Count(examples, 'generated example')} passed"] if examples else []
    return "; ".join(found + ([f"{Count(warned, 'warning')} from R"] if warned else []))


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
        return f"{Count(int(known.gap), 'value')}, of {known.bound:,.0f} allowed"
    return f"{known.measure} gap {number(known.gap)}, of {known.bound:g} allowed"
