"""quantreg's rq, against scikit-learn's QuantileRegressor. Both solve a linear programme."""

from typing import Any

from rtwin.message import Message, Words
from rtwin.models import RModel, Sheet, register_counterpart
from rtwin.models.kit.estimators import SOLVER_RTOL, estimates_for, penalty_of
from rtwin.models.kit.kinds import final_step


@register_counterpart("rq", python="sklearn.QuantileRegressor")
def pair_regressor(in_r: RModel, fitted: Any) -> Sheet:
    sheet, model = Sheet(in_r), final_step(fitted)
    sheet.setting("tau", float(model.quantile), Message("pass quantile={}", in_r["tau"]))
    if penalty := penalty_of(model):
        sheet.setting("penalty", penalty[0], Message("pass {}", Words(penalty[1])), r="none")
    terms, estimates, scaled = estimates_for(in_r, fitted)
    terms.add(sheet, {"estimate": estimates}, 0.0, rtol=SOLVER_RTOL, converted={"estimate": scaled})
    sheet.skip(Message("scikit-learn keeps only the estimates"))
    return sheet
