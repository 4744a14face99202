"""A chi-squared statistic and its p-value, compared with R's."""

from rtwin.message import Message
from rtwin.models import Sheet, tolerances
from rtwin.models.kit.sheet import UNDERFLOW

# A small p-value magnifies the relative error of its statistic.
_P_VALUE_RTOL = 1e-7


def add_test(
    sheet: Sheet, statistic: float, p_value: float, *, converted: str | None = None, noise: float = UNDERFLOW
) -> Sheet:
    """`noise` is the absolute rounding error of Python's p-value."""
    # Observed minus expected cancels to rounding noise where the groups are exactly alike.
    sheet.add("statistic", statistic, floor=tolerances.ROUNDING**2, converted=converted)
    sheet.add("p_value", p_value, rtol=_P_VALUE_RTOL, floor=noise)
    if max(p_value, sheet.in_r.get("p_value", 1)) < noise:
        sheet.skip(Message("it is too small for Python's formula to give any digit"), "p_value")
    sheet.skip(Message("Python's result keeps no rows, and cannot show which group did better"))
    return sheet
