"""R's density, against scikit-learn's KernelDensity."""

from typing import Any

import numpy as np
import pandas as pd

from rtwin.errors import RtwinError
from rtwin.models import RModel, Sheet, floats, register_counterpart
from rtwin.models.families.density._curve import Estimate, add_curve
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
            "R's density is of one variable, so pass a KernelDensity, alone, fitted to one column."
        )
    from sklearn.neighbors import KernelDensity

    one_point = KernelDensity(bandwidth=model.bandwidth_, kernel=model.kernel).fit([[0.0]])

    def density(fitted: Any, at: Floats) -> Floats:
        names = getattr(fitted, "feature_names_in_", None)
        return np.exp(fitted.score_samples(at[:, None] if names is None else pd.DataFrame({names[0]: at})))

    sheet, unit, weights = Sheet(in_r), np.sqrt(_VARIANCES[model.kernel]), model.tree_.sample_weight
    estimate = Estimate(
        floats(model.tree_.data)[:, 0],
        weights,
        lambda distances: density(one_point, distances),
        model.bandwidth_ * unit,
        lambda grid: density(model, grid),
    )
    add_curve(sheet, estimate, f"bandwidth={in_r['bandwidth'] / unit:.12g}")
    return sheet
