"""R's lm and aov, against scikit-learn."""

from typing import Any

from rtwin.models import RModel, Sheet, register_counterpart
from rtwin.models.families.lm._rounding import rounding
from rtwin.models.kit.estimators import LEAST_SQUARES, pair_sklearn


@register_counterpart("lm", python=LEAST_SQUARES)
def pair_lm(in_r: RModel, fitted: Any) -> Sheet:
    *_, noise = rounding(in_r)
    return pair_sklearn(in_r, fitted, noise)
