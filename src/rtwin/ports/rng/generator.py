"""RRandom: R's runif, rnorm and sample, bit for bit."""

import math
import secrets
from collections.abc import Callable, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rtwin.ports.rng import indices
from rtwin.ports.rng.indices import INT_MAX
from rtwin.ports.rng.normal import normals
from rtwin.ports.rng.stream import Floats, Integers, Stream
from rtwin.ports.rng.weighted import weighted

_SAMPLE_KINDS = ("Rejection", "Rounding")
_LARGEST_RANGE = 4.5e15  # the largest n that R's sample.int() accepts
_HASH_ABOVE = 1e7  # above this n, sample.int() may set useHash = TRUE, which draws other numbers


class RRandom:
    """The random numbers that R draws after `set.seed(seed)`, in any order of calls.

    `sample_kind="Rounding"` gives the samples of R before 3.6.0.

    >>> RRandom(42).sample(10, 3)
    array([ 1,  5, 10])
    """

    def __init__(self, seed: float, sample_kind: str = "Rejection") -> None:
        if not isinstance(seed, int | float | np.integer | np.floating):
            raise TypeError(f"seed must be a whole number, as for set.seed(); got {seed!r}")
        if not abs(float(seed)) < INT_MAX + 1:
            raise ValueError(f"seed must lie between -{INT_MAX} and {INT_MAX}, as in R; got {seed}")
        if sample_kind not in _SAMPLE_KINDS:
            raise ValueError(f"sample_kind must be one of {_SAMPLE_KINDS}; got {sample_kind!r}")
        self.seed = int(seed)
        self.sample_kind = sample_kind
        self._stream = Stream(self.seed)

    def __repr__(self) -> str:
        kind = "" if self.sample_kind == "Rejection" else f", sample_kind={self.sample_kind!r}"
        return f"RRandom({self.seed}{kind})"

    def runif(self, n: int, min: ArrayLike = 0.0, max: ArrayLike = 1.0) -> Floats:
        """`n` uniform numbers. The limits are recycled, as in R."""
        count = _count("n", n)
        low, high = _recycled("min", min, count), _recycled("max", max, count)
        if np.any(np.isinf(low) | np.isinf(high) | (high < low)):
            raise ValueError("runif needs finite limits with min <= max")
        return _scaled(self._stream.uniforms, count, low, high - low)

    def rnorm(self, n: int, mean: ArrayLike = 0.0, sd: ArrayLike = 1.0) -> Floats:
        """`n` normal numbers. `mean` and `sd` are recycled, as in R."""
        count = _count("n", n)
        centre, spread = _recycled("mean", mean, count), _recycled("sd", sd, count)
        if np.any(np.isinf(spread) | (spread < 0)):
            raise ValueError("rnorm needs a finite sd that is not negative")
        return _scaled(lambda size: normals(self._stream, size), count, centre, spread)

    def sample(
        self, x: Any, size: float | None = None, replace: bool = False, prob: ArrayLike | None = None
    ) -> Any:
        """Items of `x`, or of 1..x if `x` is one number. A Series gives a Series, and a list a list.

        As in R, a sequence that holds just one number of 1 or more stands for that number.
        """
        if isinstance(x, Real):
            x = np.array([x])
        if getattr(x, "ndim", 1) != 1 or isinstance(x, str) or not _has_positions(x):
            raise TypeError(
                f"x must be a number or a sequence of one dimension; got {type(x).__name__}. "
                "For rows of a table, use table.iloc[rng.sample_int(len(table), size) - 1]."
            )
        if len(x) == 1 and getattr(x, "dtype", None) != "category":
            (only,) = x
            if isinstance(only, Real) and not isinstance(only, bool) and 1 <= float(only) < math.inf:
                return self.sample_int(float(only), size, replace, prob)
        chosen = self.sample_int(len(x), size, replace, prob) - 1
        if isinstance(x, range):
            return x.start + x.step * chosen
        return x.take(chosen) if hasattr(x, "take") else [x[position] for position in chosen.tolist()]

    def sample_int(
        self, n: float, size: float | None = None, replace: bool = False, prob: ArrayLike | None = None
    ) -> Integers:
        """R's `sample.int`: numbers from 1 to `n`. Subtract 1 to use them as positions in Python."""
        whole = _count("n", n)
        count = whole if size is None else _count("size", size)
        if not isinstance(replace, Integral | np.bool_):
            raise TypeError(f"replace must be True or False; got {replace!r}")
        if n > _LARGEST_RANGE:
            raise ValueError(f"n must be at most {_LARGEST_RANGE:g}, as in R; got {n}")
        if count > whole and (not replace or whole == 0):
            raise ValueError(f"cannot take a sample of {count} from {whole} items with replace={replace}")
        rounding = self.sample_kind == "Rounding"
        # The branches follow R's choice of algorithm, since each uses the stream differently.
        if prob is not None:
            weights = _weights(prob, whole, 1 if replace else max(count, 1))
            chosen = weighted(self._stream, weights, count, bool(replace), rounding)
        elif count == 0:
            chosen = np.empty(0, np.int64)
        elif replace or count == 1:
            chosen = indices.with_replacement(self._stream, whole, count, rounding)
        elif n > _HASH_ABOVE and (n if size is None else size) <= n / 2:
            chosen = indices.distinct(self._stream, n, count, rounding)
        else:
            chosen = indices.without_replacement(self._stream, whole, count, rounding)
        chosen += 1
        return chosen


