"""A model of no known family, against any fit of statsmodels, lifelines, linearmodels or pyfixest."""

from typing import Any

import numpy as np

from rtwin.models.kit.any_fit import add_any_fit
from rtwin.models.kit.distributions import link_of
from rtwin.models.kit.fits import FITS, Fit, has_estimates, read_fit
from rtwin.models.kit.kinds import is_a
from rtwin.models.kit.sheet import Sheet
from rtwin.models.registry import register_counterpart
from rtwin.values import RModel

_UNSEEN = (
    "the generic family sees R's table, rows and likelihood, but not its method, weights or fitted values"
)


@register_counterpart("generic", python=FITS, when=has_estimates)
def pair_generic(in_r: RModel, result: Any) -> Sheet:
    sheet, fit = Sheet(in_r), read_fit(result)
    sheet.title = f"{in_r.r_class[0]}, by the generic family"
    if fit.rows is not None:
        sheet.settings(rows_used=fit.rows)
    if in_r.details.get("link") and is_a(result, "statsmodels.GLM"):
        sheet.setting("link", link_of(result.model.family.link), r=in_r.details["link"])
    if "(phi)" in in_r["estimate"].index and is_a(result, "statsmodels.BetaModel"):
        mend = "pass link_precision=sm.families.links.Identity()"
        sheet.setting("precision_link", link_of(result.model.link_precision), mend, r="identity")
    add_any_fit(sheet, result, fit, _log_likelihood(sheet, result, fit))
    for name in ("rows_used", "p_value", "log_likelihood"):
        if name in in_r.inapplicable:
            sheet.unavailable(name, "R's generics do not give it for this class")
    sheet.unavailable("settings", _UNSEEN)
    sheet.skip("Python's fit does not report it")
    return sheet


def _log_likelihood(sheet: Sheet, result: Any, fit: Fit) -> float | None:
    if is_a(result, "statsmodels.GLM") and result.scale != 1 and fit.iterative:
        sheet.skip("it depends on the dispersion, which each side estimates in its own way", "log_likelihood")
        return None
    if fit.covariance == "fixed scale":
        sheet.skip(
            "statsmodels works it out at an estimated scale, even where that is fixed", "log_likelihood"
        )
        return None
    if sheet.in_r.r_class[0] == "fixest" and is_a(result, "statsmodels.WLS"):
        sheet.skip("fixest and statsmodels give weights different meanings in it", "log_likelihood")
        return None
    return fit.log_likelihood if fit.log_likelihood is not None and np.isfinite(fit.log_likelihood) else None
