"""R's survfit against statsmodels' SurvfuncRight."""

from typing import Any

import numpy as np
import pandas as pd

from rtwin.message import Message
from rtwin.models import RModel, floats
from rtwin.models.families.survfit._curves import Curve, register_curve

_WEIGHTED = Message(
    "with freq_weights, statsmodels gives the error of the cumulative hazard, not Greenwood's; repeat "
    'the rows, or pass ignore="std_error"'
)


@register_curve("statsmodels.SurvfuncRight")
def read_survfunc(in_r: RModel, curve: Any) -> Curve:
    fields = {
        "rows_used": len(curve.time),
        "events": float(curve.n_events.sum()),
        "event_time": floats(curve.surv_times),
        "at_risk": floats(curve.n_risk),
        "survival": curve.surv_prob,
        "std_error": curve.surv_prob_se,
        "median": float(curve.quantile(0.5)),
        "last_time": float(curve.time.max()),
    }
    is_weighted = getattr(curve, "freq_weights", None) is not None
    return Curve(fields, _exits(curve), curve.title or None, {"std_error": _WEIGHTED} if is_weighted else {})


def _exits(curve: Any) -> pd.DataFrame:
    """From the rows that it keeps, since its own counts are only those at events."""
    time, is_event = floats(curve.time), floats(curve.status) != 0
    given = getattr(curve, "freq_weights", None)
    weights = np.ones(len(time)) if given is None else floats(given)
    exits = pd.DataFrame({"events": weights * is_event, "censored": weights * ~is_event}).groupby(time).sum()
    at_risk = exits.sum(axis=1)[::-1].cumsum()[::-1]
    if getattr(curve, "entry", None) is not None:
        order = np.argsort(floats(curve.entry))
        not_yet_in = np.r_[np.cumsum(weights[order][::-1])[::-1], 0]
        at_risk -= not_yet_in[np.searchsorted(floats(curve.entry)[order], floats(exits.index))]
    return exits.assign(at_risk=at_risk)
