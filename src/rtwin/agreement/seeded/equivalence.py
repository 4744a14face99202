"""Equivalence tests on two stacks of seeded runs, a row for each run and a column for each cell.

Failing to find a gap is not evidence that there is none, so nothing here tests against zero. Each
measure gets an interval, and is either shown to be within what is allowed, shown to be beyond it, or
left open. For one number this is the two one-sided tests (TOST), with Welch's standard error.
The runs are the independent units throughout: the cells of a run may be correlated in any way.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import special, stats

from rtwin.agreement.equal import Floats

RISK_OF_AGREEING = 0.05  # that a measure at the very edge of what is allowed is called within it
RISK_OF_DIFFERING = 0.01  # that it is called beyond it, shared among a field's cells
SPREAD_FACTOR = 2.0
NEARLY_ALL = 0.8
ROUNDING = 1e-12  # relative variation up to this is not due to the seed

Name = TypeVar("Name")


@dataclass(frozen=True)
class Estimate:
    """A measure, its confidence limits and what is allowed: numbers, or arrays of one for each cell."""

    size: Any
    least: Any
    most: Any
    allowed: Any

    @property
    def within(self) -> Any:
        return self.most <= self.allowed

    @property
    def beyond(self) -> Any:
        return self.least > self.allowed


def gaps(r: Floats, python: Floats, margin: float, slack: Floats) -> Estimate:
    """Each cell's gap between the means, against `margin` of R's standard deviations plus `slack`."""
    size = np.abs((python - r[0]).mean(axis=0) - (r - r[0]).mean(axis=0))
    by_noise = margin * deviations(r)
    error = np.hypot(_error(r, python), by_noise / np.sqrt(2 * (len(r) - 1)))
    up, down = _multipliers(r, python, r.shape[1])
    return Estimate(size, size - down * error, size + up * error, by_noise + slack)


def overall_gap(r: Floats, python: Floats, margin: float, slack: Floats) -> Estimate:
    """The root mean square of the true gaps: that of the observed gaps, less what noise adds to it."""
    gap = python.mean(axis=0) - r.mean(axis=0)
    observed, noise = _rms(gap), _rms(_error(r, python)) ** 2
    # How far noise moves `observed`: by the delta method, and no less than it would with no true gap.
    along = (_error(r @ gap, python @ gap) / (observed * len(gap))) ** 2 if observed else 0.0
    wobble = max(along, noise / _independent_cells(r, python))
    by_noise = margin * deviations(r)
    error = np.sqrt(wobble + _rms(by_noise) ** 2 / (2 * _freedom(r)))
    up, down = _multipliers(r, python, 1)
    limits = np.maximum(0, observed + np.array([0, -down, up]) * error)
    size, least, most = np.sqrt(np.maximum(0, limits**2 - max(0.0, noise - wobble)))
    return Estimate(size, least, most, _rms(by_noise + slack))


def shared_gaps(r: Floats, python: Floats, margin: float, slack: Floats) -> dict[str, Estimate]:
    """What all the cells of a run have in common, as one number for each run, and its gap.

    A die with no six is 0.3 of a standard deviation low in every cell, which no cell shows. The mean
    of a thousand throws is nine of its own standard deviations low.
    """
    scores, moved = standard_scores(r, python, slack)
    squared = 2 * moved + moved**2  # the most by which a product of two scores is moved
    features = {
        "level": (scores, moved),
        "spread": (scores**2, squared),
        "tails": (np.abs(scores), moved),
        "skewness": (scores * np.abs(scores), squared),
        "dependence on their neighbours": (dependence(scores[:, 1:], scores[:, :-1]), squared),
    }
    return feature_gaps(features, len(r), margin)


def standard_scores(r: Floats, python: Floats, slack: Floats) -> tuple[Floats, float]:
    """R's runs and then Python's, on a scale that both set; and how far a gap of `slack` moves a score."""
    runs = np.vstack([r, python]) - r[0]
    scale = deviations(runs)
    return (runs - runs.mean(axis=0)) / scale, float(np.mean(np.minimum(slack / scale, 1e6)))


def dependence(one: Floats, other: Floats) -> Floats:
    """Products of scores, whose mean in each run is a correlation: no run counts more for straying far."""
    sizes = np.mean((one**2 + other**2) / 2, axis=1, keepdims=True)
    return one * other / np.where(sizes, sizes, 1.0)


def feature_gaps(
    features: Mapping[Name, tuple[Floats, float]], r_runs: int, margin: float
) -> dict[Name, Estimate]:
    """The gap in each feature's mean over a run, in R's standard deviations. A feature has its own slack."""
    by_run = np.column_stack([cells.mean(axis=1) for cells, _ in features.values()])
    allowed = np.array([allowed for _, allowed in features.values()]) + ROUNDING
    sides = by_run[:r_runs], by_run[r_runs:]
    found = gaps(*sides, margin, allowed)
    units = np.where(deviations(sides[0]), deviations(sides[0]), 1.0)
    limits = np.array([found.size, found.least, found.most, found.allowed]) / units
    return {name: Estimate(*column) for name, column in zip(features, limits.T, strict=True)}


def only_one_repeats(one: Floats, other: Floats, slack: Floats) -> bool:
    """Whether runs of `one` hold a value twice, far beyond chance, and no run of `other` does.

    So it is with and without replacement. The sides must draw on the same values, or one is merely rounded.
    """
    repeats = [int((np.diff(np.sort(side)) == 0).any(axis=1).sum()) for side in (one, other)]
    if repeats[1] or not repeats[0] or not np.isin(one, other).any():
        return False
    if np.diff(np.unique(other)).min() <= slack.max():  # then `other` may hold a value twice after all
        return False
    chance = stats.hypergeom.pmf(0, len(one) + len(other), repeats[0], len(other))
    return bool(chance < RISK_OF_DIFFERING / 10)


def spread(r: Floats, python: Floats, slack: Floats, tests: int = 1) -> Estimate:
    """The noisier side's standard deviation over all cells, against a multiple of the other side's."""
    quiet, noisy = sorted((r, python), key=deviation)
    size, base = deviation(noisy), deviation(quiet)
    risks = [RISK_OF_AGREEING, 1 - RISK_OF_DIFFERING / tests]
    low, high = np.sqrt(special.fdtri(_freedom(noisy), _freedom(quiet), risks))
    # A side that never varied may have missed a rare outcome, so no ratio to it is evidence.
    return Estimate(size, size / high if base else 0.0, size / low, SPREAD_FACTOR * base + _rms(slack))


def astray(r: Floats, python: Floats, allowed: Floats) -> NDArray[np.bool_]:
    """The cells in which nearly all of Python's runs lie far outside the range of R's, to either side.

    A noisy cell would hide its own gap from a t test. This counts runs, since among many cells some
    are skewed or two-valued, and an F test would flag those.
    """
    room = np.ptp(r, axis=0) + allowed
    outside = (python < r.min(axis=0) - room) | (python > r.max(axis=0) + room)
    return outside.mean(axis=0) >= NEARLY_ALL


def deviation(side: Floats) -> float:
    """The standard deviation from run to run, as a root mean square over the cells."""
    return _rms(deviations(side))


def deviations(side: Floats) -> Any:
    """Each cell's standard deviation: exactly 0 for a constant, and safe for values too small to square."""
    scale = np.where(span := np.ptp(side, axis=0), span, 1.0)
    return span * ((side - side[0]) / scale).std(axis=0, ddof=1)


