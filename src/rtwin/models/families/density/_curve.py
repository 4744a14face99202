"""A Python density estimate at R's grid, compared with R's curve.

density() does not sum the kernels. As its help page says, it spreads the data over a regular grid,
convolves that with the kernel, and interpolates. No Python library has that option, so what those
steps do to Python's own data and kernel is added to Python's curve.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rtwin.message import Message
from rtwin.models import Sheet, floats
from rtwin.models.kit.sheet import Floats, largest

_REACH = 4  # R's own grid goes this many bandwidths beyond the one that it returns
_MOST_CELLS = 1_000_000  # of the distances held at once
_BINNED = Message("with the error that R's binning gives Python's data")
# Of the peak: data beyond that grid are lost. Before R 4.4, the kernel was also stretched by 1e-3.
_LOST, _OLD_COORDS = 1e-4, 2e-3


@dataclass(frozen=True)
class KernelEstimate:
    points: Floats
    weights: Any  # None for equal ones
    kernel: Callable[[Floats], Floats]  # the density, at these distances, that one point gives
    spread: float  # the kernel's standard deviation, which is R's bandwidth
    curve: Callable[[Floats], Floats]  # the library's own evaluation

    @property
    def shares(self) -> Floats:
        weights = np.ones(len(self.points)) if self.weights is None else floats(self.weights)
        return weights / weights.sum()


def add_curve(sheet: Sheet, estimate: KernelEstimate, fix: str) -> None:
    """`fix` is the argument that gives Python's library R's bandwidth."""
    in_r = sheet.in_r
    sheet.settings(rows_used=len(estimate.points))
    sheet.add("bandwidth", estimate.spread, decisive=True)
    grid, r_curve = floats(in_r.details["grid"]), floats(in_r["density"])
    within = (_OLD_COORDS if in_r.details.get("old_coords") else _LOST) * largest(r_curve)
    binning = _binned(estimate, grid) - _summed(estimate, grid)
    sheet.add("density", estimate.curve(grid) + binning, r=r_curve, within=within, converted=_BINNED)

    ratio = estimate.spread / in_r["bandwidth"]
    with_r_bandwidth = replace(
        estimate, spread=in_r["bandwidth"], kernel=lambda at: ratio * estimate.kernel(ratio * at)
    )
    if sheet.same_settings and largest(_binned(with_r_bandwidth, grid) - r_curve) <= within:
        is_silverman = np.isclose(ratio, 1.34 / 1.349, 1e-9, 0)
        text = Message("Python's data and kernel give R's curve with {}", fix)
        if is_silverman:
            text = Message("Silverman's rule divides the IQR by 1.349 in Python and by 1.34 in R; {}", text)
        sheet.hint("bandwidth", "bandwidth", text)


def _summed(estimate: KernelEstimate, grid: Floats) -> Floats:
    parts = np.array_split(grid, 1 + len(grid) * len(estimate.points) // _MOST_CELLS)
    distances = (np.subtract.outer(part, estimate.points) for part in parts if len(part))
    return np.concatenate(
        [estimate.kernel(at.ravel()).reshape(at.shape) @ estimate.shares for at in distances]
    )


def _binned(estimate: KernelEstimate, grid: Floats) -> Floats:
    weights = estimate.shares
    count = max(512, 2 ** int(np.ceil(np.log2(len(grid)))))
    knots, step = np.linspace(
        grid[0] - _REACH * estimate.spread, grid[-1] + _REACH * estimate.spread, count, retstep=True
    )
    # Each point's weight is shared between the two knots beside it. The outermost bins take what is beyond.
    place = np.clip((estimate.points - knots[0]) / step, -1, count) + 1
    below = np.floor(place).astype(int)
    mass = np.bincount(below, weights * (1 - place + below), count + 3)
    mass += np.bincount(below + 1, weights * (place - below), count + 3)
    kernel = estimate.kernel(step * np.arange(1 - count, count))
    return np.interp(grid, knots, np.convolve(mass[1 : count + 1], kernel, "valid"))
