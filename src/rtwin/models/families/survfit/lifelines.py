"""R's survfit against lifelines' KaplanMeierFitter."""

from typing import Any

import numpy as np
import pandas as pd

from rtwin.errors import RtwinError
from rtwin.message import Message
from rtwin.models import RModel, floats
from rtwin.models.families.survfit._curves import Curve, register_curve


@register_curve("lifelines.KaplanMeierFitter")
def read_fitter(in_r: RModel, fitter: Any) -> Curve:
    if not hasattr(fitter, "durations"):
        raise RtwinError(
            Message("The KaplanMeierFitter is not fitted to right-censored times: call its fit().")
        )
    table = fitter.event_table
    # Its table counts those who enter at a time as at risk then, though its estimate does not.
    at_risk = table["at_risk"] - table["entrance"].where(table.index > table.index[0], 0)
    exits = pd.DataFrame({"at_risk": at_risk, "events": table["observed"], "censored": table["censored"]})
    exits = exits[table["removed"] > 0]
    events = exits[exits["events"] > 0]
    times = floats(events.index)
    limits = floats(fitter.confidence_interval_.reindex(times, method="ffill"))
    fields = {
        "rows_used": len(fitter.durations),
        "events": float(events["events"].sum()),
        "conf_type": "log-log",
        "conf_level": 1 - fitter.alpha,
        "event_time": times,
        "at_risk": floats(events["at_risk"]),
        "survival": floats(fitter.survival_function_.reindex(times, method="ffill"))[:, 0],
        "conf_low": limits[:, 0],
        "conf_high": limits[:, 1],
        "median": fitter.median_survival_time_,
        "last_time": float(np.max(fitter.durations)),
    }
    coarse = {
        "survival": Message("timeline= leaves out some times of events, so the curve is coarser; omit it")
    }
    label = None if fitter._label == "KM_estimate" else fitter._label  # the default
    return Curve(fields, exits, label, {} if np.isin(times, fitter.timeline).all() else coarse)
