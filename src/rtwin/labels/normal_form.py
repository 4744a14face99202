"""One form for a value that the two languages print differently."""

import datetime
import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

MISSING = "\0NA"

# No leading zero and no padding: 007 and 1.10 are identifiers.
NUMBER = r"-?(?:0|[1-9][0-9]*)(?:\.0|\.[0-9]*[1-9])?(?:e[+-]?[0-9]+)?"
_BOUND = r"\s*(-?(?:[0-9]+\.?[0-9]*(?:e[+-]?[0-9]+)?|[Ii]nf))\s*"
_INTERVAL = re.compile(rf"([(\[]){_BOUND},{_BOUND}([)\]])")
_INTERVAL_REPR = re.compile(rf"Interval\({_BOUND},{_BOUND}, closed='(\w+)'\)")
_BRACKETS = {"right": "(]", "left": "[)", "both": "[]", "neither": "()"}


def is_missing(value: Any) -> bool:
    return value is None or (pd.api.types.is_scalar(value) and bool(pd.isna(value)))


def normalise(value: Any) -> str:
    """`6`, `6.0` and `"6"` have one form, as have `True` and `"TRUE"`, and a date and its ISO text."""
    if isinstance(value, str):
        if re.fullmatch(NUMBER, value):
            return value if value.lstrip("-").isdigit() else normalise(float(value))
        return value.upper() if value in ("True", "False") else normalise_interval(value)
    if isinstance(value, tuple):
        return "\0".join(map(normalise, value))
    if is_missing(value):
        return MISSING
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    if isinstance(value, float | np.floating):
        # R names a level with 15 significant digits.
        return str(int(value)) if float(value).is_integer() else f"{value:.15g}"
    if isinstance(value, datetime.date | np.datetime64):
        return str(pd.Timestamp(value).tz_localize(None)).removesuffix(" 00:00:00")
    return normalise_interval(str(value))


def may_hold_intervals(texts: Any) -> bool:
    strings = pa.array(texts, from_pandas=True)
    return len(strings) > strings.null_count and any(
        pc.any(pc.starts_with(strings, bracket)).as_py() for bracket in "(["
    )


def normalise_interval(text: str) -> str:
    """`(18, 25.0]` as `(18,25]`. Other text is left as it is."""
    if found := _INTERVAL.fullmatch(text):
        opening, low, high, closing = found.groups()
    elif found := _INTERVAL_REPR.fullmatch(text):
        low, high, closed = found.groups()
        opening, closing = _BRACKETS[closed][0], _BRACKETS[closed][1]
    else:
        return text
    return f"{opening}{normalise(float(low))},{normalise(float(high))}{closing}"
