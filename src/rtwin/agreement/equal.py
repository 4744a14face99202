"""When two numbers are equal. `compare` and every other part of rtwin decide it here."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from rtwin.agreement.forms.columns import Column, Mask, as_column
from rtwin.agreement.options import DEFAULT_RTOL, Rules, Seconds
from rtwin.labels import Positions

Floats = NDArray[np.float64]

WHOLE_LIMIT = 2.0**53  # from here on every double is a whole number, and none is a count
COUNT_NOISE = 1e-12  # relative, in a count that Python computed in floating point
CENTRING_NOISE = 1e-13  # of a column's median size: what subtracting its mean leaves where 0 is meant
HIGHEST_DEFAULT_ATOL = 1e-7  # a rate or a share can be this small, however large its neighbours are
SMALLEST_NOISE = 1e-6  # of the default atol: two values below this were meant, as p-values are
ZERO_SUM = 1e-11  # of the sum of the sizes: far above the error of a sum, and far below chance


class Allowance(NamedTuple):
    """How far two numbers may differ: `atol + rtol * |R|`. `atol` is a number, or one for each cell."""

    rtol: float
    atol: Any = 0.0
    default_atol: Callable[[], Any] | None = None  # replaces `atol`; it is computed only if a cell needs it
    exact_integers: bool = True  # two whole numbers must be equal, if either has an integer type
    exact_whole_floats: bool = True  # and even if neither has


class Measured(NamedTuple):
    gap: Floats
    allowed: Floats
    relative: Floats
    differs: Mask
    by_atol: int


class Gauge(Protocol):
    """Measures two aligned columns against their allowance."""

    @property
    def stated(self) -> tuple[float, float]:
        """The rtol and the largest atol that were applied."""

    def measure(self, at: Any) -> Measured:
        """The cells at these positions, of which none is missing."""

    def on(self, r: Column, python: Column, at: Positions) -> "Gauge":
        """The same gauge for copies of the cells at these positions."""


def equal_numbers(r: Any, python: Any, *, rtol: float | None = None, atol: float | None = None) -> Mask:
    """Which pairs agree, of two numbers or two arrays of one shape. NaN agrees only with NaN.

    A tolerance of None is the default of `compare`. Each array counts as one column.
    """
    r, python = np.broadcast_arrays(r, python)
    in_r, in_python = as_column(r.ravel()), as_column(python.ravel())
    equal = in_r.missing & in_python.missing
    both = np.flatnonzero(~(in_r.missing | in_python.missing))
    allowance = allowance_for(Rules(rtol, atol), partial(default_atol, in_r.plain()))
    with np.errstate(all="ignore"):
        equal[both] = ~NumberGauge(in_r, in_python, allowance).measure(both).differs
    return equal.reshape(r.shape)


def allowance_for(rules: Rules, default: Callable[[], Any] | None) -> Allowance:
    """The allowance for plain numbers. `default` gives the atol, unless the user gave one."""
    atol = None if isinstance(rules.atol, Seconds) else rules.atol
    rtol = DEFAULT_RTOL if rules.rtol is None else rules.rtol
    is_loosened = bool(atol) or rtol > DEFAULT_RTOL
    exact_integers = not (is_loosened and rules.has_own_tolerance)
    return Allowance(rtol, atol or 0.0, default if atol is None else None, exact_integers, not is_loosened)


def default_atol(column: NDArray[Any]) -> float:
    """The atol of one of R's columns: rounding noise if it sums to zero, as a centred one does, and else 0.

    Being small beside its neighbours does not show that a value is noise: it may be a p-value.
    """
    values = column[np.isfinite(column) & (column != 0)]
    sizes = np.abs(values)
    if len(values) == 0 or abs(values.sum()) > ZERO_SUM * sizes.sum():
        return 0.0
    return min(CENTRING_NOISE * float(np.median(sizes)), HIGHEST_DEFAULT_ATOL)


class NumberGauge:
    def __init__(self, r: Column, python: Column, allowance: Allowance) -> None:
        self.r, self.python, self.allowance = r, python, allowance
        self.atol = allowance.atol
        self._default_atol = allowance.default_atol
        self._has_integers = r.integer or python.integer
        self.is_whole_exact = allowance.exact_integers if self._has_integers else allowance.exact_whole_floats

    @property
    def stated(self) -> tuple[float, float]:
        if self.r.integer and self.python.integer and self.is_whole_exact:
            return 0.0, 0.0
        return self.allowance.rtol, self.atol if isinstance(self.atol, float) else float(np.max(self.atol))

    def on(self, r: Column, python: Column, at: Positions) -> "NumberGauge":
        gauge = NumberGauge(r, python, self.allowance)
        gauge.atol, gauge._default_atol = self._atol_at(at), None
        return gauge

    def measure(self, at: Any) -> Measured:
        raw = self.r.values[at], self.python.values[at]
        r, python = (values if values.dtype.kind in "fc" else values.astype(float) for values in raw)
        size, gap = np.abs(r), np.abs(python - r)
        if self._has_integers:
            huge = (gap == 0) & (size >= WHOLE_LIMIT)  # integers that a double cannot tell apart
            gap[huge] = [abs(int(a) - int(b)) for a, b in zip(raw[0][huge], raw[1][huge], strict=True)]
        by_rtol = self.allowance.rtol * size
        if not np.isfinite(gap.max(initial=0.0)):
            finite = np.isfinite(gap)
            gap[~finite] = np.where(r == python, 0.0, np.inf)[~finite]
            by_rtol[~finite], size[~finite] = 0.0, 1.0
        beyond = gap > by_rtol
        if self._default_atol is not None and (beyond & (gap <= by_rtol + HIGHEST_DEFAULT_ATOL)).any():
            self.atol, self._default_atol = self._default_atol(), None
        atol = self._atol_at(at)
        if self.allowance.default_atol is not None and np.any(atol):
            atol = np.where((size > 0) & (size + gap < SMALLEST_NOISE * atol), 0.0, atol)
        allowed = by_rtol + atol
        if self.is_whole_exact:
            allowed = self._exact_where_whole(allowed, r, python)
        differs = gap > allowed
        rescued = beyond & ~differs
        if by_atol := int(np.count_nonzero(rescued)):
            # Beside zero a relative gap says nothing, so such a cell is set against the column's size.
            size[rescued] = self._largest if self._largest > np.max(self.atol) else 1.0
        return Measured(gap, allowed, gap / size, differs, by_atol)

    @cached_property
    def _largest(self) -> float:
        sizes = np.abs(self.r.plain())
        return float(sizes.max(initial=0.0, where=np.isfinite(sizes)))

    def _atol_at(self, at: Any) -> Any:
        return self.atol[at] if isinstance(self.atol, np.ndarray) else self.atol

    def _exact_where_whole(self, allowed: Floats, r: NDArray[Any], python: NDArray[Any]) -> Floats:
        # In a file without types, a column of measurements may look like integers by chance.
        if self.r.integer and not self.r.coded and self.allowance.exact_whole_floats:
            allowed = min(COUNT_NOISE, self.allowance.rtol) * np.maximum(np.abs(r), 1)
        whole = r == np.round(r)
        if not whole.any():
            return allowed
        whole &= python == np.round(python)
        if not self._has_integers:
            whole &= np.abs(r) < WHOLE_LIMIT
        return np.where(whole, 0.0, allowed)
