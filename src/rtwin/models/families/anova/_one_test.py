"""A table of R's that holds one test, against a result that is only that test."""

import numpy as np

from rtwin.errors import RtwinError
from rtwin.message import Count, Message
from rtwin.models import RModel, Sheet, floats
from rtwin.models.kit.sheet import UNDERFLOW


def pair_one_test(in_r: RModel, statistic: float, p_value: float, restrictions: float | None = None) -> Sheet:
    (rows,) = np.nonzero(np.isfinite(floats(in_r.get("p_value", np.nan))))
    name = "statistic" if "statistic" in in_r else "deviance"
    if len(rows) != 1 or name not in in_r or "df" not in in_r:
        raise RtwinError(
            Message("Python has one test, and R's table {}. Give a table with R's rows.", Count(len(rows)))
        )
    # The differences are negative where the larger model comes first.
    r_values = {field: abs(float(floats(in_r[field])[rows[0]])) for field in (name, "p_value", "df")}
    sheet = Sheet(in_r)
    if restrictions is not None:
        sheet.setting("df", restrictions, r=r_values["df"])
    sheet.add(name, statistic, r=r_values[name])
    sheet.add("p_value", p_value, r=r_values["p_value"], rtol=1e-6, floor=UNDERFLOW)
    sheet.skip(Message("Python's result has only the test"))
    return sheet
