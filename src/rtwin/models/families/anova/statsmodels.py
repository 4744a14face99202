"""R's table of two nested models, against the one test that statsmodels gives for them."""

from typing import Any

import numpy as np

from rtwin.errors import RtwinError
from rtwin.message import Message
from rtwin.models import RModel, Sheet, floats, register_counterpart
from rtwin.models.families.anova._one_test import pair_one_test
from rtwin.models.families.htest.bare import starts_with_a_test


@register_counterpart("anova", python="statsmodels.ContrastResults")
def pair_contrast(in_r: RModel, test: Any) -> Sheet:
    """What f_test and wald_test return."""
    if np.size(test.pvalue) != 1 or test.distribution not in ("F", "chi2"):
        raise RtwinError(Message("Python's is a t or z test, and R's a joint one: use f_test or wald_test."))
    is_f = test.distribution == "F"
    # For a chi-squared test, statsmodels keeps the number of restrictions as df_denom.
    sheet = pair_tuple(in_r, (test.statistic, test.pvalue, test.df_num if is_f else test.df_denom))
    if is_f and "df_residual" in in_r:
        sheet.setting("df_residual", float(test.df_denom), r=float(floats(in_r["df_residual"]).min()))
    return sheet


@register_counterpart("anova", python=tuple, when=lambda test: starts_with_a_test(test) and len(test) == 3)
def pair_tuple(in_r: RModel, test: tuple[Any, ...]) -> Sheet:
    """What compare_f_test and compare_lr_test return: the statistic, its p-value and the restrictions."""
    return pair_one_test(in_r, *(floats(value).item() for value in test))
