"""One field's cells become a Quantity, and a Difference for each way in which they part."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from rtwin.agreement import details, measure
from rtwin.agreement.columns import Column, Mask
from rtwin.agreement.findings import Findings
from rtwin.agreement.measure import Gaps, Inspect
from rtwin.agreement.options import Known
from rtwin.agreement.shown import Shown
from rtwin.agreement.tolerance import Allowance
from rtwin.results.comparison import Alignment, Cell, Difference, KnownDifference, NotCompared, Quantity
from rtwin.results.describe import count

EXAMPLES = 3
MOST_EXEMPLIFIED = 100  # each further difference gets one example


class Cells(NamedTuple):
    """Two columns of one kind and length, and how to name a position in them."""

    field: str
    r: Column
    python: Column
    where: Callable[[int], str]
    noun: str = "row"


class _Faults(NamedTuple):
    """The cells that differ."""

    differs: Mask
    number: int
    wrong: list[int]  # a few that have a value on both sides, the worst first
    one_sided: Mask | None = None  # missing on one side


Judge = Callable[[Cells, Allowance, Known | None, Inspect, Findings], Mask | None]


def judge(
    cells: Cells, allowance: Allowance, known: Known | None, inspect: Inspect, found: Findings
) -> Mask | None:
    """Add what the cells show to `found`. Returns the cells that differ, or None if that is no fault."""
    r, python = cells.r, cells.python
    both = ~(r.missing | python.missing)
    present = int(np.count_nonzero(both))
    gaps = measure.gaps(r, python, both, allowance, inspect) if present else measure.exact_gaps(both)
    if gaps.respelled:
        found.alignments.append(Alignment(cells.field, "conversion", "intervals matched by their bounds"))
    faults = _faults(cells, gaps, None if present == len(both) else both)
    without_gap = faults.number - int(np.count_nonzero(gaps.bad)) if faults.number else 0
    if present + without_gap == gaps.empty:
        found.not_compared.append(NotCompared(cells.field, "no values on either side"))
        return None
    shown = Shown((r, python), _positions(faults, gaps, both), cells.where, gaps.rule, faults.differs)
    quantity = Quantity(
        cells.field,
        "differs" if faults.number else "agrees",
        present + without_gap - gaps.empty,
        faults.number,
        gaps.by_atol,
        *(gaps.rule.stated if gaps.rule else (0.0, 0.0)),
        gaps.worst_gap,
        np.inf if without_gap else gaps.worst_relative_gap,
        shown,
    )
    if not faults.number:
        found.quantities.append(quantity)
        return None
    found.details.append(details.of_cells(cells.field, r, python, cells.where, faults.differs, gaps.rule))
    if known is not None and _within(known, quantity, gaps, found):
        found.quantities.append(replace(quantity, status="known"))
        return None
    found.quantities.append(quantity)
    found.details[-1].cells = details.DifferingCells((r, python), faults.differs)
    examples = EXAMPLES if len(found.differences) < MOST_EXEMPLIFIED else 1
    found.differences += _differences(cells, faults, shown, _remark(r, allowance, known), examples)
    return faults.differs


def _faults(cells: Cells, gaps: Gaps, both: Mask | None) -> _Faults:
    """`both` is None where no cell is missing."""
    differs, one_sided, unread = gaps.bad, None, []
    if both is not None:
        r, python = cells.r.absent, cells.python.absent
        differs, one_sided = differs | ~(both | (r & python)), r != python
        unread = _first(~(both | r | python))
    number = int(np.count_nonzero(differs))
    wrong = [at for at in gaps.worst if gaps.bad[at]] + unread if number else []
    return _Faults(differs, number, wrong, one_sided)


def _positions(faults: _Faults, gaps: Gaps, both: Mask) -> Any:
    """The cells to show: all of a short field, and the worst of a long one."""
    if len(both) <= measure.SHORT:
        return np.arange(len(both))
    if faults.number:
        return np.array(faults.wrong + ([] if faults.one_sided is None else _first(faults.one_sided)))
    return np.array(gaps.worst or _first(both[:1000]), dtype=np.intp)


def _first(among: Mask) -> list[int]:
    return np.flatnonzero(among)[: measure.WORST].tolist()


def _remark(r: Column, allowance: Allowance, known: Known | None) -> str:
    if known is not None:
        return f", beyond the known bound of {known.bound:g}"
    unserved = r.kind in ("times", "durations") and not (
        allowance.default or allowance.atol or allowance.rtol
    )
    return f" ({r.kind} are exact unless atol names them, or is a timedelta)" if unserved else ""


def _differences(cells: Cells, faults: _Faults, shown: Shown, remark: str, examples: int) -> list[Difference]:
    r, python = cells.r, cells.python

    def difference(kind: Any, number: int, at: list[int], note: str = "") -> Difference:
        summary = count(number, cells.noun) + note if len(r) > 1 else note.strip(", ") or "differs"
        return Difference(cells.field, kind, summary + remark, tuple(map(example, shown.pick(at[:examples]))))

    missing = 0 if faults.one_sided is None else int(np.count_nonzero(faults.one_sided))
    found = []
    if faults.wrong and r.kind != python.kind:
        note = f", R has {r.kind} and Python {python.kind}"
        found.append(difference("type", faults.number - missing, faults.wrong, note))
    elif faults.wrong:
        found.append(difference("values", faults.number - missing, faults.wrong))
    if faults.one_sided is not None and missing:
        side = {0: "Python", missing: "R"}.get(int(np.count_nonzero(r.absent & faults.one_sided)), "one")
        found.append(difference("missing", missing, _first(faults.one_sided), f" missing only in {side}"))
    return found


def example(cell: Cell) -> str:
    allowed = f" (allowed {cell.allowed:.2g})" if cell.allowed else ""
    return f"{cell.where}{': ' * bool(cell.where)}R {cell.r}, Python {cell.python}{allowed}"


def _within(known: Known, quantity: Quantity, gaps: Gaps, found: Findings) -> bool:
    if known.measure == "cells":
        gap, within = float(quantity.differing), quantity.differing <= known.bound
    elif gaps.rule is not None and np.count_nonzero(gaps.bad) == quantity.differing:
        measured = gaps.rule.measure(gaps.bad)
        sizes = measured.gap if known.measure == "absolute" else measured.relative
        # The usual tolerance stays on top of the bound, or a gap of 2 would exceed a bound of 2 by rounding.
        within = bool((sizes * (1 - measured.allowed / measured.gap) <= known.bound).all())
        gap = float(sizes.max())
    else:
        return False
    if within:
        found.known.append(KnownDifference(quantity.field, known.bound, known.reason, gap, known.measure))
    return within
