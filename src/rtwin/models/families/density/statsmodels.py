"""R's density, against statsmodels' KDEUnivariate."""

from typing import Any

import numpy as np

from rtwin.message import Message
from rtwin.models import RModel, Sheet, floats, register_counterpart
from rtwin.models.families.density._curve import KernelEstimate, add_curve
from rtwin.models.kit.sheet import Floats


@register_counterpart("density", python="statsmodels.KDEUnivariate")
def pair_kde(in_r: RModel, kde: Any) -> Sheet:
    shape, width = kde.kernel, float(kde.bw)
    low, high = (-np.inf, np.inf) if shape.domain is None else shape.domain

    def kernel(distances: Floats) -> Floats:
        scaled = distances / width
        return np.where((low <= scaled) & (scaled <= high), shape(scaled), 0) / width

    def curve(grid: Floats) -> Floats:
        if shape.domain is None:
            return floats(kde.evaluate(grid))
        # A bounded kernel is evaluated a point at a time, and gives NaN where no data are in reach.
        return np.nan_to_num([floats(kde.evaluate(at)).item() for at in grid])

    sheet, unit = Sheet(in_r), np.sqrt(shape.kernel_var)
    estimate = KernelEstimate(floats(kde.endog), shape.weights, kernel, width * unit, curve)
    add_curve(sheet, estimate, Message("bw={:.12g}", in_r["bandwidth"] / unit))
    return sheet
