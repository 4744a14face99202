"""Kaplan-Meier curves, from the tables that summary() and broom's tidy() make of them."""

from typing import Any

import numpy as np
import pandas as pd

from rtwin.models import floats

_COUNTS = {"time": "time", "n.risk": "at_risk", "n.event": "events", "n.censor": "censored"}
_OF_SUMMARY = _COUNTS | {
    "surv": "survival",
    "std.err": "std_error",
    "lower": "conf_low",
    "upper": "conf_high",
}
_OF_TIDY = _COUNTS | {
    "estimate": "survival",
    "std.error": "std_error",
    "conf.low": "conf_low",
    "conf.high": "conf_high",
}
_IN_EVERY_TIDY = {"time", "n.risk", "n.event", "n.censor", "estimate", "std.error"}
SPREAD = ("std_error", "conf_low", "conf_high")


def curve_fields(value: Any) -> dict[str, Any] | None:
    """The fields of `summary()` or `tidy()` of a `survfit`. None for any other value."""
    if "summary.survfit" in getattr(value, "r_class", ()):
        return _of_summary(value)
    if isinstance(value, pd.DataFrame) and _IN_EVERY_TIDY.issubset(value):
        return _of_tidy(value)
    return None


def _of_summary(summary: Any) -> dict[str, Any] | None:
    if summary.get("type") not in ("right", "counting") or np.ndim(summary["surv"]) > 1:
        return None
    table = pd.DataFrame({new: floats(summary[old]) for old, new in _OF_SUMMARY.items() if old in summary})
    curves = _by_group(table, summary.get("strata"))
    totals: dict[str, Any] = {name: floats(summary["table"][name]) for name in ("events", "median")}
    totals["rows_used"] = floats(summary["n"]).astype(int)
    if np.isclose(table["events"].sum(), totals["events"].sum()) and _has_each_event(curves):
        totals["event_time"] = [floats(curve["time"][curve["events"] > 0]) for curve in curves.values()]
    limits = {"conf_type": summary.get("conf.type"), "conf_level": summary.get("conf.int")}
    # A summary counts the events and the censored rows since its previous time.
    counted = {name: curve.rename(columns={"events": "new_events"}) for name, curve in curves.items()}
    return _fields(counted, totals, at_own_times=True) | (limits if "conf_low" in table else {})


def _of_tidy(tidy: pd.DataFrame) -> dict[str, Any] | None:
    table = pd.DataFrame({new: floats(tidy[old]) for old, new in _OF_TIDY.items() if old in tidy})
    table["std_error"] *= table["survival"]  # tidy() has that of the curve's logarithm
    curves = _by_group(table, tidy.get("strata"))
    if not _has_each_event(curves):  # a Cox model's curve, or a table that was filtered
        return None
    totals = {
        "events": [curve["events"].sum() for curve in curves.values()],
        "last_time": [curve["time"].max() for curve in curves.values()],
    }
    for name, column in ("censor_time", "time"), ("censored", "censored"):
        totals[name] = [floats(curve[column][curve["censored"] > 0]) for curve in curves.values()]
    at_events = {
        name: curve[curve["events"] > 0].drop(columns=["events", "censored"])
        for name, curve in curves.items()
    }
    return _fields(at_events, totals, at_own_times=False) | _kind_of_limits(table)


def _by_group(table: pd.DataFrame, strata: pd.Series | None) -> dict[str | None, pd.DataFrame]:
    if strata is None:
        return {None: table}
    labels = strata.cat.categories if strata.dtype == "category" else strata.unique()
    return {label: table[(strata == label).to_numpy(bool)] for label in labels}


def _has_each_event(curves: dict[str | None, pd.DataFrame]) -> bool:
    """Whether each curve is the product of its own rows, which one at chosen times is not."""
    return all(
        np.allclose((1 - (curve["events"] / curve["at_risk"]).fillna(0)).cumprod(), curve["survival"])
        for curve in curves.values()
    )


def _fields(
    curves: dict[str | None, pd.DataFrame], totals: dict[str, Any], at_own_times: bool
) -> dict[str, Any]:
    """With `at_own_times`, Python's curves are to be read at these tables' times, and not at their events."""

    def by_group(values: Any) -> Any:
        return values[0] if None in curves else dict(zip(curves, values, strict=True))

    tables = list(curves.values())
    columns = {name: [floats(table[name]) for table in tables] for name in tables[0]}
    # A curve has no spread where it is at zero, nor before its first step.
    for name in columns.keys() & SPREAD:
        columns[name] = [floats(table[name].where(table["survival"] % 1 > 0)) for table in tables]
    times, details = columns.pop("time"), {"labels": [label for label in curves if label is not None]}
    if at_own_times:
        details["times"] = by_group(times)
    else:
        columns["event_time"] = times
    fields = {name: by_group(values) for name, values in (totals | columns).items()}
    return {"groups": len(curves), **fields, ".details": details}


def _kind_of_limits(table: pd.DataFrame) -> dict[str, Any]:
    """tidy() does not say. It is the scale on which each lower limit is equally many errors away."""
    from scipy import special

    rows = table[(table.get("conf_low", table["survival"] * 0) > 0) & (table["survival"] < 1)]
    if rows["survival"].nunique() < 2:
        return {}
    survival, low, error = (floats(rows[name]) for name in ("survival", "conf_low", "std_error"))
    of_log = error / survival
    distances = {
        "plain": (survival - low) / error,
        "log": np.log(survival / low) / of_log,
        "log-log": np.log(np.log(low) / np.log(survival)) * -np.log(survival) / of_log,
    }
    for kind, distance in distances.items():
        if np.allclose(distance, distance[0], rtol=1e-9):
            return {"conf_type": kind, "conf_level": round(2 * special.ndtr(distance[0]) - 1, 9)}
    return {"conf_type": "another kind"}
