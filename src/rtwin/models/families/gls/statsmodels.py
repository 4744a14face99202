"""nlme's gls against statsmodels' least squares, which takes the residuals' covariance as given."""

from typing import Any

import numpy as np

from rtwin.message import Message
from rtwin.models import (
    RModel,
    Sheet,
    add_coefficients,
    add_fitted,
    floats,
    is_a,
    read_fit,
    register_counterpart,
)

_ESTIMATED = ("correlation", "variance_function")


@register_counterpart("gls", python=("statsmodels.GLS", "statsmodels.WLS", "statsmodels.OLS"))
def pair_least_squares(in_r: RModel, result: Any) -> Sheet:
    sheet, fit = Sheet(in_r), read_fit(result)
    sheet.setting("rows_used", fit.rows)
    if is_a(result, "statsmodels.OLS"):
        sheet.setting("residual_structure", "independent", Message("give GLS the residuals' covariance"))
    is_ml = in_r.get("method") == "ML"
    iterative = any(name in in_r for name in _ESTIMATED)
    add_coefficients(
        sheet, fit.table, iterative=iterative, log_likelihood=fit.log_likelihood if is_ml else None
    )
    add_fitted(sheet, result.fittedvalues, np.std(floats(result.resid)), iterative=iterative)
    if not is_ml:
        sheet.skip(
            Message("R's is the restricted one, which statsmodels' least squares lacks"), "log_likelihood"
        )
    sheet.skip(
        Message("statsmodels is given the residuals' covariance, up to a factor, and does not estimate it")
    )
    return sheet
