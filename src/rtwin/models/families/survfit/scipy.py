"""R's survfit against what scipy's ecdf returns, or its `sf`."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from rtwin.models import RModel
from rtwin.models.families.survfit._curves import Curve, register_curve

_METHODS = {"plain": "linear", "log-log": "log-log"}


@register_curve("scipy.ECDFResult", "scipy.EmpiricalDistributionFunction")
def read_ecdf(in_r: RModel, result: Any) -> Curve:
    curve = getattr(result, "sf", result)
    # scipy keeps its counts under private names only.
    at_risk, events = curve._n, curve._d
    fields = {
        "rows_used": int(at_risk[0]),
        "events": float(events.sum()),
        "event_time": curve.quantiles[events > 0],
        "at_risk": at_risk[events > 0].astype(float),
        "survival": curve.probabilities[events > 0],
        "last_time": float(curve.quantiles[-1]),
    }
    # The kind and level of the limits are arguments of a method, so they are asked for as R has them.
    if method := _METHODS.get(in_r.get("conf_type", "")):
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The confidence interval is undefined")
            limits = curve.confidence_interval(in_r["conf_level"], method=method)
        fields["conf_low"] = limits.low.probabilities[events > 0]
        fields["conf_high"] = limits.high.probabilities[events > 0]
    censored = -np.diff(at_risk, append=0) - events
    return Curve(
        fields, pd.DataFrame({"at_risk": at_risk, "events": events, "censored": censored}, curve.quantiles)
    )
