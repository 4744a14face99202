"""R's mantelhaen.test, against statsmodels' StratifiedTable."""

from typing import Any

import numpy as np

from rtwin.message import Message
from rtwin.models import RModel, Sheet, floats, register_counterpart
from rtwin.models.families.htest._fields import p_floor, skip_if_underflowed

_TEST = "Mantel-Haenszel chi-squared test"


@register_counterpart("htest", python="statsmodels.StratifiedTable")
def pair_stratified_table(in_r: RModel, table: Any) -> Sheet:
    sheet, title = Sheet(in_r), in_r.get("test", "")
    fix = Message("a StratifiedTable is mantelhaen.test of 2 x 2 tables, with exact = FALSE")
    sheet.setting("test", _TEST, fix, r=_TEST if title.startswith(_TEST) else title)
    # The correction, the level and the side are arguments of the table's methods, so they are R's.
    test = table.test_null_odds(correction="with continuity correction" in title)
    alternative, alpha = in_r.get("alternative", "two-sided"), 1 - (in_r.details.get("level") or 0.95)
    p_value, converted = float(test.pvalue), None
    limits = floats(table.oddsratio_pooled_confint(alpha if alternative == "two-sided" else 2 * alpha))
    if alternative != "two-sided":
        greater = alternative == "greater"
        p_value = p_value / 2 if (table.oddsratio_pooled > 1) == greater else 1 - p_value / 2
        limits[int(greater)], converted = np.inf if greater else 0, Message("one side of statsmodels' two")
    sheet.add("statistic", float(test.statistic), floor=1e-12)
    sheet.add("df", 1)
    sheet.add("p_value", p_value, rtol=1e-7, floor=p_floor(in_r, test), converted=converted)
    sheet.add("estimate", float(table.oddsratio_pooled))
    sheet.add("conf_int", limits, converted=converted)
    skip_if_underflowed(sheet, p_value)
    sheet.skip(Message("a StratifiedTable does not have it"))
    return sheet