def move_together(r: Floats, python: Floats) -> bool:
    """Whether two unequal series rank their runs alike, far beyond what independent seeds would do."""
    if len(r) != len(python) or not (np.ptp(r) and np.ptp(python)) or np.allclose(r, python, 1e-8, 0):
        return False
    return bool(stats.spearmanr(r, python, alternative="greater").pvalue < 1e-8)


def _rms(values: Floats) -> float:
    return float(np.hypot.reduce(np.abs(values)) / np.sqrt(len(values)))


def _error(r: Floats, python: Floats) -> Any:
    return np.hypot(deviations(r) / np.sqrt(len(r)), deviations(python) / np.sqrt(len(python)))


def _centred(*sides: Floats) -> Floats:
    """Each side less its own mean, in units of the largest value left."""
    centred = np.vstack([side - side[0] - (side - side[0]).mean(axis=0) for side in sides])
    return centred / (np.abs(centred).max() or 1.0)


def _multipliers(r: Floats, python: Floats, tests: int) -> Floats:
    # Welch's degrees of freedom where the two spreads are equal. Far from that, the spreads differ anyway.
    n, m = len(r), len(python)
    freedom = (1 / n + 1 / m) ** 2 / (1 / (n * n * (n - 1)) + 1 / (m * m * (m - 1)))
    return -special.stdtrit(freedom, [RISK_OF_AGREEING, RISK_OF_DIFFERING / tests])


def _independent_cells(*sides: Floats) -> float:
    """(tr S)^2 / tr S^2 for the cells' covariance S, each part estimated without bias for normal runs."""
    centred = _centred(*sides)
    runs, cells = centred.shape
    products = centred @ centred.T if runs < cells else centred.T @ centred
    if not (trace := np.trace(products)):
        return 1.0
    share, freedom = ((products / trace) ** 2).sum(), runs - len(sides)
    top, bottom = (freedom + 1 - 2 * share) / freedom, share - 1 / freedom
    return float(cells if top >= cells * bottom else max(1.0, top / bottom))


def _freedom(side: Floats) -> float:
    """Degrees of freedom of a side's mean variance: fewer where a few runs hold most of it."""
    squares = (_centred(side) ** 2).mean(axis=1)
    if_normal = (len(side) - 1) * _independent_cells(side)
    unevenness = (squares / squares.mean()).var(ddof=1) if squares.any() else 0.0
    return float(min(if_normal, 2 * len(side) / unevenness) if unevenness else if_normal)
