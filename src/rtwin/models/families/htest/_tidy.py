"""A test's fields, from the one row that broom's tidy() makes of it."""

import re
from typing import Any

import numpy as np
import pandas as pd

_ROUND_LEVEL = 1e-9  # how near to four decimals a level must be, to have been typed


def tidy_fields(value: Any) -> dict[str, Any] | None:
    """The fields of `tidy()` of a test. None for any other value."""
    if not isinstance(value, pd.DataFrame) or len(value) != 1 or not {"p.value", "method"} <= {*value}:
        return None
    row = value.iloc[0]
    title = " ".join(str(row["method"]).split())
    estimates = [row[name] for name in ("estimate1", "estimate2") if name in row]
    return {
        "test": title,
        "alternative": row["alternative"].replace(".", "-")
        if row.get("alternative") in ("two.sided", "less", "greater")
        else None,
        "statistic": row.get("statistic"),
        "df": row.get("parameter") if re.search("t-test|Chi-squared|proportions", title) else None,
        "p_value": row["p.value"],
        "conf_int": [row["conf.low"], row["conf.high"]] if "conf.low" in row else None,
        "expected": None,
        "estimate": estimates or row.get("estimate"),
        ".details": {"level": _level(row, title)},
    }


def _level(row: pd.Series, title: str) -> float | None:
    """The level of the limits, which the row does not keep. None if its own numbers do not show it."""
    from scipy import special

    if "conf.low" not in row or row.get("alternative") not in ("two.sided", "less", "greater"):
        return None
    low, high = float(row["conf.low"]), float(row["conf.high"])
    end = high if row["alternative"] == "less" else low
    with np.errstate(all="ignore"):
        if title.endswith("t-test"):
            estimate = row["estimate"] if "estimate" in row else row["estimate1"] - row["estimate2"]
            # With a mu other than 0 this is not a round level, and is dropped below.
            beyond = special.stdtr(row["parameter"], -abs((end - estimate) * row["statistic"] / estimate))
        elif "product-moment" in title:
            beyond = special.ndtr(
                -abs(np.arctanh(end) - np.arctanh(row["estimate"])) * np.sqrt(row["parameter"] - 1)
            )
        elif title.startswith("Exact binomial"):
            successes, trials = row["statistic"], row["parameter"]
            is_lower = end == low and successes > 0
            beyond = (
                special.bdtrc(successes - 1, int(trials), low)
                if is_lower
                else special.bdtr(successes, int(trials), high)
            )
        else:
            return None
    level = float(1 - beyond * (2 if row["alternative"] == "two.sided" else 1))
    return round(level, 4) if abs(level - round(level, 4)) < _ROUND_LEVEL else None
