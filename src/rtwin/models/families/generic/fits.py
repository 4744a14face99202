"""A model of no known family, against any fit of statsmodels, lifelines, linearmodels or pyfixest."""

from typing import Any

import numpy as np

from rtwin.message import Message, Name
from rtwin.models import (
    FITS,
    Fit,
    RModel,
    Sheet,
    add_likelihood,
    floats,
    is_a,
    read_fit,
    register_counterpart,
)
from rtwin.models.kit.any_fit import add_any_fit
from rtwin.models.kit.distributions import link_of
from rtwin.models.kit.fits import has_estimates
from rtwin.models.kit.sheet import Floats
from rtwin.rcode.no_match import advice_for_class

_UNSEEN = Message(
    "the generic family sees R's table, rows and likelihood, but not its method, weights or fitted values"
)


@register_counterpart("generic", python=FITS, when=has_estimates)
def pair_generic(in_r: RModel, result: Any) -> Sheet:
    sheet, fit = Sheet(in_r), read_fit(result)
    sheet.title = Message("{}, by the generic family", Name(in_r.r_class[0]))
    if fit.rows is not None:
        sheet.settings(rows_used=fit.rows)
    if in_r.details.get("link") and is_a(result, "statsmodels.GLM"):
        sheet.setting("link", link_of(result.model.family.link), r=in_r.details["link"])
    if "(phi)" in in_r["estimate"].index and is_a(result, "statsmodels.BetaModel"):
        fix = Message("pass link_precision=sm.families.links.Identity()")
        sheet.setting("precision_link", link_of(result.model.link_precision), fix, r="identity")
    is_smooth = any(term.startswith(("s(", "te(", "ti(", "t2(")) for term in in_r["estimate"].index)
    if is_smooth and (advice := advice_for_class(in_r.r_class[0])):
        sheet.hint("estimate", "another_method", advice)
    add_any_fit(sheet, result, fit, _log_likelihood(sheet, result, fit))
    for name in ("rows_used", "p_value", "log_likelihood"):
        if name in in_r.inapplicable:
            sheet.unavailable(name, Message("R's generics do not give it for this class"))
    sheet.unavailable("settings", _UNSEEN)
    sheet.skip(Message("Python's fit does not report it"))
    return sheet


def _log_likelihood(sheet: Sheet, result: Any, fit: Fit) -> float | None:
    if sheet.in_r.r_class[0] == "fixest" and (residuals := _residuals_if_weighted(result)) is not None:
        value = -len(residuals) / 2 * (np.log(2 * np.pi * np.mean(residuals**2)) + 1)
        note = Message("from the unweighted residuals, as in fixest")
        add_likelihood(sheet, iterative=fit.iterative, converted=note, log_likelihood=value)
        return None
    if is_a(result, "statsmodels.GLM") and (
        fit.covariance == "fixed scale" or (result.scale != 1 and fit.iterative)
    ):
        text = Message(
            "the log-likelihood depends on the dispersion, which R and statsmodels estimate differently. "
            'If the rest agrees, pass ignore="log_likelihood"'
        )
        sheet.hint("log_likelihood", "definition", text)
    return fit.log_likelihood if fit.log_likelihood is not None and np.isfinite(fit.log_likelihood) else None


def _residuals_if_weighted(result: Any) -> Floats | None:
    """The unweighted residuals of a weighted least-squares fit. None for any other fit."""
    if is_a(result, "statsmodels.WLS"):
        return floats(result.resid)
    if hasattr(result, "idiosyncratic") and np.ptp(floats(result.model.weights.values2d)):  # linearmodels
        return floats(result.idiosyncratic).ravel()
    return None
