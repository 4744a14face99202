"""A table of coefficients, against any fit of statsmodels, lifelines, linearmodels or pyfixest."""

from dataclasses import replace
from typing import Any

import numpy as np

from rtwin.models.kit import tolerances
from rtwin.models.kit.any_fit import add_any_fit
from rtwin.models.kit.coefficients import add_likelihood
from rtwin.models.kit.distributions import link_of
from rtwin.models.kit.fits import FITS, Fit, has_estimates, read_fit
from rtwin.models.kit.kinds import is_a
from rtwin.models.kit.sheet import Sheet, floats
from rtwin.models.kit.terms import has_intercept
from rtwin.models.registry import register_counterpart
from rtwin.values import RModel

_LIMITS = ("conf_low", "conf_high")


@register_counterpart("table", python=FITS, when=has_estimates)
def pair_table(in_r: RModel, result: Any) -> Sheet:
    in_r, notes = on_model_scale(in_r)
    level = _level(in_r, read_fit(result))
    sheet, fit = Sheet(in_r), read_fit(result, level or 0.95)
    if "sigma" in in_r:  # R's is least squares, whatever Python's is
        fit = replace(fit, iterative=False)
    for note in notes:
        sheet.invariance(note)
    if "rows_used" in in_r:
        counts_events = "events" not in in_r and in_r["rows_used"] == fit.events
        sheet.settings(rows_used=fit.events if counts_events else fit.rows)
    else:
        sheet.unavailable("rows_used", "R's table does not say; check the model itself")
    _add_summary(sheet, result, fit)
    add_any_fit(sheet, result, fit, level=level or 0.95)
    if level is None:
        sheet.skip("R's limits are a profile likelihood's, and Python has only Wald's", *_LIMITS)
    if in_r.details.get("has_variances"):
        sheet.unavailable("variances", "only a table's fixed effects are compared; check the model itself")
    sheet.skip("Python's fit does not report it")
    return sheet


def on_model_scale(in_r: RModel) -> tuple[RModel, list[str]]:
    """The table with estimates and statistics as a fit has them, where its own columns show another scale."""
    if "statistic" not in in_r:
        return in_r, []
    fields, notes = dict(in_r), []

    def is_statistic(values: Any) -> bool:
        return np.allclose(floats(values), floats(in_r["statistic"]), 1e-6, 0, equal_nan=True)

    with np.errstate(all="ignore"):
        for estimates in (in_r["estimate"], np.log(in_r["estimate"])):
            z = estimates / in_r["std_error"]
            if is_statistic(z) or is_statistic(z**2):
                break
        else:
            return in_r, []
        if estimates is not in_r["estimate"]:
            fields |= {name: np.log(in_r[name]) for name in ("estimate", *_LIMITS) if name in in_r}
            notes.append("R's table is exponentiated, so its logarithms are compared")
    if not is_statistic(z):
        fields["statistic"] = z
        notes.append("R's Wald statistic is the square of z")
    return in_r.with_fields(fields), notes


def _level(in_r: RModel, fit: Fit) -> float | None:
    """The level of R's limits, which is an argument and not a result. None if they are not Wald's."""
    from scipy import special

    if not all(name in in_r for name in _LIMITS):
        return 0.95
    estimates, errors = floats(in_r["estimate"]), floats(in_r["std_error"])
    below, above = (
        (estimates - floats(in_r["conf_low"])) / errors,
        (floats(in_r["conf_high"]) - estimates) / errors,
    )
    if not np.allclose(below, above, 1e-6, 0, equal_nan=True):
        return None
    quantile = np.nanmedian(above)
    levels = [2 * special.ndtr(quantile) - 1, 2 * special.stdtr(fit.df_residual or np.inf, quantile) - 1]
    return next((round(level, 3) for level in levels if abs(level - round(level, 3)) < 1e-9), 0.95)


def _add_summary(sheet: Sheet, result: Any, fit: Fit) -> None:
    """What summary() of an lm, a glm or a coxph holds beside its table."""
    in_r = sheet.in_r
    if "events" in in_r and fit.events is not None:
        sheet.settings(events=fit.events)
    is_least_squares = is_a(result, "statsmodels.OLS", "statsmodels.WLS")
    if "link" in in_r and is_a(result, "statsmodels.GLM"):
        sheet.settings(link=link_of(result.model.family.link))
        sheet.add("dispersion", float(result.scale), rtol=tolerances.ERRORS if fit.iterative else 1e-8)
        add_likelihood(sheet, iterative=fit.iterative, deviance=result.deviance)
    if "df_residual" in in_r and (is_least_squares or is_a(result, "statsmodels.GLM")):
        sheet.settings(df_residual=fit.df_residual)
    if "sigma" in in_r and is_least_squares:
        sheet.add("sigma", float(np.sqrt(result.scale)))
        if bool(result.k_constant) == has_intercept(in_r):  # else only one side measures about the mean
            sheet.add_all({"r_squared": result.rsquared, "adj_r_squared": result.rsquared_adj}, floor=1e-13)
            if "f_statistic" in in_r:
                sheet.add("f_statistic", float(result.fvalue))
