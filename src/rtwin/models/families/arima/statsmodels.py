"""R's arima against statsmodels' ARIMA and SARIMAX."""

import re
from typing import Any

import numpy as np
import pandas as pd

from rtwin.message import Message
from rtwin.models import (
    RModel,
    Sheet,
    add_coefficients,
    add_likelihood,
    floats,
    register_counterpart,
    tolerances,
    wald_table,
)
from rtwin.models.families.arima._hints import hint_at_options, hint_at_search

_LAG = re.compile(r"(ar|ma)\.(S\.)?L(\d+)")
_R_TERM = re.compile(r"s?(ar|ma)\d+|intercept")


@register_counterpart("arima", python=("statsmodels.ARIMA", "statsmodels.SARIMAX"))
def pair_state_space(in_r: RModel, result: Any) -> Sheet:
    sheet, model = Sheet(in_r), result.model
    _add_settings(sheet, model)
    table = wald_table(_r_names(in_r, model), result.params, result.bse)
    hint_at_options(sheet, result)
    hint_at_search(sheet, result, table["estimate"])

    is_fixed = np.isin(model.param_names, result.fixed_params)
    fixed = table["estimate"][is_fixed & (table["estimate"] != 0)]
    if len(fixed) or "fixed" in in_r:
        sheet.add("fixed", fixed, r=in_r.get("fixed", pd.Series(dtype=float)))
    free = table[~is_fixed].drop("sigma2", errors="ignore")
    if "estimate" in in_r:
        add_coefficients(sheet, free, log_likelihood=result.llf)
    else:
        sheet.setting("terms", len(free), r=0)
        add_likelihood(sheet, log_likelihood=result.llf)

    sigma2 = table["estimate"].get("sigma2", result.scale)
    _add_sigma2(sheet, sigma2, _rows_used(model), len(free))
    _add_residuals(sheet, result, sigma2)
    if sheet.has("aic"):
        # statsmodels may count the states that start diffuse, or may not count sigma2.
        extra = 2 * (len(free) + 1 - result.df_model)
        note = Message("with R's count of parameters: the free terms and sigma2") if extra else None
        add_likelihood(sheet, converted=note, aic=result.aic + extra)
    return sheet


def _add_sigma2(sheet: Sheet, sigma2: float, rows: int, terms: int) -> None:
    details = sheet.in_r.details
    if not details.get("corrected_sigma2"):
        sheet.add("sigma2", sigma2, rtol=tolerances.VARIANCES)
    elif sheet.has("sigma2"):
        note = Message(
            "divided by the degrees of freedom, as in forecast; R's is without the residuals of the rows "
            "that differencing uses up, which are about a thousandth of the series and measure no error"
        )
        in_r = sheet.in_r["sigma2"] - details.get("startup_variance", 0.0)
        sheet.add("sigma2", sigma2 * rows / (rows - terms), r=in_r, rtol=tolerances.VARIANCES, converted=note)


def _add_residuals(sheet: Sheet, result: Any, sigma2: float) -> None:
    """In the order of time. Only these tell a series from its reverse, which has the same likelihood."""
    if not sheet.has("residuals"):
        return
    with np.errstate(all="ignore"):
        scaled = floats(result.resid) * np.sqrt(sigma2 / result.filter_results.forecasts_error_cov[0, 0])
    observed = scaled[~np.isnan(floats(result.model.endog).ravel())]
    kept = observed[max(len(observed) - _rows_used(result.model), 0) :]
    note = Message("each scaled to the variance sigma2, as in R")
    sheet.add("residuals", kept, within=tolerances.BY_ROW * np.sqrt(sigma2), converted=note)


def _add_settings(sheet: Sheet, model: Any) -> None:
    period = model.seasonal_periods
    seasonal = [model.k_seasonal_ar // (period or 1), model.orig_k_seasonal_diff]
    seasonal.append(model.k_seasonal_ma // (period or 1))
    sheet.settings(
        rows_used=_rows_used(model),
        order=f"({model.k_ar}, {model.orig_k_diff}, {model.k_ma})",
        seasonal_order="({}, {}, {}, {})".format(*seasonal, period if any(seasonal) else 0),
    )
    sheet.setting(
        "method", "ML", Message("statsmodels has no conditional sum of squares; use R's default method")
    )


def _rows_used(model: Any) -> int:
    """As R counts them: those that are not missing, minus those that differencing uses up."""
    used_up = model.orig_k_diff + model.orig_k_seasonal_diff * model.seasonal_periods
    return int(np.isfinite(floats(model.orig_endog)).sum() - used_up)


def _r_names(in_r: RModel, model: Any) -> list[str]:
    """R's name for each parameter. A lone regressor, and those that statsmodels numbered, go in order."""
    names = [_r_name(name, model.seasonal_periods) for name in model.param_names]
    regressors = [at for at, name in enumerate(names) if not _R_TERM.fullmatch(name) and name != "sigma2"]
    in_r_terms = [name for name in in_r.get("estimate", pd.Series()).index if not _R_TERM.fullmatch(name)]
    is_bare = not isinstance(getattr(model, "_input_exog", model.orig_exog), pd.DataFrame | pd.Series)
    # R names a lone regressor by the code that made it, such as "time(y) - 1920".
    is_nameless = len(in_r_terms) == 1 and (
        in_r_terms[0] == "xreg" or not re.fullmatch(r"[\w.$]+", in_r_terms[0])
    )
    if len(regressors) == len(in_r_terms) and (is_bare or is_nameless):
        for at, name in zip(regressors, in_r_terms, strict=True):
            names[at] = name
    return names


def _r_name(name: str, period: int) -> str:
    if lag := _LAG.fullmatch(name):
        return f"s{lag[1]}{int(lag[3]) // period}" if lag[2] else f"{lag[1]}{lag[3]}"
    return "intercept" if name == "const" else name
