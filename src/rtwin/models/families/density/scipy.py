"""R's density, against scipy's gaussian_kde."""

from typing import Any

import numpy as np

from rtwin.message import Message
from rtwin.models import RModel, Sheet, register_counterpart
from rtwin.models.families.density._curve import KernelEstimate, add_curve


@register_counterpart("density", python="scipy.gaussian_kde", when=lambda kde: kde.d == 1)
def pair_gaussian_kde(in_r: RModel, kde: Any) -> Sheet:
    from scipy.stats import norm

    sheet, spread = Sheet(in_r), float(np.sqrt(kde.covariance.item()))
    estimate = KernelEstimate(
        kde.dataset[0], kde.weights, lambda distances: norm.pdf(distances, 0, spread), spread, kde
    )
    add_curve(sheet, estimate, Message("bw_method={:.12g}", in_r["bandwidth"] * kde.factor / spread))
    return sheet
