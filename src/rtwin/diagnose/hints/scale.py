"""Python's values are a simple function of R's: a multiple, a shift, a power."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rtwin.diagnose.hints.evidence import Evidence, close, decimals, whole
from rtwin.diagnose.hints.registry import register_hint
from rtwin.message import Message, Words
from rtwin.results.comparison import Hint

# For the hint `ddof`, which solves ratio = (n-1)/n, or its square root, for the sample size n.
MOST_N = 50_000  # beyond this every ratio fits some n, unless n is about the number of rows at hand
EVERYDAY_N = 12  # up to this, (n-1)/n is a fraction with many other uses, such as 11 months of 12
YEARS = (365, 366, 1461)  # (n-1)/n is then one length of a year over another: 365 / 365.25
N_NOISE = 4e-14  # a ratio's own rounding error, which grows with n^2 as n is solved for

# Well-known ratios of Python's value to R's, each with the hint's cause and its text.
_FACTORS = (
    (1 / 1.4826, "mad", "R's mad() multiplies by 1.4826; in SciPy pass scale=1 / 1.4826"),
    (1.482602218505602 / 1.4826, "mad", "R's mad() uses the rounded constant 1.4826; pass scale=1 / 1.4826"),
    (1.4826, "mad", "1.4826, the constant of R's mad(), is applied only in Python"),
    (1 / math.log(10), "log_base", "the factor from natural logarithms, as R's log() takes, to base 10"),
    (math.log(10), "log_base", "the factor from logarithms to base 10 to natural ones"),
    (1 / math.log(2), "log_base", "the factor from natural logarithms, as R's log() takes, to base 2"),
    (math.log(2), "log_base", "the factor from logarithms to base 2 (bits) to natural ones (nats)"),
)

_FORMULAS: dict[str, Callable[[NDArray[np.float64]], NDArray[np.float64]]] = {
    "1 / R": np.reciprocal,
    "R squared": np.square,
    "sqrt(R)": np.sqrt,
    "exp(R)": np.exp,
    "log(R)": np.log,
    "1 / (1 + exp(-R))": lambda r: 1 / (1 + np.exp(-r)),
    "log(R / (1 - R))": lambda r: np.log(r / (1 - r)),
    **{f"R x {factor:g}": partial(np.multiply, factor) for factor in (2, -2, 0.5, -0.5, 100, 0.01)},
    **{f"R - {step}": partial(np.add, -step) for step in (1, 2, 3)},
    **{f"R + {step}": partial(np.add, step) for step in (1, 2, 3)},
}


def _ratio(evidence: Evidence) -> float | None:
    """The constant by which R's values are multiplied to give Python's, if there is one."""
    r, python = evidence.numbers
    if not r.any():
        return None
    largest = np.argmax(np.abs(r))
    ratio = float(python[largest] / r[largest])
    return ratio if ratio != 0 and _removes_gap(r, python, r * ratio) else None


@register_hint
def another_scale(evidence: Evidence) -> Hint | None:
    """Python's values are one of `_FORMULAS` of R's. A single number can be enough to show it.

    Examples: a variance instead of a standard deviation, odds instead of log odds, a one-sided p-value.
    """
    r, python = evidence.numbers
    # A simple fraction can fit a formula by chance (3/8 is half of 3/4). A number with many digits cannot.
    if len(r) == 0 or (not evidence.varied and _is_simple_fraction(r[np.abs(r).argmax()])):
        return None
    at = np.abs(r).argmax()
    for words, formula in _FORMULAS.items():
        if not math.isclose(formula(r[at]), python[at], rel_tol=1e-6):
            continue
        # Where a formula underflows or levels off, any number gives the same answer.
        responds = not math.isclose(formula(r[at] * 1.001), formula(r[at]), rel_tol=1e-6)
        if responds and _removes_gap(r, python, formula(r)):
            return Hint("formula", Message("Python = {}", Words(words)))
    return None


def _is_simple_fraction(number: float) -> bool:
    return math.isclose(Fraction(number).limit_denominator(10_000), number, rel_tol=1e-14)


def _removes_gap(r: NDArray[np.float64], python: NDArray[np.float64], predicted: NDArray[np.float64]) -> bool:
    """Whether `predicted` matches Python's values, and is at least 1,000 times closer to them than R's are.

    Without the second test, a prediction that changes almost nothing would explain any tiny difference.
    """
    return (
        close(python, predicted, 1e-7) and np.abs(python - predicted).max() <= 1e-3 * np.abs(python - r).max()
    )


@register_hint
def constant_offset(evidence: Evidence) -> Hint | None:
    r, python = evidence.numbers
    if not evidence.varied:
        return None
    gaps = python - r
    offset = float(gaps.max() + gaps.min()) / 2
    noise = 1e-9 * abs(offset) + 1e-13 * np.abs(r).max()
    if abs(offset) > 100 * noise and gaps.max() - offset <= noise and not close(r, python):
        detail = f"Python = R {'+' if offset > 0 else '-'} {abs(offset):.6g}"
        return Hint("offset", Message("every value is off by the same amount"), detail)
    return None


@register_hint
def shifted_times(evidence: Evidence) -> Hint | None:
    """Every time is shifted equally, as by another origin or time zone. Summer time may add one hour.

    Reading the day as the month can move several dates alike too, so that is ruled out first.
    """
    r, python = evidence.wrong
    if len(r) < 3 or not all(isinstance(time, pd.Timestamp) for time in chain(r, python)):
        return None
    if all((one.day, one.month) == (other.month, other.day) for one, other in zip(r, python, strict=True)):
        return Hint("order", Message("the day and the month have changed places; give the dates' format"))
    shifts = sorted({in_python - in_r for in_r, in_python in zip(r, python, strict=True)})
    # A shift is proved only if two distinct times share it, and no time is left unshifted.
    if len(set(r)) <= len(shifts) or len(r) < np.count_nonzero(pd.notna(evidence.r)):
        return None
    if shifts[-1] - shifts[0] not in (pd.Timedelta(0), pd.Timedelta(hours=1)):
        return None
    words = " or ".join(str(abs(shift)).removeprefix("0 days ").removesuffix(" 00:00:00") for shift in shifts)
    detail = f"Python = R {'+' if shifts[-1] > pd.Timedelta(0) else '-'} {words}"
    return Hint("offset", Message("every time is moved alike, as by another zone or origin"), detail)


@register_hint
def constant_ratio(evidence: Evidence) -> Hint | None:
    ratio, r = _ratio(evidence), evidence.numbers[0]
    if ratio is None:
        return None
    detail = f"Python = R x {ratio:.8g}"
    for factor, cause, text in _FACTORS:
        if close(ratio, factor, 1e-11):
            return Hint(cause, Words(text), f"Python = R / {1 / ratio:.8g}" if ratio < 1 else detail)
    if evidence.varied and 2 * len(evidence.wrong[0]) > np.count_nonzero(r):
        return Hint("ratio", Message("every value is off by the same factor"), detail)
    return None


@register_hint
def ddof(evidence: Evidence) -> Hint | None:
    """One side divides by n-1 and the other by n: the ratio of their values then gives a whole n."""
    r, python = evidence.numbers
    # A rounded number is a fraction, and so is its ratio to another: 0.5033 is 151/300 x 15099/15100.
    if not r.any() or evidence.r_decimals is not None or decimals(python) is not None:
        return None
    ratio = _ratio(evidence)
    ratios = python[r != 0] / r[r != 0] if ratio is None else np.array([ratio])  # each group has its own n
    larger = bool(ratios[0] > 1)
    if (ratios <= 0).any() or not (ratios > 1 if larger else ratios < 1).all():
        return None
    for power in (2, 1):  # a standard deviation, then a variance
        n = 1 / (1 - (1 / ratios if larger else ratios) ** power)
        if not _are_sizes(n, evidence) or (power == 1 and _has_likelier_cause(n, np.abs(python - r))):
            continue
        form = "n/(n-1)" if larger else "(n-1)/n"
        sizes = f"n={n[0]:.0f}" if np.ptp(n) < 0.5 else f"n={n.min():.0f} to {n.max():.0f}"
        text = Message("one side divides by n-1 and the other by n (ddof)")
        # Dividing by n makes Python's deviation smaller, and its z-scores (some negative) larger.
        if power == 2 and (not larger or r.min() < 0):
            text = Message("R's sd(), var() and scale() divide by n-1; numpy and StandardScaler by n (ddof)")
        return Hint("ddof", text, f"Python = R x {f'sqrt({form})' if power == 2 else form}, {sizes}")
    return None


def _are_sizes(n: NDArray[np.float64], evidence: Evidence) -> bool:
    """Whether every `n` is a believable sample size.

    They must not all be 2: a factor of 2, or its root, has likelier causes than a sample of two.
    """
    is_whole = (np.abs(n - np.round(n)) <= np.maximum(N_NOISE * n, 1e-12) * n).all()
    near_rows = evidence.rows / 2 < n[0] < evidence.rows + 0.5
    return bool(is_whole and n.min() > 1.5 and n.max() > 2.5 and (n.max() < MOST_N or near_rows))


def _has_likelier_cause(n: NDArray[np.float64], gaps: NDArray[np.float64]) -> bool:
    """Whether a ratio of (n-1)/n has a likelier cause than ddof.

    It may be a rate such as 0.95 or 1/1.1: then n or n-1 divides 1000. Or the values may be shares whose
    count is off by one: then 1 / gap is their total, a round number.
    """
    n = np.round(n)
    everyday = (n <= EVERYDAY_N) | (1000 % n == 0) | (1000 % (n - 1) == 0) | (n[:, None] == YEARS).any(axis=1)
    return bool(everyday.all() or decimals(np.round(1 / gaps[gaps > 0], 7)) in (0, 1, 2))


@register_hint
def flipped(evidence: Evidence) -> Hint | None:
    """Python gives -R or 1 - R, or has the opposite sign in whole columns."""
    r, python = evidence.numbers
    # A few round numbers could meet these formulas by chance.
    if len(r) == 0 or not (evidence.r_decimals is None or evidence.varied or not whole(r * 100)):
        return None
    # Two fits by different solvers agree to fewer digits than two formulas do.
    if close(r, -python, 1e-4 if evidence.coefficients and len(r) > 1 else 1e-7):
        text = Message(
            "every sign is reversed, as when two groups, the two classes or a subtraction change places"
        )
        return Hint("sign", text, "Python = -R")
    if r.min() >= 0 and r.max() <= 1 and np.abs(r + python - 1).max() < (1e-5 if len(r) > 2 else 1e-9):
        text = Message("the probability of the other class or the other tail, or a distance for a similarity")
        return Hint("event_level", text, "Python = 1 - R")
    if evidence.r.ndim == 2 and len(evidence.r) > 2 and np.isfinite(evidence.r).all():
        signs = np.sign((evidence.r * evidence.python).sum(axis=0))
        if (signs < 0).any() and close(evidence.r, evidence.python * signs, 1e-7):
            return Hint("sign", Message("whole columns have the opposite sign"))
    return None
