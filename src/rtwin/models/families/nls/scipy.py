"""R's nls against scipy's least_squares and curve_fit. Their parameters are R's, in order."""

from typing import Any

import numpy as np
import pandas as pd

from rtwin.message import Message
from rtwin.models import RModel, Sheet, add_coefficients, floats, register_counterpart, tolerances, wald_table


def has_residuals(result: Any) -> bool:
    return "cost" in result


def has_covariance(result: tuple[Any, ...]) -> bool:
    """Whether it is curve_fit's: estimates, their covariance matrix, and perhaps three parts more."""
    are_arrays = len(result) in (2, 5) and all(isinstance(part, np.ndarray) for part in result[:2])
    return are_arrays and result[1].shape == (result[0].size,) * 2


@register_counterpart("nls", python="scipy.OptimizeResult", when=has_residuals)
def pair_least_squares(in_r: RModel, result: Any) -> Sheet:
    sheet, residuals = Sheet(in_r), floats(result.fun)
    rss, df = _add_residuals(sheet, residuals), len(residuals) - len(result.x)
    if not np.isclose(2 * result.cost, rss, rtol=1e-9, atol=0):
        sheet.hint(
            "estimate", "loss", Message('a robust loss is another estimator than R\'s; pass loss="linear"')
        )
    elif not result.success:
        sheet.hint("estimate", "convergence", Message("scipy did not converge; raise max_nfev"))

    jacobian = result.jac @ np.eye(len(result.x))  # it may be sparse, or an operator
    with np.errstate(all="ignore"):
        sizes = np.linalg.norm(jacobian, axis=0)  # taken out first, so that units cost no digits
        _, spread, axes = np.linalg.svd(np.nan_to_num(jacobian / sizes), full_matrices=False)
        errors = np.linalg.norm(axes.T / spread, axis=1) / sizes * np.sqrt(rss / df)
    converted = {"std_error": Message("from scipy's Jacobian and residuals, since it reports none")}
    add_coefficients(
        sheet, wald_table(None, result.x, errors, df), iterative=_is_search(in_r), converted=converted
    )
    return sheet


@register_counterpart("nls", python=tuple, when=has_covariance)
def pair_curve_fit(in_r: RModel, result: tuple[Any, ...]) -> Sheet:
    sheet, (estimates, covariance, *more) = Sheet(in_r), result
    if more:
        _add_residuals(sheet, floats(more[0]["fvec"]))
    errors = np.sqrt(np.diag(covariance))
    _hint_at_unscaled(sheet, errors)
    table = pd.DataFrame({"estimate": estimates, "std_error": errors})
    add_coefficients(sheet, table, iterative=_is_search(in_r))
    sheet.skip(Message("curve_fit gives no tests, and its rows and residuals only with full_output=True"))
    return sheet


def _is_search(in_r: RModel) -> bool:
    """False for the summary of an lm, which is a closed form whatever Python's fit is."""
    return "sigma" not in in_r


def _hint_at_unscaled(sheet: Sheet, errors: Any) -> None:
    in_r = sheet.in_r
    if "rss" not in in_r or len(in_r.get("std_error", ())) != len(errors):
        return
    sigma = np.sqrt(in_r["rss"] / (in_r["rows_used"] - len(errors)))
    if np.allclose(errors * sigma, floats(in_r["std_error"]), tolerances.ERRORS, 0):
        text = Message(
            "Python's covariance lacks the factor of the residual variance, as leastsq's does; use "
            "curve_fit, without absolute_sigma"
        )
        sheet.hint("std_error", "covariance", text)


def _add_residuals(sheet: Sheet, residuals: Any) -> np.float64:
    """Compare their count and their sum of squares, which is returned."""
    rss = residuals @ residuals
    sheet.setting("rows_used", len(residuals))
    # The log-likelihood is -n/2 log(rss) and a constant, so this is what a log-likelihood is allowed.
    sheet.add("rss", rss, rtol=2 * tolerances.LOG_LIKELIHOOD / len(residuals))
    return rss
