"""R's acf and pacf, against the arrays that statsmodels' acf, acovf and pacf return."""

from typing import Any

import numpy as np
import pandas as pd

from rtwin.models import RModel, Sheet, floats, register_counterpart
from rtwin.models.kit.sheet import NOISE, Floats, largest


def _values(result: Any) -> Any:
    """With limits or tests asked for, the values come first in a tuple."""
    return result[0] if isinstance(result, tuple) and result and np.ndim(result[0]) else result


def _is_vector(result: Any) -> bool:
    values = np.asarray(_values(result))
    return values.ndim == 1 and values.dtype.kind == "f" and len(values) > 0


@register_counterpart("acf", python=(np.ndarray, pd.Series, list, tuple), when=_is_vector)
def pair_acf(in_r: RModel, result: Any) -> Sheet:
    sheet, own, values = Sheet(in_r), floats(in_r["estimate"]), floats(_values(result))
    is_partial, converted = in_r.get("type") == "partial", None
    if is_partial and values[0] == 1:
        values, converted = values[1:], "without lag 0, as in R"
    lags = len(own) - (not is_partial)
    option = "nlag" if in_r.get("type") == "covariance" else "nlags"
    sheet.setting("lags", len(values) - (not is_partial), f"pass {option}={lags}", r=lags)
    own, values = own[: len(values)], values[: len(own)]
    if len(values) <= (in_r.get("type") == "correlation"):
        sheet.require("estimate", "the two share no lag but 0")
        return sheet
    # Sums of products lose this much of the variance, and the recursion for partial ones some more.
    floor = (1e3 if is_partial else 10) * NOISE * max(largest(own), is_partial)
    sheet.add("estimate", values, r=own, floor=floor, converted=converted)
    if "rows_used" in in_r:
        _hint_at_divisor(sheet, own, values, is_partial)
    sheet.skip("Python's array does not say")
    return sheet


def _hint_at_divisor(sheet: Sheet, own: Floats, values: Floats, is_partial: bool) -> None:
    if is_partial:
        own, values = _autocorrelations(own), _autocorrelations(values)
    rows = sheet.in_r["rows_used"]
    if np.allclose(own * rows / (rows - np.arange(len(own))), values, 1e-7, 1e-10):
        mend = 'method="ywm"' if is_partial else "adjusted=False"
        sheet.hint("estimate", "divisor", f"Python divides by n less the lag, and R by n; pass {mend}")


def _autocorrelations(partial: Floats) -> Floats:
    """Those that have these partial ones, by the Durbin-Levinson recursion."""
    found, coefficients, variance = [1.0], np.empty(0), 1.0
    for value in partial:
        found.append(value * variance + coefficients @ np.array(found[:0:-1]))
        coefficients = np.r_[coefficients - value * coefficients[::-1], value]
        variance *= 1 - value**2
    return np.array(found)
