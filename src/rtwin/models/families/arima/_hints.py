"""Why a state-space fit differs from R's, where its options or its own likelihood prove it."""

from typing import Any

import numpy as np
import pandas as pd

from rtwin.message import Message, Words
from rtwin.models import Sheet, tolerances

# statsmodels starts a differenced series with a variance of 1e6. From a sigma2 of this size on, that is
# too little to stand for an infinite one to the digits that are compared.
_LARGE_VARIANCE = 1e2


def hint_at_options(sheet: Sheet, result: Any) -> None:
    """Name the options under which statsmodels' model, or its errors, are not R's."""
    model = result.model
    if result.cov_type != "approx":
        template = 'R\'s errors come from the Hessian, and these are {!r}; pass cov_type="approx"'
        text = Message(template, Words(result.cov_type))
        sheet.hint("std_error", "covariance", text)
    if not sheet.same_settings:
        return
    both_have_intercepts = "intercept" in model.param_names and "intercept" in sheet.in_r.get("estimate", ())
    if both_have_intercepts and (model.k_ar or model.k_seasonal_ar):
        text = Message("R's intercept is the mean, and SARIMAX's is not; use ARIMA, whose const is")
        sheet.hint("estimate", "definition", text)
    if not hasattr(result, "mle_retvals") and hasattr(result, "fit_details"):
        text = Message("R maximises the likelihood in state-space form; leave out fit's method=")
        sheet.hint("estimate", "estimator", text)
    has_fixed_start = not (model.concentrate_scale or model.simple_differencing or model.use_exact_diffuse)
    is_differenced = model.orig_k_diff or model.orig_k_seasonal_diff
    if has_fixed_start and is_differenced and sheet.in_r.get("sigma2", 0) > _LARGE_VARIANCE:
        text = Message(
            "statsmodels starts a differenced series with a variance of 1e6, which is not large beside "
            "this sigma2; pass concentrate_scale=True, which scales it as R does"
        )
        sheet.hint("estimate", "diffuse_start", text)


def hint_at_search(sheet: Sheet, result: Any, estimates: pd.Series) -> None:
    """If Python's likelihood has R's value at R's estimates, the models are one, and a search fell short.

    `estimates` are Python's parameters, under R's names.
    """
    in_r = sheet.in_r
    free = estimates[~np.isin(result.model.param_names, [*result.fixed_params, "sigma2"])]
    if not sheet.same_settings or "estimate" not in in_r or set(in_r["estimate"].index) != set(free.index):
        return
    r_values = {**in_r["estimate"], "sigma2": in_r["sigma2"] - in_r.details.get("startup_variance", 0.0)}
    height = result.model.loglike(
        np.array([r_values.get(name, estimate) for name, estimate in estimates.items()])
    )
    result.model.update(result.params)  # loglike left its argument in the model
    if abs(height - in_r["log_likelihood"]) <= tolerances.LOG_LIKELIHOOD:
        text = Message(
            "the two have one likelihood, so a search stopped short, or on a lower peak. Give R "
            "optim.control = list(reltol = 1e-12), and Python concentrate_scale=True; then try other "
            'start_params, or method="nm", xtol=1e-8, ftol=1e-14, maxiter=5000 (for ARIMA, in '
            "method_kwargs)"
        )
        sheet.hint("estimate", "convergence", text)
