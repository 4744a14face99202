"""One field's cells become a Quantity, and a Difference for each way in which they differ."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from rtwin.agreement import details
from rtwin.agreement.display import EXAMPLES, verb
from rtwin.agreement.equal import Allowance
from rtwin.agreement.findings import Findings, Inspect
from rtwin.agreement.forms.columns import Column, Mask
from rtwin.agreement.judge import measure
from rtwin.agreement.judge.measure import Gaps
from rtwin.agreement.judge.shown import ShownCells
from rtwin.agreement.options import Known
from rtwin.message import Count, Gap, Message, Name, Words
from rtwin.results.comparison import Alignment, Cell, Difference, KnownDifference, NotCompared, Quantity

MOST_EXEMPLIFIED = 100  # each further difference gets one example


class Cells(NamedTuple):
    """Two columns of one kind and length, and how to name a position in them."""

    field: str
    r: Column
    python: Column
    where: Callable[[int], str]


class _Differing(NamedTuple):
    """The cells that differ."""

    differs: Mask
    number: int
    wrong: list[int]  # a few that have a value on both sides, the worst first
    one_sided: Mask | None = None  # missing on one side


CellJudge = Callable[[Cells, Allowance, Known | None, Inspect, Findings], Mask | None]


def judge(
    cells: Cells, allowance: Allowance, known: Known | None, inspect: Inspect, found: Findings
) -> Mask | None:
    """Add what the cells show to `found`. Returns the cells that differ, unless the difference is known."""
    r, python = cells.r, cells.python
    both = ~(r.missing | python.missing)
    present = int(np.count_nonzero(both))
    gaps = measure.gaps(r, python, both, allowance, inspect) if present else measure.exact_gaps(both)
    if gaps.by_bounds:
        found.alignments.append(
            Alignment(cells.field, "conversion", Message("intervals matched by their bounds"))
        )
    differing = _differing(cells, gaps, None if present == len(both) else both)
    without_gap = differing.number - int(np.count_nonzero(gaps.differs)) if differing.number else 0
    if present + without_gap == gaps.empty:
        found.not_compared.append(NotCompared(cells.field, Message("no values on either side")))
        return None
    shown = ShownCells(
        (r, python), _positions(differing, gaps, both), cells.where, gaps.gauge, differing.differs
    )
    quantity = Quantity(
        cells.field,
        "differs" if differing.number else "agrees",
        present + without_gap - gaps.empty,
        differing.number,
        gaps.by_atol,
        *(gaps.gauge.stated if gaps.gauge else (0.0, 0.0)),
        gaps.worst_gap,
        np.inf if without_gap else gaps.worst_relative_gap,
        shown,
    )
    if not differing.number:
        found.quantities.append(quantity)
        return None
    found.details.append(details.of_cells(cells.field, r, python, cells.where, differing.differs, gaps.gauge))
    if known is not None and _within(known, quantity, gaps, found):
        found.quantities.append(replace(quantity, status="known"))
        return None
    found.quantities.append(quantity)
    found.details[-1].cells = details.DifferingCells((r, python), differing.differs)
    examples = EXAMPLES if len(found.differences) < MOST_EXEMPLIFIED else 1
    found.differences += _differences(
        cells, differing, quantity.cells, shown, _remark(r, allowance, known), examples
    )
    return differing.differs


def _differing(cells: Cells, gaps: Gaps, both: Mask | None) -> _Differing:
    """`both` is None where no cell is missing."""
    differs, one_sided, unread = gaps.differs, None, []
    if both is not None:
        r, python = cells.r.absent, cells.python.absent
        differs, one_sided = differs | ~(both | (r & python)), r != python
        unread = _first(~(both | r | python))
    number = int(np.count_nonzero(differs))
    wrong = [at for at in gaps.worst if gaps.differs[at]] + unread if number else []
    return _Differing(differs, number, wrong, one_sided)


def _positions(differing: _Differing, gaps: Gaps, both: Mask) -> Any:
    """The cells to show: all of a short field, and the worst of a long one."""
    if len(both) <= measure.SHORT:
        return np.arange(len(both))
    if differing.number:
        return np.array(
            differing.wrong + ([] if differing.one_sided is None else _first(differing.one_sided))
        )
    return np.array(gaps.worst or _first(both[:1000]), dtype=np.intp)


def _first(among: Mask) -> list[int]:
    return np.flatnonzero(among)[: measure.WORST].tolist()


def _remark(r: Column, allowance: Allowance, known: Known | None) -> Message:
    if known is not None:
        return Message(", beyond the known bound of {}", Gap(known.bound, "g"))
    if r.kind in ("times", "durations") and not (
        allowance.exact_whole_floats or allowance.atol or allowance.rtol
    ):
        return Message(" ({} are exact unless atol names them, or is a timedelta)", Words(r.kind))
    return Message()


def _differences(
    cells: Cells, differing: _Differing, total: int, shown: ShownCells, remark: Message, examples: int
) -> list[Difference]:
    r, python = cells.r, cells.python

    def difference(kind: Any, summary: Message, at: list[int]) -> Difference:
        return Difference(cells.field, kind, summary + remark, tuple(map(example, shown.pick(at[:examples]))))

    missing = 0 if differing.one_sided is None else int(np.count_nonzero(differing.one_sided))
    found = []
    if differing.wrong and r.kind != python.kind:
        summary = Message("R has {}, and Python has {}", Words(r.kind), Words(python.kind))
        found.append(difference("type", summary, differing.wrong))
    elif differing.wrong:
        found.append(difference("values", values_differ(differing.number - missing, total), differing.wrong))
    if differing.one_sided is not None and missing:
        in_r = int(np.count_nonzero(r.absent & differing.one_sided))
        side = Words({0: "only in Python", missing: "only in R"}.get(in_r, "on one side only"))
        subject = Count(missing, "value") if len(r) > 1 else Message("the value")
        summary = Message("{} {} NA {}", subject, verb(missing, "is"), side)
        found.append(difference("missing", summary, _first(differing.one_sided)))
    return found


def values_differ(number: int, total: int) -> Message:
    if total == 1:
        return Message("the value differs")
    return Message("{} of {} {}", Words(f"{number:,}"), Count(total, "value"), verb(number, "differs"))


def example(cell: Cell) -> str:
    text = f"R {cell.r}, Python {cell.python}"
    if cell.allowed:
        text += f" (allowed {cell.allowed:.2g})"
    return f"{cell.where}: {text}" if cell.where else text


def _within(known: Known, quantity: Quantity, gaps: Gaps, found: Findings) -> bool:
    if known.measure == "cells":
        gap, within = float(quantity.differing), quantity.differing <= known.bound
    elif gaps.gauge is not None and np.count_nonzero(gaps.differs) == quantity.differing:
        measured = gaps.gauge.measure(gaps.differs)
        sizes = measured.gap if known.measure == "absolute" else measured.relative
        # The usual tolerance stays on top of the bound, or a gap of 2 would exceed a bound of 2 by rounding.
        within = bool((sizes * (1 - measured.allowed / measured.gap) <= known.bound).all())
        gap = float(sizes.max())
    else:
        return False
    if within:
        found.known.append(
            KnownDifference(quantity.field, known.bound, Name(known.reason), gap, known.measure)
        )
    return within
