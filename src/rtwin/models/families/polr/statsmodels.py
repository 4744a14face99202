"""MASS's polr against statsmodels' OrderedModel."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from rtwin.message import Count, Message, Words
from rtwin.models import (
    RModel,
    Sheet,
    add_coefficients,
    add_fitted,
    floats,
    read_fit,
    register_counterpart,
    tolerances,
)
from rtwin.models.kit import thresholds
from rtwin.models.kit.classes import as_levels

# R's name for each of scipy's distributions, and how to ask OrderedModel for it.
_LINKS = {
    "logistic": ("logistic", '"logit"'),
    "norm": ("probit", '"probit"'),
    "gumbel_l": ("cloglog", "scipy.stats.gumbel_l"),
    "gumbel_r": ("loglog", "scipy.stats.gumbel_r"),
    "cauchy": ("cauchit", "scipy.stats.cauchy"),
}
_SAME_FIT = 0.1  # standard errors: polr's search is coarse too where its Hessian is
_SPREAD_OF_A_CLASS = 0.5  # the most that the standard deviation of a yes or no can be
_TIGHTEN = Message("give polr control = list(reltol = 1e-12), and fit gtol=1e-8")


@register_counterpart("polr", python="statsmodels.OrderedModel")
def pair_ordered_model(in_r: RModel, result: Any) -> Sheet:
    sheet, model, fit = Sheet(in_r), result.model, read_fit(result)
    is_weighted = in_r.details.get("weighted")
    template = "R counts weights as rows, so repeat each row"
    sheet.setting("rows_used", fit.rows, Message(template) if is_weighted else None)
    levels = _add_levels(sheet, model.labels)
    name = getattr(model.distr, "name", type(model.distr).__name__)
    fix = Message("pass distr={}", Words(dict(_LINKS.values()).get(in_r.get("link", ""), "")))
    sheet.setting("link", _LINKS[name][0] if name in _LINKS else name, fix)

    if not fit.converged:
        text = Message('statsmodels did not converge; pass method="bfgs", and a larger maxiter')
        sheet.hint("estimate", "convergence", text)
    elif result.mle_settings["optimizer"] == "nm" and sheet.same_settings:
        text = Message(
            'Nelder-Mead, the default search, often stops short of the optimum; pass method="bfgs"'
        )
        sheet.hint("estimate", "convergence", text)
    terms = list(fit.table.index[: model.k_vars])
    cuts = [f"{lower}|{upper}" for lower, upper in pairwise(levels)]
    table = thresholds.with_thresholds(result).set_axis([*terms, *cuts])
    converted = dict.fromkeys(("estimate", "std_error"), thresholds.NOTE)
    gap = add_coefficients(
        sheet, table, log_likelihood=fit.log_likelihood, converted=converted, tighten=_TIGHTEN
    )
    if sheet.has("fitted"):
        add_fitted(sheet, result.predict(), _SPREAD_OF_A_CLASS)
    if sheet.same_settings and gap < _SAME_FIT:
        _hint_at_coarse_hessian(sheet, table)
    return sheet


def _add_levels(sheet: Sheet, labels: Any) -> list[str]:
    """Compare the response's levels and their order. Returns them, under R's names where they are codes."""
    r_levels = [str(level) for level in sheet.in_r.get("levels", ())]
    levels, coded = as_levels(sheet.in_r, r_levels, list(labels))
    fix = Message("give the response an ordered Categorical with R's levels")
    sheet.setting("levels", levels, fix, r=r_levels, converted=coded)
    return levels


def _hint_at_coarse_hessian(sheet: Sheet, table: pd.DataFrame) -> None:
    finer, errors = floats(sheet.in_r.details.get("finer_errors", np.nan)), floats(table["std_error"])
    if len(finer) == len(errors) and np.allclose(np.sort(finer), np.sort(errors), tolerances.ERRORS, 0):
        text = Message(
            "R takes the Hessian by differences that are too coarse for these units, and gives Python's "
            "errors with control = list(ndeps = rep(1e-6, {})), Hess = TRUE",
            Count(len(finer)),
        )
        sheet.hint("std_error", "coarse_hessian", text)
