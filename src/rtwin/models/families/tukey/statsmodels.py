"""R's TukeyHSD, against statsmodels' pairwise_tukeyhsd."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from rtwin.labels.normal_form import normalise
from rtwin.message import Message
from rtwin.models import RModel, Sheet, floats, register_counterpart
from rtwin.models.families.tukey import FAMILIES
from rtwin.models.families.tukey._pairs import add_pairs


@register_counterpart(FAMILIES, python="statsmodels.TukeyHSDResults")
def pair_tukey(in_r: RModel, result: Any) -> Sheet:
    sheet = Sheet(in_r)
    sheet.setting(
        "conf_level", _level(result), Message("pass alpha={:.6g}", 1 - in_r.get("conf_level", 0.95))
    )
    if getattr(result, "use_var", "equal") != "equal":
        sheet.setting("variances", result.use_var, Message('pass use_var="equal"'), r="equal")
    pairs = list(combinations(map(normalise, result.groupsunique), 2))
    # A difference is the later group's mean less the earlier's, and R's levels may run the other way.
    turned = np.array([f"{first}-{second}" in in_r["estimate"].index for first, second in pairs])
    low, high = floats(result.confint).T
    table = pd.DataFrame(
        {
            "estimate": np.where(turned, -1, 1) * result.meandiffs,
            "conf_low": np.where(turned, -high, low),
            "conf_high": np.where(turned, -low, high),
            "p_value": result.pvalues,
        },
        ["-".join(pair if turn else pair[::-1]) for pair, turn in zip(pairs, turned, strict=True)],
    )
    add_pairs(sheet, table, Message("b - a is turned into a - b where R has it so") if turned.any() else None)
    return sheet


def _level(result: Any) -> float:
    """Before statsmodels 0.15, only the critical value tells."""
    from scipy.stats import studentized_range

    if getattr(result, "alpha", None) is not None:
        return 1 - result.alpha
    return round(float(studentized_range.cdf(result.q_crit, len(result.groupsunique), result.df_total)), 6)
