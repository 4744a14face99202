"""R's lm of one predictor, or its table, against scipy's linregress."""

from typing import Any

import pandas as pd

from rtwin.message import Message
from rtwin.models import RModel, Sheet, add_coefficients, floats, register_counterpart
from rtwin.models.kit.sheet import NOISE, UNDERFLOW


@register_counterpart("lm", python="scipy.LinregressResult")
def pair_linregress(in_r: RModel, result: Any) -> Sheet:
    sheet = Sheet(in_r)
    table = {
        "estimate": [result.intercept, result.slope],
        "std_error": [result.intercept_stderr, result.stderr],
    }
    add_coefficients(sheet, pd.DataFrame(table), iterative=False)
    if "p_value" in in_r:
        of_slope, note = floats(in_r["p_value"])[-1], Message("only the slope has one")
        sheet.add("p_value", result.pvalue, r=of_slope, rtol=1e-6, floor=UNDERFLOW, converted=note)
    if "r_squared" in in_r:
        sheet.add("r_squared", result.rvalue**2, floor=NOISE, converted=Message("the square of rvalue"))
    sheet.skip(Message("linregress does not report it"))
    return sheet
