"""An ordinal regression's thresholds, which statsmodels keeps as logarithms of increments."""

from typing import Any

import numpy as np
import pandas as pd

from rtwin.message import Message
from rtwin.models.kit.sheet import floats
from rtwin.models.kit.wald import DEFAULT_LEVEL, wald_table

NOTE = Message("thresholds from statsmodels' logarithms of increments")


def with_thresholds(result: Any, level: float = DEFAULT_LEVEL) -> pd.DataFrame:
    """An OrderedModel's table with the thresholds themselves. Their errors are by the delta method."""
    estimates, first = floats(result.params).copy(), result.model.k_vars
    slopes = np.r_[1, np.exp(estimates[first + 1 :])]
    jacobian = np.eye(len(estimates))
    jacobian[first:, first:] = np.tril(np.tile(slopes, (len(slopes), 1)))
    estimates[first:] = result.model.transform_threshold_params(estimates)[1:-1]
    covariance = np.full_like(jacobian, np.nan)
    if result.normalized_cov_params is not None:  # None if the Hessian could not be inverted
        covariance = jacobian @ floats(result.cov_params()) @ jacobian.T
    return wald_table(None, estimates, np.sqrt(np.diag(covariance)), level=level)
