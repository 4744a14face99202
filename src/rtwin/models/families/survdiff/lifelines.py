"""R's survdiff against lifelines' logrank_test and multivariate_logrank_test."""

from typing import Any

from rtwin.message import Message
from rtwin.models import RModel, Sheet, floats, register_counterpart
from rtwin.models.families.survdiff._test import add_test


def _is_one_test(result: Any) -> bool:
    return len(floats(result.p_value)) == 1 and hasattr(result, "degrees_of_freedom")


@register_counterpart("survdiff", python="lifelines.StatisticalResult", when=_is_one_test)
def pair_result(in_r: RModel, result: Any) -> Sheet:
    sheet = Sheet(in_r)
    sheet.setting("df", result.degrees_of_freedom)
    rho = in_r.get("rho", 0)
    template = 'pass weightings="fleming-harrington", p={:g}, q=0'
    fix = Message(template, rho) if rho else Message("leave out weightings=")
    if "rho" in in_r:
        sheet.setting("rho", _rho(result), fix)
    return add_test(sheet, floats(result.test_statistic)[0], floats(result.p_value)[0])


def _rho(result: Any) -> float | str:
    """R's rho for the test's weights or, if there is none, the name of the test."""
    if getattr(result, "q", None) == 0:
        return float(result.p)
    return 0 if "logrank" in result.test_name else str(result.test_name)
