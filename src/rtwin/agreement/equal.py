"""When two numbers are equal. `compare` and every other part of rtwin decide it here."""

from typing import Any

import numpy as np

from rtwin.agreement import allowances, measure, noise
from rtwin.agreement.columns import Mask, as_column
from rtwin.agreement.findings import Findings
from rtwin.agreement.options import Rules


def equal_numbers(r: Any, python: Any, *, rtol: float | None = None, atol: float | None = None) -> Mask:
    """Which pairs agree, of two numbers or two arrays of one shape. NaN agrees only with NaN.

    A tolerance of None is the default of `compare`. Each array counts as one column.
    """
    r, python = np.broadcast_arrays(r, python)
    sides = as_column(r.ravel()), as_column(python.ravel())
    both = ~(sides[0].missing | sides[1].missing)
    equal = sides[0].missing & sides[1].missing
    if both.any():
        allowance = allowances.for_numbers(
            Rules(rtol, atol), lambda: noise.cell_floors(*(s.plain()[:, None] for s in sides), False).ravel()
        )
        with np.errstate(all="ignore"):
            equal |= both & ~measure.gaps(*sides, both, allowance, lambda *_: Findings()).bad
    return equal.reshape(r.shape)
