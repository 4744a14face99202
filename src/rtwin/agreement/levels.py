"""The order of a factor's levels, which belongs to the value if the factor is ordered."""

from rtwin.agreement.columns import Column
from rtwin.agreement.display import label, listing
from rtwin.agreement.findings import Findings
from rtwin.labels.spelling import spell
from rtwin.results.comparison import Difference, NotCompared

MOST_SHOWN = 6


def judge(field: str, r: Column, python: Column, found: Findings) -> None:
    if r.levels is None:
        return
    if python.levels is None:
        if r.levels.ordered:
            found.not_compared.append(NotCompared(f"levels of {field}", "Python's values have no order"))
        return
    sides = r.levels.categories, python.levels.categories
    if sides[0].equals(sides[1]):
        return
    in_r, in_python = ([spell(level) for level in side.tolist()] for side in sides)
    shared = set(in_r) & set(in_python)
    if r.levels.ordered and [x for x in in_r if x in shared] != [x for x in in_python if x in shared]:
        orders = [listing(map(label, side[:MOST_SHOWN]), len(side), " < ") for side in sides]
        example = f"R {orders[0]}, Python {orders[1]}"
        found.differences.append(Difference(field, "order", "the levels are in another order", (example,)))
    elif in_r != in_python:
        found.not_compared.append(NotCompared(f"levels of {field}", "their order or number differs"))
