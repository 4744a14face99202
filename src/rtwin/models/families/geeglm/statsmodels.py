"""geepack's geeglm against statsmodels' GEE."""

from typing import Any

import numpy as np

from rtwin.models import RModel, Sheet, add_coefficients, floats, read_fit, register_counterpart, tolerances
from rtwin.models.kit.distributions import add_family, link_of_power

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
    unsorted = "geeglm starts a new cluster wherever id changes, so sort R's rows by it"
    sheet.setting("clusters", model.num_group, unsorted if is_split else None)
    add_family(sheet, _family(model.family), _link(model.family.link))

    own = type(result.cov_struct).__name__
    structure = _STRUCTURES.get(own, own)
    wanted = [
        f"pass cov_struct={one}()" for one, name in _STRUCTURES.items() if name == in_r.get("correlation")
    ]
    sheet.setting("correlation", structure, wanted[0] if wanted else None)
    sheet.setting("errors", result.cov_type, 'cov_type="robust" gives R\'s default')

    if sheet.same_settings and (cause := _other_definition(structure, model)):
        for name in ("alpha", "estimate", "std_error"):
            sheet.hint(name, "definition", cause)
    if not fit.converged:
        sheet.hint("estimate", "convergence", "statsmodels did not converge; raise maxiter")
    add_coefficients(sheet, fit.table)

    if structure == in_r.get("correlation") and "alpha" in in_r:
        alpha = floats(result.cov_struct.dep_params)
        sheet.add(
            "alpha",
            alpha[np.triu_indices(len(alpha), 1)] if alpha.ndim == 2 else alpha,
            rtol=tolerances.VARIANCES,
            within=tolerances.ESTIMATES * np.nan_to_num(floats(in_r.details["alpha_error"])),
        )
    sheet.skip("no estimate or robust error depends on it, and statsmodels often fixes it at 1", "dispersion")
    return sheet


def _family(family: Any) -> str:
    name = type(family).__name__
    return {"Gamma": name, "InverseGaussian": "inverse.gaussian"}.get(name, name.lower())


def _link(link: Any) -> str:
    return link_of_power(link.power) if hasattr(link, "power") else type(link).__name__.lower()


def _other_definition(structure: str, model: Any) -> str | None:
    """Why statsmodels' estimate of this working correlation is not geepack's."""
    if structure in ("ar1", "unstructured"):
        return (
            f"the two estimate an {structure} correlation by different formulas, which moves the estimates. "
            "No option changes this: declare it with known="
        )
    if structure == "exchangeable" and model.ddof_scale:
        return "only statsmodels corrects the correlation for degrees of freedom; pass fit(ddof_scale=0)"
    return None
