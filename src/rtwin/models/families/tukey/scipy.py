"""R's TukeyHSD, against scipy's tukey_hsd, whose samples are R's levels in order."""

from typing import Any

import numpy as np
import pandas as pd

from rtwin.message import Message
from rtwin.models import RModel, Sheet, register_counterpart
from rtwin.models.families.tukey import FAMILIES
from rtwin.models.families.tukey._pairs import add_pairs


@register_counterpart(FAMILIES, python="scipy.TukeyHSDResult")
def pair_tukey(in_r: RModel, result: Any) -> Sheet:
    sheet, limits = Sheet(in_r), result.confidence_interval(in_r.get("conf_level", 0.95))
    earlier, later = np.triu_indices(len(result.statistic), 1)
    columns = {
        "estimate": result.statistic,
        "conf_low": limits.low,
        "conf_high": limits.high,
        "p_value": result.pvalue,
    }
    add_pairs(sheet, pd.DataFrame({name: values[later, earlier] for name, values in columns.items()}))
    sheet.skip(Message("scipy gives limits at any level, and was asked for R's"), "conf_level")
    return sheet
