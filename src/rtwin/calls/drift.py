"""Whether a check's verdict depends on a change in R's answer since it was recorded."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from rtwin.calls import origins
from rtwin.errors import RtwinError
from rtwin.message import Message, Words
from rtwin.results import journal

if TYPE_CHECKING:
    from rtwin.results.comparison import Comparison


def affecting_check(
    in_r: Any, comparison: "Comparison", judge: Callable[[Any], "Comparison"], passed: bool
) -> journal.Drift | None:
    """The drift, if the check would end otherwise on the recorded answer.

    `judge` repeats the check with another value of R's. So its tolerances and invariances count, and
    a change that they allow, or one in a value that no check uses, is not reported.
    """
    origin = origins.find(in_r)
    if origin is None:
        # The test computed the value from R's, so the check cannot be repeated.
        # The drift is reported only if it failed.
        drifts = [entry.drift for entry in journal.recent() if isinstance(entry, journal.RCall)]
        return None if passed else next(filter(None, drifts), None)
    drift: journal.Drift | None = origin.call.drift_in(origin.variable)
    if drift is None:
        return None
    try:
        agreed = judge(origin.pick(origin.call.as_recorded(origin.variable))).agrees
    except (LookupError, RtwinError):
        return replace(
            drift,
            summary=Message("{} The check could not be repeated on the recorded answer.", drift.summary),
        )
    if agreed == comparison.agrees:
        return None
    verdict = Words("agrees with" if agreed else "differs from")
    return replace(drift, summary=Message("{} Python's answer {} the recorded one.", drift.summary, verdict))
