"""When two times or durations are equal. R holds both as doubles, so neither is finer than those."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rtwin.agreement.equal import Allowance, Floats, Measured
from rtwin.agreement.forms.columns import Column, as_column
from rtwin.agreement.options import DEFAULT_RTOL, Rules, Seconds
from rtwin.errors import RtwinError
from rtwin.labels import Positions
from rtwin.message import Message

_TICKS = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
# In seconds: the step between two doubles that count from 1970 up to 2106. A duration that R got
# by subtracting two times is no finer than that, however short it is.
CLOCK_STEP = 2.0**-21
SHORTEST_READING = 1e-3  # in seconds. A shorter duration may have been typed, and is then exact.


def allowance_for_times(rules: Rules, field: str, kind: str, is_own: bool) -> Allowance:
    """A number for `atol` is in the units of other fields, unless it `is_own`: given for this field alone."""
    atol = rules.atol if is_own or isinstance(rules.atol, Seconds) else None
    rtol = rules.rtol if rules.rtol is not None and rules.rtol > DEFAULT_RTOL else 0.0
    is_known_by_ratio = rules.known is not None and rules.known.measure == "relative"
    if kind == "times" and (is_known_by_ratio or (is_own and rtol and atol is None)):
        text = "{} holds times, which have no zero for rtol. Give atol, as a timedelta or in seconds."
        raise RtwinError(Message(text, field))
    return Allowance(
        rtol if kind == "durations" else 0.0, atol or 0.0, exact_whole_floats=not rules.is_loosened
    )


@dataclass(frozen=True)
class TimeGauge:
    """Gaps and `allowance.atol` are in seconds."""

    r: Column
    python: Column
    allowance: Allowance

    @property
    def stated(self) -> tuple[float, float]:
        return self.allowance.rtol, self.allowance.atol

    def on(self, r: Column, python: Column, at: Positions) -> "TimeGauge":
        return TimeGauge(r, python, self.allowance)

    def measure(self, at: Any) -> Measured:
        (seconds, fraction), in_python = (_split(side.values[at]) for side in (self.r, self.python))
        gap = np.abs((in_python[0] - seconds) + (in_python[1] - fraction))
        size = np.abs(seconds + fraction)
        step = np.spacing(size)
        if self.r.kind == "durations":
            step = np.where(size >= SHORTEST_READING, np.maximum(4 * step, CLOCK_STEP), 0.0)
        by_rtol = self.allowance.rtol * size
        allowed = by_rtol + self.allowance.atol
        differs = gap > allowed * (1 + 1e-12) + step
        by_atol = int(np.count_nonzero((gap > by_rtol + step) & ~differs))
        # A time has no zero to be relative to, so one that differs agrees to no digit.
        relative = np.where(
            differs & (self.r.kind == "times"), np.inf, gap / np.where(size, size, differs == 0)
        )
        return Measured(gap, allowed, relative, differs, by_atol)


def unequal_times(r: Any, python: Any) -> Any:
    if r.unit == python.unit:
        return r.asi8 != python.asi8
    return np.asarray(r != python)


def time_codes(r: Column, python: Column, allowance: Allowance | None) -> Positions:
    """A number for each of R's cells, then Python's. A run of times that each agree with the next is one."""
    codes, distinct = pd.factorize(pd.concat([pd.Series(r.values), pd.Series(python.values)]), sort=True)
    if len(distinct) < 2:
        return codes
    earlier, later = as_column(distinct.array[:-1]), as_column(distinct.array[1:])
    apart = TimeGauge(earlier, later, allowance or Allowance(0.0)).measure(slice(None)).differs
    return np.concatenate([[0], np.cumsum(apart)])[codes]


def _split(values: Any) -> tuple[Floats, Floats]:
    """Whole seconds and the rest, so that a gap between two times loses no digit."""
    ticks = _TICKS[values.unit]
    seconds, rest = np.divmod(values.asi8, ticks)
    return seconds.astype(float), rest / ticks
