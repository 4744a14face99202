"""R's density, against scikit-learn's KernelDensity."""

from copy import copy
from typing import Any

import numpy as np
import pandas as pd

from rtwin.errors import RtwinError
from rtwin.message import Message
from rtwin.models import RModel, Sheet, floats, register_counterpart
from rtwin.models.families.density._curve import KernelEstimate, add_curve
from rtwin.models.kit.sheet import Floats

# Each kernel's variance at a bandwidth of 1.
_VARIANCES = {
    "gaussian": 1,
    "tophat": 1 / 3,
    "epanechnikov": 1 / 5,
    "linear": 1 / 6,
    "exponential": 2,
    "cosine": 1 - 8 / np.pi**2,
}


@register_counterpart("density", python="sklearn.KernelDensity")
def pair_kernel_density(in_r: RModel, model: Any) -> Sheet:
    if not hasattr(model, "tree_") or model.n_features_in_ != 1:
        raise RtwinError(
            Message("R's density is of one variable, so pass a KernelDensity, alone, fitted to one column.")
        )
    one_point = copy(model).set_params(bandwidth=model.bandwidth_, atol=0, rtol=0).fit([[0.0]])

    def density(fitted: Any, at: Floats) -> Floats:
        names = getattr(fitted, "feature_names_in_", None)
        return np.exp(fitted.score_samples(at[:, None] if names is None else pd.DataFrame({names[0]: at})))

    sheet, unit, weights = Sheet(in_r), np.sqrt(_VARIANCES[model.kernel]), model.tree_.sample_weight
    estimate = KernelEstimate(
        floats(model.tree_.data)[:, 0],
        weights,
        lambda distances: density(one_point, distances),
        model.bandwidth_ * unit,
        lambda grid: density(model, grid),
    )
    add_curve(sheet, estimate, Message("bandwidth={:.12g}", in_r["bandwidth"] / unit))
    return sheet
