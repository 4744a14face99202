"""geepack's geeglm against statsmodels' GEE."""

from typing import Any

import numpy as np

from rtwin.message import Message, Words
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
from rtwin.models.kit.distributions import add_family, family_of, link_of

_STRUCTURES = {
    "Independence": "independence",
    "Exchangeable": "exchangeable",
    "Autoregressive": "ar1",
    "Unstructured": "unstructured",
}


@register_counterpart("geeglm", python="statsmodels.GEE")
def pair_gee(in_r: RModel, result: Any) -> Sheet:
    sheet, model, fit = Sheet(in_r), result.model, read_fit(result)
    sheet.setting("rows_used", len(model.endog))
    is_split = in_r.get("clusters", 0) > in_r.details.get("ids", np.inf)
    unsorted = Message("geeglm starts a new cluster wherever id changes, so sort R's rows by it")
    sheet.setting("clusters", model.num_group, unsorted if is_split else None)
    add_family(sheet, family_of(model.family), link_of(model.family.link))

    class_name = type(result.cov_struct).__name__
    structure = _STRUCTURES.get(class_name, class_name)
    wanted = [
        Message("pass cov_struct={}()", Words(one))
        for one, name in _STRUCTURES.items()
        if name == in_r.get("correlation")
    ]
    sheet.setting("correlation", structure, wanted[0] if wanted else None)
    sheet.setting("errors", result.cov_type, Message('cov_type="robust" gives R\'s default'))

    if sheet.same_settings and (cause := _other_definition(structure, model)):
        for name in ("alpha", "estimate", "std_error"):
            sheet.hint(name, "definition", cause)
    if not fit.converged:
        sheet.hint("estimate", "convergence", Message("statsmodels did not converge; raise maxiter"))
    add_coefficients(sheet, fit.table)
    add_fitted(sheet, result.fittedvalues, np.std(floats(result.resid)))

    if structure == in_r.get("correlation") and "alpha" in in_r:
        alpha = floats(result.cov_struct.dep_params)
        sheet.add(
            "alpha",
            alpha[np.triu_indices(len(alpha), 1)] if alpha.ndim == 2 else alpha,
            rtol=tolerances.VARIANCES,
            within=tolerances.ESTIMATES * np.nan_to_num(floats(in_r.details["alpha_error"])),
        )
    _add_dispersion(sheet, result)
    return sheet


def _add_dispersion(sheet: Sheet, result: Any) -> None:
    model = result.model
    if model.scaletype is None and family_of(model.family) in ("binomial", "poisson", "Negative Binomial"):
        sheet.skip(
            Message('statsmodels does not estimate it for this family, unless given scale="X2"'), "dispersion"
        )
        return
    rows, converted = len(model.endog), None
    dispersion = result.scale
    if model.ddof_scale and not isinstance(model.scaletype, float):
        dispersion *= (rows - model.ddof_scale) / rows
        converted = Message("divided by the number of rows, as in geepack")
    sheet.add("dispersion", dispersion, rtol=tolerances.VARIANCES, converted=converted)


def _other_definition(structure: str, model: Any) -> str | None:
    """Why statsmodels' estimate of this working correlation is not geepack's."""
    if structure in ("ar1", "unstructured"):
        return Message(
            "the two estimate an {} correlation by different formulas, which moves the estimates. No "
            "option changes this: declare it with known=",
            Words(structure),
        )
    if structure == "exchangeable" and model.ddof_scale:
        return Message(
            "only statsmodels corrects the correlation for degrees of freedom; pass fit(ddof_scale=0)"
        )
    return None
