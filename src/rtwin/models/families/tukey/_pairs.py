"""A table with a row for each pair of groups, compared with R's."""

import pandas as pd

from rtwin.errors import RtwinError
from rtwin.message import Count, Message, Name
from rtwin.models import Sheet, floats
from rtwin.models.kit.sheet import NOISE, largest

# R documents qtukey as good to four decimals, of a quantile that is about 3.
_QUANTILE = 1e-4 / 3
# R integrates the studentized range to about this, and subtracts the result from 1.
_P_FLOOR, _P_RTOL = 1e-7, 1e-6


def add_pairs(sheet: Sheet, table: pd.DataFrame, converted: str | None = None) -> None:
    in_r = sheet.in_r
    if len(terms := in_r.details.get("terms", ())) > 1:
        template = (
            "R's TukeyHSD covers {} terms, and Python's test one grouping. Choose one with TukeyHSD(fit, "
            'which = "{}").'
        )
        raise RtwinError(Message(template, Count(len(terms)), Name(terms[0])))
    reach = (floats(in_r["conf_high"]) - floats(in_r["conf_low"])) / 2
    sheet.add("estimate", table["estimate"], floor=1e3 * NOISE * largest(reach), converted=converted)
    for name in ("conf_low", "conf_high"):
        sheet.add(name, table[name], within=_QUANTILE * reach)
    sheet.add("p_value", table["p_value"], rtol=_P_RTOL, within=_P_FLOOR)