def as_generator(random_state: Any) -> RRandom:
    """What an estimator's `random_state` means: a seed for set.seed(), a stream to continue, or no seed."""
    if isinstance(random_state, RRandom):
        return random_state
    if random_state is None:
        return RRandom(secrets.randbelow(INT_MAX))
    if isinstance(random_state, Integral):
        return RRandom(int(random_state))
    raise TypeError(
        f"random_state must be an integer (as for set.seed), an RRandom or None. "
        f"{type(random_state).__name__} is not supported, since it cannot give R's numbers."
    )


def _has_positions(x: Any) -> bool:
    return isinstance(x, Sequence) or hasattr(x, "take")


def _count(name: str, value: Any) -> int:
    """`value` as a count. R drops the fraction, and scripts rely on it: sample(n, 0.7 * n)."""
    if not isinstance(value, Real):
        raise TypeError(f"{name} must be one number; got {type(value).__name__}")
    if not 0 <= float(value) < math.inf:
        raise ValueError(f"{name} must be finite and not negative; got {value}")
    return int(float(value))


def _recycled(name: str, values: ArrayLike, count: int) -> Floats:
    array = np.asarray(values, dtype=float)
    if array.ndim > 1 or (array.size == 0 and count):
        raise ValueError(f"{name} must be a number or a vector of numbers; got shape {array.shape}")
    return np.resize(array, count) if array.ndim else array


def _scaled(draw: Callable[[int], Floats], count: int, location: Floats, scale: Floats) -> Floats:
    """location + scale * draw. R draws nothing for a value that is fixed or missing."""
    random = np.isfinite(location) & (scale > 0)
    if random.all():
        values = draw(count)
    else:
        random = np.broadcast_to(random, count)
        values = np.zeros(count)
        values[random] = draw(int(random.sum()))
    values *= scale
    values += location
    return values


def _weights(prob: ArrayLike, n: int, needed: int) -> Floats:
    weights = np.asarray(prob, dtype=float)
    if weights.shape != (n,):
        raise ValueError(f"prob must hold one weight for each of the {n} items; got shape {weights.shape}")
    if not np.all(np.isfinite(weights) & (weights >= 0)):
        raise ValueError("prob must hold finite weights that are not negative or missing")
    if (positive := np.count_nonzero(weights)) < needed:
        raise ValueError(f"prob has {positive} positive weights, and this sample needs {needed}")
    return weights
