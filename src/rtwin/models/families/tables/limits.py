"""confint()'s table, against a fit. Wald's limits hold its estimates and its standard errors."""

from typing import Any

from rtwin.errors import RtwinError
from rtwin.message import Message
from rtwin.models import FITS, RModel, Sheet, Terms, floats, read_fit, register_counterpart, tolerances
from rtwin.models.families.tables.fits import NOT_IN_A_TABLE
from rtwin.models.kit.fits import add_level, add_penalty, has_estimates


@register_counterpart("confint", python=FITS, when=has_estimates)
def pair_limits(in_r: RModel, result: Any) -> Sheet:
    from scipy import special

    level, low, high = in_r.details["level"], in_r["conf_low"], in_r["conf_high"]
    sheet, fit = Sheet(in_r), read_fit(result, level)
    if "conf_low" not in fit.table:
        raise RtwinError(
            Message("Python's fit has no confidence limits. Compare its estimates with R's coef().")
        )
    middle, errors = (low + high) / 2, floats(high - low) / 2 / special.ndtri(0.5 + level / 2)
    terms = Terms.of(in_r.with_fields({"estimate": middle}), fit.table)
    limits = {name: floats(fit.table[name]) for name in ("conf_low", "conf_high")}
    allowed = {"within": tolerances.ESTIMATES * errors} if fit.iterative else {}
    terms.add(sheet, limits, tolerances.ROUNDING * errors, options=dict.fromkeys(limits, allowed))
    add_level(sheet, fit, level)
    if fit.penalised:
        add_penalty(sheet)
    if fit.iterative:
        text = Message(
            "R's table does not say: Python's are Wald's, as confint.default's; a glm's confint() profiles"
        )
        sheet.unavailable("kind_of_limits", text)
    sheet.unavailable("rows_used", NOT_IN_A_TABLE)
    return sheet
