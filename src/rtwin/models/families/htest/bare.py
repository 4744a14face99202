"""R's hypothesis tests, against the bare tuples and one-row tables that statsmodels' tests return."""

import re
from numbers import Real
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from rtwin.errors import RtwinError
from rtwin.message import Count, Message, Words
from rtwin.models import RModel, Sheet, floats, register_counterpart
from rtwin.models.families.htest import FAMILIES
from rtwin.models.families.htest.scipy import pair_htest
from rtwin.models.kit.kinds import libraries

# For these, Python's first number is an estimate, which R's statistic is not.
_BY_ESTIMATE = re.compile(r"product-moment|rank correlation|Exact binomial")


def starts_with_a_test(result: Any) -> bool:
    """Whether it is a tuple of a statistic, a p-value and perhaps more. A user's named tuple may be any."""
    is_bare = type(result) is tuple or (isinstance(result, tuple) and "statsmodels" in libraries(result))
    return is_bare and len(result) >= 2 and all(isinstance(value, Real) for value in result[:2])


def _is_unnamed_test(result: Any) -> bool:
    return starts_with_a_test(result) and not (hasattr(result, "statistic") and hasattr(result, "pvalue"))


@register_counterpart(FAMILIES, python=tuple, when=_is_unnamed_test)
def pair_tuple(in_r: RModel, result: tuple[Any, ...]) -> Sheet:
    title, note = in_r.get("test", ""), Message("Python's tuple is read as (statistic, p-value)")
    if "statistic" not in in_r or _BY_ESTIMATE.search(title):  # a p-value alone would pass swapped arms
        raise RtwinError(
            Message("A bare tuple cannot stand for R's {}. Pass scipy's result as it is.", Words(title))
        )
    test, z = SimpleNamespace(statistic=result[0], pvalue=result[1]), _z_of_proportions(in_r)
    if len(result) == 3 and title.endswith("t-test"):
        test.df = result[2]
    elif np.size(in_r.get("df", 0)) == 2 and starts_with_a_test(result[2:4]):
        test.statistic, test.pvalue = result[2:4]
        note = Message("of Python's two tests, the second is taken: it is the F test, as R's is")
    elif len(result) == 2 and z is not None:  # as proportions_ztest returns
        in_r = in_r.with_fields({**in_r.fields, "statistic": z})
        note = Message("R's statistic is the square of z, whose sign is that of the difference")
    sheet = pair_htest(in_r, test)
    if len(result) == 2 and z is not None and np.isclose(result[0], z**2, 1e-6, 0):
        text = Message(
            "a tuple of two is read as (z, p-value), and Python's statistic is R's chi-squared; pass "
            '{{"statistic": ..., "p_value": ...}} with only=["statistic", "p_value"]'
        )
        sheet.hint("statistic", "squared", text)
    sheet.invariance(note)
    if len(result) == 2 and z is not None and np.size(in_r["estimate"]) == 1:
        _hint_at_variance(sheet, z, result[0])
    return sheet


def _hint_at_variance(sheet: Sheet, z: float, in_python: float) -> None:
    """For one proportion, R takes the variance from the null value, and statsmodels from the sample."""
    share, null = floats(sheet.in_r["estimate"]).item(), sheet.in_r.details["null_value"]
    if np.isclose(in_python * np.sqrt(share * (1 - share)), z * np.sqrt(null * (1 - null)), 1e-9, 0):
        text = Message(
            "R takes the variance from the null value, not from the sample; pass prop_var={}", null
        )
        sheet.hint("statistic", "null_variance", text)


def _z_of_proportions(in_r: RModel) -> float | None:
    """The z of prop.test, for two proportions or for one against a given value."""
    if "proportions" not in in_r.get("test", "") or "estimate" not in in_r:
        return None
    shares = floats(in_r["estimate"])
    if len(shares) == 1:
        shares = np.append(shares, in_r.details.get("null_value") or np.nan)
    if len(shares) != 2 or np.isnan(shares).any():
        return None
    return float(np.sign(shares[0] - shares[1]) * np.sqrt(in_r["statistic"]))


@register_counterpart("htest", python=pd.DataFrame, when=lambda table: "lb_stat" in table)
def pair_portmanteau(in_r: RModel, table: pd.DataFrame) -> Sheet:
    """acorr_ljungbox has a row for each lag, up to the one that was asked for."""
    prefix = "bp" if "Box-Pierce" in in_r.get("test", "") else "lb"
    if f"{prefix}_stat" not in table:
        raise RtwinError(
            Message('R\'s test is Box-Pierce: pass boxpierce=True, or give R type = "Ljung-Box".')
        )
    last = table.iloc[-1]
    sheet = pair_htest(
        in_r, SimpleNamespace(statistic=last[f"{prefix}_stat"], pvalue=last[f"{prefix}_pvalue"])
    )
    sheet.invariance(Message("Python's test is that of its last row, at lag {}", Count(table.index[-1])))
    return sheet
