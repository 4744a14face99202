"""R's lowess, against the two columns that statsmodels' lowess returns."""

from typing import Any

import numpy as np

from rtwin.models import RModel, Sheet, register_counterpart
from rtwin.models.kit.sheet import largest

# Of the curve's size. Each robustness pass feeds the last one's rounding into its weights.
_ROUNDING = 1e-9


@register_counterpart("lowess", python=np.ndarray, when=lambda array: array.shape[1:] == (2,))
def pair_lowess(in_r: RModel, curve: Any) -> Sheet:
    sheet = Sheet(in_r)
    sheet.settings(rows_used=len(curve))
    sheet.add("x", curve[:, 0])
    sheet.add("y", curve[:, 1], floor=_ROUNDING * largest(in_r["y"]))
    return sheet
