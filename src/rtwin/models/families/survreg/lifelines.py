"""R's survreg against lifelines' accelerated failure time models, and its distributions with no terms."""

from typing import Any

import numpy as np
import pandas as pd

from rtwin.labels.terms import INTERCEPT
from rtwin.message import Message, Words
from rtwin.models import (
    RModel,
    Sheet,
    add_coefficients,
    floats,
    is_a,
    read_fit,
    register_counterpart,
    wald_table,
)
from rtwin.models.kit.fits import add_level

LOG_SCALE = "Log(scale)"
# R's name for the distribution, and the sign that makes Log(scale) of the logarithm of lifelines' shape.
_REGRESSIONS = {
    "lifelines.WeibullAFTFitter": ("weibull", -1),
    "lifelines.LogLogisticAFTFitter": ("loglogistic", -1),
    "lifelines.LogNormalAFTFitter": ("lognormal", 1),
}
_WITHOUT_TERMS = {name.replace("AFT", ""): known for name, known in _REGRESSIONS.items()}
_WITHOUT_TERMS["lifelines.ExponentialFitter"] = ("exponential", 1)
_FITTERS = _REGRESSIONS | _WITHOUT_TERMS


@register_counterpart("survreg", python=tuple(_FITTERS))
def pair_fitter(in_r: RModel, fitter: Any) -> Sheet:
    sheet, fit = Sheet(in_r), read_fit(fitter)
    distribution, sign = next(known for name, known in _FITTERS.items() if is_a(fitter, name))
    sheet.settings(
        rows_used=fit.rows,
        censoring=fitter._censoring_type.value,
        events=int(np.sum(fitter.event_observed)),
        distribution=distribution,
    )
    sheet.setting("penalised", fit.penalised, Message("pass penalizer=0"))
    sheet.setting(
        "errors",
        "robust" if fit.covariance == "robust" else "model-based",
        Message("robust=True gives robust ones"),
    )
    add_level(sheet, fit)
    if is_a(fitter, *_REGRESSIONS):
        table, note = _regression(fit.table, fitter._ancillary_parameter_name, sign)
    else:
        template = "the logarithms of lifelines' positive parameters"
        table, note = (_without_terms(fit.table, sign), Message(template))
    add_coefficients(
        sheet,
        table,
        log_likelihood=fit.log_likelihood,
        converted={"estimate": note},
        tighten=Message('pass fit_options={{"ftol": 1e-15}}'),
    )
    return sheet


def _regression(table: pd.DataFrame, shape: str, sign: int) -> tuple[pd.DataFrame, str | None]:
    table = table.rename({f"{shape}:Intercept": LOG_SCALE})
    estimates = table["estimate"] * np.where(table.index == LOG_SCALE, sign, 1)
    note = Message("Log(scale) is minus {}", Words(shape)) if sign < 0 else None
    return wald_table(list(table.index), estimates, table["std_error"]), note


def _without_terms(table: pd.DataFrame, sign: int) -> pd.DataFrame:
    """These fitters report a scale and a shape as they are. Errors of logarithms are by the delta method."""
    estimates, errors = floats(table["estimate"]).copy(), floats(table["std_error"]).copy()
    positive = table.index != "mu_"
    errors[positive] /= estimates[positive]
    estimates[positive] = np.log(estimates[positive])
    estimates[1:] *= sign
    return wald_table([INTERCEPT, LOG_SCALE][: len(table)], estimates, errors)
