"""What a rerun's result explains of a difference, and how unlikely that is to be chance.

Evidence is counted in digits: a match that chance gives once in 10,000 tries has four.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rtwin.agreement.details import DifferingCells
from rtwin.diagnose.hints.evidence import decimals
from rtwin.results.comparison import Comparison

Judge = Callable[[Any], Comparison]  # compares a value of R's with Python's, under the check's own options
FieldAndKind = tuple[str, str]  # a field, and "values" or another kind of difference

CONVINCING = (
    5.0  # digits: a search tries some hundreds of changes, and should err less than once in a hundred
)
FEW_VALUES = 3  # on fewer, two different rules often coincide, to any number of digits
COIN = math.log10(2)  # the digits in a cell of which we know only that it might have been otherwise
MOST_DIGITS = 8.0  # in one number, since the default rtol is 1e-8
MOST_CELLS = 200  # whose digits are added up; that many are convincing long since
LOOSE = 1e-5  # a match that leaves more than this may come of another method that is only similar
NEARLY = 1e-2  # of the gap may be left, if Python's solver stopped early
SOLVER_NOISE = 1e-3  # the relative gap that such a solver may leave in a field which agreed before


@dataclass(frozen=True)
class JudgedRerun:
    """A comparison, with the aligned cells of each field that differs."""

    comparison: Comparison
    cells: Mapping[str, DifferingCells]

    @property
    def mismatches(self) -> dict[FieldAndKind, str]:
        return mismatches_of(self.comparison)

    def gaps(self, field: str) -> NDArray[np.float64] | None:
        """Python's numbers less R's, with 0 where they agree. None unless only finite numbers differ."""
        failure = self.cells.get(field)
        if failure is None or any(side.kind != "numbers" for side in failure.aligned):
            return None
        r, python = (side.plain() for side in failure.aligned)
        with np.errstate(all="ignore"):
            gaps = np.where(failure.differs, python - r, 0.0)
        return gaps if gaps.dtype == float and np.isfinite(gaps).all() else None


@dataclass(frozen=True)
class Gain:
    """A change has cleared these mismatches, and worsened nothing."""

    cleared: tuple[FieldAndKind, ...]
    is_whole: bool  # no mismatch is left
    cells: int  # in the fields that it cleared
    distinct: int  # values among those that differed
    digits: float
    agreed_digits: int | None = None  # if the two agree only that far


def mismatches_of(comparison: Comparison) -> dict[FieldAndKind, str]:
    """Each mismatch, and its summary."""
    return {
        (found.field, "values" if found.kind == "missing" else found.kind): found.summary
        for found in comparison.differences
    }


def judged(value: Any, judge: Judge) -> JudgedRerun:
    comparison = judge(value)
    return JudgedRerun(comparison, {one.field: one.cells for one in comparison.details if one.cells})


def worsens(before: JudgedRerun, after: JudgedRerun) -> bool:
    return not after.mismatches.keys() <= before.mismatches.keys()


def shrinks_solver_noise(before: JudgedRerun, after: JudgedRerun) -> bool:
    """Whether the gaps were as small as a solver leaves, and most of each is gone."""
    old, new = ({q.field: q.worst_relative_gap for q in one.comparison.quantities} for one in (before, after))
    return not worsens(before, after) and all(
        kind == "values" and 2 * new.get(field, math.inf) < old.get(field, math.inf) <= SOLVER_NOISE
        for field, kind in before.mismatches
    )


def gain(before: JudgedRerun, after: JudgedRerun) -> Gain | None:
    """ "Fewer cells differ" would keep nonsense, so a change must clear a whole field and worsen none."""
    if after.comparison.agrees:
        return _gain(before, after, list(before.mismatches), is_whole=True)
    if near := _near_gain(before, after):
        return near
    cleared = [mismatch for mismatch in before.mismatches if mismatch not in after.mismatches]
    if not cleared or worsens(before, after):
        return None
    counts = {quantity.field: quantity for quantity in after.comparison.quantities}
    for old in before.comparison.quantities:
        new = counts.get(old.field)
        if new is None or new.differing > old.differing or new.cells < old.cells - old.differing:
            return None
    if any(
        kind != "values" and said != before.mismatches[field, kind]
        for (field, kind), said in after.mismatches.items()
    ):
        return None
    return _gain(before, after, cleared, is_whole=False)


def _gain(before: JudgedRerun, after: JudgedRerun, cleared: list[FieldAndKind], is_whole: bool) -> Gain:
    fields = {field for field, _ in cleared}
    failures = [before.cells[field] for field in fields if field in before.cells]
    reshaped = any(field not in before.cells or kind != "values" for field, kind in cleared)
    quantities = [q for q in after.comparison.quantities if reshaped or q.field in fields]
    cells = sum(quantity.cells for quantity in quantities)
    # Under a loose tolerance, a match holds only the digits to which it does agree.
    left = [q.worst_relative_gap for q in quantities if not q.differing and not q.by_atol]
    precision = max([10**-MOST_DIGITS, *left])
    digits, distinct = _evidence(failures, precision)
    if reshaped:  # cells that could not be held against each other before
        fresh = cells if is_whole else min(cells, MOST_CELLS) // 10
        rounded = any(quantity.worst_relative_gap for quantity in quantities)  # equal but for the last digits
        digits, distinct = digits + COIN * fresh + MOST_DIGITS * (rounded and is_whole), distinct + fresh
    agreed = max(1, int(-math.log10(precision))) if precision > LOOSE else None
    return Gain(tuple(cleared), is_whole, cells, distinct, digits, agreed)


def _evidence(failures: Iterable[DifferingCells], precision: float) -> tuple[float, int]:
    """The digits in having fixed just these cells, and how many distinct values they hold."""
    digits, numbers, others = 0.0, [np.empty((2, 0))], 0
    for failure in failures:
        at = np.flatnonzero(failure.differs)
        digits += math.log10(
            math.comb(len(failure.differs), min(len(at), len(failure.differs) - len(at), 20))
        )
        pairs = np.array([side.take(at[:MOST_CELLS]).plain() for side in failure.aligned])
        finite = np.isfinite(pairs).all(axis=0) if pairs.dtype == float else np.zeros(pairs.shape[1], bool)
        numbers.append(pairs[:, finite].astype(float))
        others += int(np.count_nonzero(~finite))
        # Matching text is stronger evidence than a matching missing value.
        digits += len({str(cell) for cell in pairs[1, ~finite] if not pd.isna(cell)})
    r, python = np.concatenate(numbers, axis=1)
    digits += sum(_digits_in(r[at], python[at], precision) for at in _independent(r, python))
    return digits + COIN * (others + len(r)), len(np.unique(python)) + others


def _independent(r: NDArray[np.float64], python: NDArray[np.float64]) -> list[int]:
    """Cells that are off by the same amount, or by the same factor, are one piece of evidence."""
    with np.errstate(all="ignore"):
        moves = pd.DataFrame({"gap": np.abs(python - r), "ratio": python / r}).map("{:.4g}".format)
    return list(moves.drop_duplicates("gap").drop_duplicates("ratio").index)


def _digits_in(r: float, python: float, precision: float) -> float:
    """The gap, in units of the last digit that was compared."""
    places = decimals(np.array([python]))
    unit = max(abs(python) * precision, 0 if places is None else 10.0**-places, np.finfo(float).tiny)
    return min(MOST_DIGITS, math.log10(max(1, abs(python - r) / unit)))


def _near_gain(before: JudgedRerun, after: JudgedRerun) -> Gain | None:
    """Nearly all of every gap is gone, as when Python's solver stopped short of what R now computes."""
    worst = {quantity.field: quantity.worst_relative_gap for quantity in after.comparison.quantities}
    if any(kind != "values" or worst.get(field, math.inf) > NEARLY for field, kind in after.mismatches):
        return None
    shares = []
    for field, _ in after.mismatches:
        old, new = before.gaps(field), after.gaps(field)
        if new is None or (old is None and worst[field] > SOLVER_NOISE):
            return None
        shares += [] if old is None else [np.abs(new).max() / np.abs(old).max()]
    if not shares or max(shares) > NEARLY:
        return None
    whole = _gain(before, after, list(before.mismatches), is_whole=True)
    # Each independent cell was counted to MOST_DIGITS, and holds only the digits by which its gap shrank.
    digits = min(whole.digits / MOST_DIGITS, 4) * -math.log10(max(shares))
    agreed = int(-math.log10(max(worst[field] for field, _ in after.mismatches)))
    return Gain(whole.cleared, True, whole.cells, whole.distinct, digits, agreed)
