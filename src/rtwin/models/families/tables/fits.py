"""A table of coefficients, against any fit of statsmodels, lifelines, linearmodels or pyfixest."""

from dataclasses import replace
from typing import Any

import numpy as np

from rtwin.message import Message
from rtwin.models import FITS, RModel, Sheet, floats, is_a, read_fit, register_counterpart
from rtwin.models.families.tables._summaries import add_summary
from rtwin.models.kit.any_fit import add_any_fit
from rtwin.models.kit.fits import has_estimates
from rtwin.models.kit.wald import DEFAULT_LEVEL, LIMITS

NOT_IN_A_TABLE = Message("R's table does not say; check the model itself")
_COX = ("statsmodels.PHReg", "lifelines.CoxPHFitter", "lifelines.CoxTimeVaryingFitter")


@register_counterpart("table", python=FITS, when=has_estimates)
def pair_table(in_r: RModel, result: Any) -> Sheet:
    in_r, notes = on_model_scale(in_r)
    fit = read_fit(result)
    level = level_of_limits(in_r, fit.df_residual)
    if level not in (None, DEFAULT_LEVEL):
        fit = read_fit(result, level)
    if "sigma" in in_r:  # R's is least squares, whatever Python's is
        fit = replace(fit, iterative=False)
    sheet = Sheet(in_r)
    for note in notes:
        sheet.invariance(note)
    if "rows_used" in in_r:
        # coeftest has only nobs(), which for a Cox model counts the events.
        counts_events = "events" not in in_r and is_a(result, *_COX)
        sheet.settings(rows_used=fit.events if counts_events else fit.rows)
    else:
        sheet.unavailable("rows_used", NOT_IN_A_TABLE)
    add_summary(sheet, result, fit)
    add_any_fit(sheet, result, fit, level=level or DEFAULT_LEVEL)
    if level is None:
        text = Message(
            "R's limits are not symmetric, so they are from a profile likelihood, and Python has only "
            'Wald\'s. To compare the rest, pass ignore=["conf_low", "conf_high"]'
        )
        for name in LIMITS:
            sheet.hint(name, "profile_limits", text)
    if in_r.details.get("has_variances"):
        sheet.unavailable(
            "variances", Message("only a table's fixed effects are compared; check the model itself")
        )
    sheet.skip(Message("Python's fit does not report it"))
    return sheet


def on_model_scale(in_r: RModel) -> tuple[RModel, list[str]]:
    """The table with estimates and statistics as a fit has them, where its own columns show another scale."""
    if "statistic" not in in_r:
        return in_r, []
    fields = dict(in_r)
    notes: list[str] = []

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
            fields |= {name: np.log(in_r[name]) for name in ("estimate", *LIMITS) if name in in_r}
            notes.append(Message("R's table is exponentiated, so its logarithms are compared"))
    if not is_statistic(z):
        fields["statistic"] = z
        notes.append(Message("R's Wald statistic is the square of z"))
    return in_r.with_fields(fields), notes


def level_of_limits(in_r: RModel, df: float | None) -> float | None:
    """The level of R's limits, which is an argument and not a result. None if they are not Wald's."""
    from scipy import special

    if not all(name in in_r for name in LIMITS):
        return DEFAULT_LEVEL
    estimates, errors = floats(in_r["estimate"]), floats(in_r["std_error"])
    below, above = (
        (estimates - floats(in_r["conf_low"])) / errors,
        (floats(in_r["conf_high"]) - estimates) / errors,
    )
    if not np.allclose(below, above, 1e-6, 0, equal_nan=True):
        return None
    quantile = np.nanmedian(above)
    levels = [2 * special.ndtr(quantile) - 1, 2 * special.stdtr(df or np.inf, quantile) - 1]
    return next((round(level, 3) for level in levels if abs(level - round(level, 3)) < 1e-9), DEFAULT_LEVEL)
