"""Whether a check minds that R's answer is no longer the recorded one."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from rtwin.calls import origins
from rtwin.errors import RtwinError
from rtwin.results import journal

if TYPE_CHECKING:
    from rtwin.results.comparison import Comparison


def minded(
    in_r: Any, comparison: "Comparison", judge: Callable[[Any], "Comparison"], passed: bool
) -> journal.Drift | None:
    """The drift, if the check would end otherwise on the recorded answer.

    `judge` repeats the check with another value of R's. So its tolerances and invariances count, and
    a change that they allow, or one in a value that no check uses, is no news.
    """
    origin = origins.find(in_r)
    if origin is None:
        # The test computed the value from R's, so the check cannot be repeated. Only a failure is news.
        drifts = [entry.drift for entry in journal.recent() if isinstance(entry, journal.RCall)]
        return None if passed else next(filter(None, drifts), None)
    drift: journal.Drift | None = origin.call.drift_in(origin.variable)
    if drift is None:
        return None
    try:
        agreed = judge(origin.pick(origin.call.as_recorded(origin.variable))).agrees
    except (LookupError, RtwinError):
        return replace(drift, summary=f"{drift.summary} The recorded answer could not be checked so.")
    if agreed == comparison.agrees:
        return None
    verdict = "agrees with" if agreed else "differs from"
    return replace(drift, summary=f"{drift.summary} Python's answer {verdict} the recorded one.")
