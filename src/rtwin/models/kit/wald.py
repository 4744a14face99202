"""The table of coefficients that estimates and their standard errors imply."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from rtwin.models.kit.sheet import floats

COLUMNS = ("estimate", "std_error", "statistic", "p_value", "conf_low", "conf_high")
INFERENCE = COLUMNS[1:]
LIMITS = ("conf_low", "conf_high")
DEFAULT_LEVEL = 0.95


def wald_table(
    names: Sequence[str] | None, estimates: Any, errors: Any, df: Any = None, level: float = DEFAULT_LEVEL
) -> pd.DataFrame:
    """A row for each term. Tests and limits are from t if `df` is given, and otherwise from the normal."""
    from scipy import special

    estimates = floats(estimates)
    errors = np.broadcast_to(floats(errors), len(estimates))
    with np.errstate(all="ignore"):
        statistics = estimates / errors
    if df is None:
        tail, quantile = special.ndtr(-np.abs(statistics)), special.ndtri(0.5 + level / 2)
    else:
        tail, quantile = special.stdtr(df, -np.abs(statistics)), special.stdtrit(df, 0.5 + level / 2)
    margin = quantile * errors
    columns = estimates, errors, statistics, 2 * tail, estimates - margin, estimates + margin
    return pd.DataFrame(np.column_stack(columns), None if names is None else list(names), COLUMNS)
