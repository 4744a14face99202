"""R's survdiff against scipy's logrank."""

from typing import Any

from rtwin.message import Message
from rtwin.models import RModel, Sheet, register_counterpart
from rtwin.models.families.survdiff._test import add_test


@register_counterpart("survdiff", python="scipy.LogRankResult")
def pair_result(in_r: RModel, result: Any) -> Sheet:
    sheet = Sheet(in_r)
    sheet.setting("df", 1, Message("scipy compares two groups only; use statsmodels' survdiff"))
    sheet.setting("rho", 0, Message("scipy has no weights; use statsmodels' survdiff"))
    return add_test(sheet, result.statistic**2, result.pvalue, converted=Message("the square of scipy's z"))
