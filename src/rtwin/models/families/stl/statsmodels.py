"""R's stl and decompose, against what statsmodels' STL and seasonal_decompose return."""

from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd

from rtwin.message import Count, Message, Words
from rtwin.models import RModel, Sheet, floats, register_counterpart
from rtwin.models.kit.sheet import NOISE, largest

_PERIODIC = Message('averaged over the cycles, as s.window = "periodic" does after the fit')
_MEDIAN = Message(
    "the data and the settings are R's. For an even number of values, R's robustness weights can rest on "
    "a residual that is not the median, and statsmodels' never do; no option changes that. Compare the "
    "fits without robust, or on an odd number of values"
)
_SMOOTHERS = {"s": "seasonal", "t": "trend", "l": "low_pass"}


@register_counterpart(
    "stl", python="statsmodels.DecomposeResult", when=lambda result: np.ndim(result.seasonal) == 1
)
def pair_decomposition(in_r: RModel, result: Any) -> Sheet:
    sheet = Sheet(in_r)
    sheet.settings(rows_used=len(result.observed))
    # Every pass smooths what the last one left, so rounding builds up.
    floor = 1e3 * NOISE * largest(result.observed)
    seasonal, remainder, converted = result.seasonal, result.resid, None
    if in_r.details.get("periodic"):
        season = np.arange(len(seasonal)) % int(in_r.details["period"])
        change = pd.Series(floats(seasonal)).groupby(season).transform("mean").to_numpy() - floats(seasonal)
        seasonal, remainder, converted = seasonal + change, remainder - change, _PERIODIC
    sheet.add("seasonal", seasonal, floor=floor, converted=converted)
    sheet.add("trend", result.trend, floor=floor)
    sheet.add("remainder", remainder, floor=floor, converted=converted)
    if "weights" in in_r:
        sheet.add("weights", floats(result.weights), floor=1e-8)
        if sheet.same_settings and largest(floats(result.trend) - floats(in_r["trend"])) > floor:
            _hint_at_arguments(sheet, result, floor)
    return sheet


def _hint_at_arguments(sheet: Sheet, result: Any, floor: float) -> None:
    """A result keeps no settings. Its data, decomposed with R's, show whether those are the cause."""
    if find_spec("statsmodels") is None:  # the result came from the port's Python
        return
    from statsmodels.tsa.seasonal import STL

    details = sheet.in_r.details
    arguments: dict[str, Any] = {"period": int(details["period"]), "robust": bool(details["outer"])}
    for key, name in _SMOOTHERS.items():
        arguments[name] = int(details["windows"][key]) | 1  # R makes an even window odd
        arguments |= {f"{name}_deg": int(details["degrees"][key]), f"{name}_jump": int(details["jumps"][key])}
    passes = {"inner_iter": int(details["inner"]), "outer_iter": int(details["outer"])}
    if arguments["low_pass"] <= arguments["period"]:
        template = "STL cannot take R's l.window, which is the period; give R l.window = {}"
        text = Message(template, Count(arguments["period"] + 2))
        sheet.hint("seasonal", "settings", text)
    elif arguments["trend"] > arguments["period"]:
        again = STL(floats(result.observed), **arguments).fit(**passes)
        if largest(again.trend - floats(sheet.in_r["trend"])) <= floor:
            call = Words(f"STL(y, {_as_code(arguments)}).fit({_as_code(passes)})")
            sheet.hint("seasonal", "settings", Message("Python's data give R's trend with {}", call))
        elif arguments["robust"] and len(again.trend) % 2 == 0:
            in_r = sum(floats(sheet.in_r[name]) for name in ("seasonal", "trend", "remainder"))
            gaps = in_r - floats(result.observed), again.trend - floats(result.trend)
            if largest(gaps) <= floor:
                sheet.hint("seasonal", "median", _MEDIAN)


def _as_code(arguments: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value}" for name, value in arguments.items())
