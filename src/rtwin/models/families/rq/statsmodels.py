"""quantreg's rq, against statsmodels' QuantReg."""

from typing import Any

import numpy as np

from rtwin.message import Message
from rtwin.models import RModel, Sheet, Terms, floats, read_fit, register_counterpart, tolerances

# QuantReg iterates until the estimates move by 1e-6, where R solves a linear programme exactly.
_OBJECTIVE = 1e-6


@register_counterpart("rq", python="statsmodels.QuantReg")
def pair_quantile_regression(in_r: RModel, result: Any) -> Sheet:
    sheet, fit, residuals = Sheet(in_r), read_fit(result), floats(result.resid)
    sheet.settings(rows_used=fit.rows)
    sheet.setting("tau", float(result.q), Message("pass q={}", in_r["tau"]))
    terms, objective = Terms.of(in_r, fit.table), float(residuals @ (result.q - (residuals < 0)))
    # R has no standard errors, so Python's are the unit.
    units = tolerances.units(floats(fit.table["estimate"]), floats(fit.table["std_error"]))
    within = tolerances.ESTIMATES * np.where(terms.position >= 0, units[terms.position], 0)
    terms.add(
        sheet, {"estimate": floats(fit.table["estimate"])}, 0.0, options={"estimate": {"within": within}}
    )
    template = "the sum of the weighted absolute residuals"
    sheet.add("objective", objective, rtol=_OBJECTIVE, converted=Message(template))
    if sheet.same_settings and terms.complete and np.isclose(objective, in_r["objective"], _OBJECTIVE, 0):
        text = Message("both fits reach the same objective, as they do where the solution is not unique")
        sheet.hint("estimate", "tie", text)
    sheet.unavailable("std_error", Message("R and statsmodels have no estimator of it in common"))
    return sheet
