"""What a statsmodels result reports, kept in force where a field is converted or a fit is continued.

Such a field is worked out again from the estimates. Whatever the result reports beyond what those
estimates give is added back, so that a wrong report is never replaced by a right one.
"""

import copy
from contextlib import suppress
from typing import Any

import numpy as np

from rtwin.models.kit.sheet import Floats, floats

# Two ways of computing one quantity from the same estimates agree to this, relatively.
_SAME = 1e-10


def excess(reported: Any, implied: Any) -> Floats:
    """How far a reported value is from what the estimates imply; 0 where that is rounding."""
    reported, implied = floats(reported), floats(implied)
    same = np.isclose(reported, implied, rtol=_SAME, atol=0, equal_nan=True)
    with np.errstate(invalid="ignore"):
        return np.where(same, 0.0, reported - implied)


def without_cache(result: Any) -> Any:
    """A copy of the result that computes everything again."""
    fresh = copy.copy(getattr(result, "_results", result))
    fresh._cache = {}
    return fresh


def edits(result: Any, name: str) -> Floats:
    """How far an attribute is from what statsmodels would compute for it now."""
    fresh = without_cache(result)
    with suppress(AttributeError, NotImplementedError):
        delattr(fresh, name)
    return excess(getattr(result, name), getattr(fresh, name))
