"""Solve for one number of the code, so that R gives Python's answer, by the secant method."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from rtwin.diagnose.explain.rerunning import Change
from rtwin.diagnose.explain.scoring import JudgedRerun

MOST_ROUNDS = 14
MOST_FOLLOWED = 6  # numbers, after the first round
MOST_DIGITS = 10  # of a solution
PROMISING = 0.9  # the share of the gap that a straight line through two trials may leave

Gaps = NDArray[np.float64]
Try = Callable[[Sequence[Change]], Sequence[JudgedRerun | None]]


@dataclass(frozen=True)
class Trial:
    change: Change
    gaps: Gaps

    @property
    def size(self) -> float:
        return float(np.linalg.norm(self.gaps))


@dataclass(frozen=True)
class Pursuit:
    """The search for one number."""

    trials: tuple[Trial, ...]  # the best first
    proposed: Change | None  # None once there is no more to gain
    left: float = 1.0  # the share of the gap that the proposal should leave

    def after(self, gaps: Gaps | None) -> "Pursuit":
        """The next step, given the gaps that the proposal left; None for an error."""
        assert self.proposed is not None
        if gaps is None:  # out of the argument's range: come half-way back, if it has been of any use
            halfway = (self.proposed.value + self.trials[0].change.value) / 2
            return Pursuit(self.trials, replace(self.proposed, value=halfway) if self.trials[1:] else None)
        trials = tuple(sorted([*self.trials, Trial(self.proposed, gaps)], key=lambda trial: trial.size))
        return Pursuit(trials, *_secant(trials[0], trials[1]))


def solutions(numbers: Sequence[Change], now: JudgedRerun, judge_each: Try) -> list[Change]:
    """Values worth a closer look, rounded to each number of digits, the shortest first."""
    scales = {field: np.abs(gaps).max() for field in now.cells if (gaps := now.gaps(field)) is not None}
    start = _gaps(now, now, scales) if scales else None
    if start is None:
        return []
    pursuits = [Pursuit((Trial(one, start),), replace(one, value=_nudged(one.value))) for one in numbers]
    best = _pursued(pursuits, lambda changes: [_gaps(one, now, scales) for one in judge_each(changes)])
    found = [trial.change for trial in best[:MOST_FOLLOWED] if trial.size < PROMISING * np.linalg.norm(start)]
    lengths = range(1, MOST_DIGITS + 1)
    # R may cut a count to a whole number, and then 0.3 gives what 0 does.
    whole = (replace(one, value=float(cut(one.value))) for cut in (round, math.trunc) for one in found)
    rounded = (replace(one, value=float(f"{one.value:.{n}g}")) for n in lengths for one in found)
    return list(dict.fromkeys([*whole, *rounded]))


def _pursued(pursuits: list[Pursuit], gaps_of: Callable[[list[Change]], list[Gaps | None]]) -> list[Trial]:
    """The best trial of each number, the best of all first. The numbers share each round's run of R."""
    best: dict[int, Trial] = {}
    for _ in range(MOST_ROUNDS):
        gaps = gaps_of([pursuit.proposed for pursuit in pursuits if pursuit.proposed])
        pursuits = [pursuit.after(left) for pursuit, left in zip(pursuits, gaps, strict=True)]
        best |= {pursuit.trials[0].change.number: pursuit.trials[0] for pursuit in pursuits}
        going = (pursuit for pursuit in pursuits if pursuit.proposed)
        pursuits = sorted(going, key=lambda pursuit: pursuit.left)[:MOST_FOLLOWED]
    return sorted(best.values(), key=lambda trial: trial.size)


def digits_fitted(start: float, value: float) -> float:
    """The digits of a solution, less those that it shares with the number in the code."""
    own = next((n for n in range(1, MOST_DIGITS) if float(f"{value:.{n}g}") == value), MOST_DIGITS)
    move = abs(value - start) / max(abs(value), abs(start)) if value != start else 1
    return max(1, own + math.log10(move))


def _nudged(value: float) -> float:
    return value + 1 if value == round(value) else value * 0.95


def _gaps(verdict: JudgedRerun | None, now: JudgedRerun, scales: dict[str, float]) -> Gaps | None:
    """The gaps of the fields that differ now, each on its own scale. None if they are not the same cells."""
    if verdict is None:
        return None
    if any(kind != "values" and (field, kind) not in now.mismatches for field, kind in verdict.mismatches):
        return None
    parts = []
    for field, scale in scales.items():
        length = len(now.cells[field].differs)
        gaps = verdict.gaps(field) if field in verdict.cells else np.zeros(length)
        if gaps is None or len(gaps) != length:
            return None
        parts.append(gaps / scale)
    return np.concatenate(parts)


def _secant(best: Trial, second: Trial) -> tuple[Change | None, float]:
    """The next value, if there is more to gain, and the share of the gap that it should leave."""
    slope = second.gaps - best.gaps
    if not slope.any() or not best.gaps.any():
        return None, 1.0
    step = -float(best.gaps @ slope) / float(slope @ slope)
    left = float(np.linalg.norm(best.gaps + step * slope)) / best.size
    value = best.change.value + step * (second.change.value - best.change.value)
    is_settled = math.isclose(value, best.change.value, rel_tol=10 ** -(MOST_DIGITS + 1))
    return replace(best.change, value=value) if left < PROMISING and not is_settled else None, left
