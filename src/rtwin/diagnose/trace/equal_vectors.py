"""Whether two vectors are equal on matched rows, and which few among many may be."""

from collections.abc import Sequence

import numpy as np

from rtwin.diagnose.trace.row_match import RowMatch
from rtwin.diagnose.trace.vectors import SAME_SIDE, Floats, Positions, Vector, equal, spread

FEW = 8  # up to so many vectors are quicker to try one by one
_LONG = 1000  # rows, above which a sample is compared first
_SAMPLE = 16  # rows
_WEIGHTS = np.sqrt(np.arange(2, _SAMPLE + 2))  # unequal, so that the order of the cells counts
_ROUNDING = 1e-11  # in a weighted sum of `_SAMPLE` values of arcsinh, which are below 710
_MISSING, _INFINITE = 0.123, 1e300  # any finite numbers will do in their place


def is_equal(left: Vector, right: Vector, match: RowMatch, rtol: float = SAME_SIDE) -> bool:
    """Whether the two are equal on all rows that are matched."""
    if len(match) > _LONG:
        sample = spread(len(match), _SAMPLE)
        if not equal(left.cells(match.left[sample]), right.cells(match.right[sample]), rtol).all():
            return False
    # A slice needs no copy.
    left_rows = slice(None) if len(match) == left.length else match.left
    right_rows = slice(None) if len(match) == right.length and match.keeps_order else match.right
    return bool(equal(left.cells(left_rows), right.cells(right_rows), rtol).all())


def candidates(
    left: Sequence[Vector], right: Sequence[Vector], match: RowMatch, rtol: float = SAME_SIDE
) -> list[list[int]]:
    """For each left vector, the positions of the right ones that it may equal.

    Trying every pair would take minutes for thousands of columns. So each vector is reduced to a weighted sum
    of arcsinh(cell) on a few rows. A relative gap of `rtol` moves arcsinh by at most `rtol`, so the sums of
    equal vectors are close, and a sorted search finds them all.
    """
    if len(right) <= FEW:
        return [list(range(len(right)))] * len(left)
    sample = spread(len(match), _SAMPLE)
    wanted, sums = _sums(left, match.left[sample]), _sums(right, match.right[sample])
    order = np.argsort(sums)
    width = 2 * rtol * _WEIGHTS.sum() + _ROUNDING
    starts = np.searchsorted(sums[order], wanted - width, "left").tolist()
    stops = np.searchsorted(sums[order], wanted + width, "right").tolist()
    positions = order.tolist()
    return [sorted(positions[start:stop]) for start, stop in zip(starts, stops, strict=True)]


def _sums(vectors: Sequence[Vector], rows: Positions) -> Floats:
    cells = np.array([vector.cells(rows) for vector in vectors]).reshape(len(vectors), len(rows))
    finite = np.nan_to_num(cells, nan=_MISSING, posinf=_INFINITE, neginf=-_INFINITE)
    return np.arcsinh(finite) @ _WEIGHTS[: len(rows)]
