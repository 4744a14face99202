"""R's acf and pacf, against the arrays that statsmodels' acf, acovf and pacf return."""

from typing import Any

import numpy as np
import pandas as pd

from rtwin.message import Count, Message, Words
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
    sheet, r_values, values = Sheet(in_r), floats(in_r["estimate"]), floats(_values(result))
    is_partial, converted = in_r.get("type") == "partial", None
    if is_partial and values[0] == 1:
        values, converted = values[1:], Message("without lag 0, as in R")
    lags = len(r_values) - (not is_partial)
    option = "nlag" if in_r.get("type") == "covariance" else "nlags"
    sheet.setting(
        "lags", len(values) - (not is_partial), Message("pass {}={}", Words(option), Count(lags)), r=lags
    )
    r_values, values = r_values[: len(values)], values[: len(r_values)]
    if len(values) <= (in_r.get("type") == "correlation"):
        sheet.require("estimate", Message("the two share no lag but 0"))
        return sheet
    # Sums of products lose this much of the variance, and the recursion for partial ones some more.
    floor = (1e3 if is_partial else 10) * NOISE * max(largest(r_values), is_partial)
    sheet.add("estimate", values, r=r_values, floor=floor, converted=converted)
    if "rows_used" in in_r:
        _hint_at_divisor(sheet, r_values, values, is_partial)
    sheet.skip(Message("Python's array does not say"))
    return sheet


def _hint_at_divisor(sheet: Sheet, r_values: Floats, values: Floats, is_partial: bool) -> None:
    if is_partial:
        r_values, values = _autocorrelations(r_values), _autocorrelations(values)
    rows = sheet.in_r["rows_used"]
    if np.allclose(r_values * rows / (rows - np.arange(len(r_values))), values, 1e-7, 1e-10):
        fix = 'method="ywm"' if is_partial else "adjusted=False"
        template = "Python divides by n minus the lag, and R by n; pass {}"
        sheet.hint("estimate", "divisor", Message(template, Words(fix)))


def _autocorrelations(partial: Floats) -> Floats:
    """Those that have these partial ones, by the Durbin-Levinson recursion."""
    found, coefficients, variance = [1.0], np.empty(0), 1.0
    for value in partial:
        found.append(value * variance + coefficients @ np.array(found[:0:-1]))
        coefficients = np.r_[coefficients - value * coefficients[::-1], value]
        variance *= 1 - value**2
    return np.array(found)
