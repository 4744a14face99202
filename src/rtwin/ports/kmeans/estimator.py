"""HartiganKMeans: R's kmeans() as a scikit-learn estimator."""

import math
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

import numpy as np
import pandas as pd
from joblib import cpu_count
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_array, check_is_fitted

from rtwin.ports.kmeans import transfers
from rtwin.ports.optional import validate_data
from rtwin.ports.parameters import whole_number
from rtwin.ports.rng.generator import RRandom, as_generator
from rtwin.ports.rng.stream import Floats

_THREADS_ABOVE = 100_000  # steps in one pass, below which a start ends before a thread has started


class HartiganKMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """k-means as R's `kmeans(x, centers, iter.max, nstart)` does it, down to the clusters' numbers.

    Parameters
    ----------
    n_clusters : R's `centers`, as a count.
    n_init : R's `nstart`.
    max_iter : R's `iter.max`.
    random_state : an integer means `set.seed(random_state)`; an `RRandom` continues its stream.
    init : "random" starts from rows drawn as R draws them. An array is R's `centers`, as a matrix.

    Attributes
    ----------
    labels_ : R's `cluster`, less 1.
    cluster_centers_, sizes_, withinss_, totss_, betweenss_, ifault_ : as in R.
    inertia_ : R's `tot.withinss`.
    n_iter_ : R's `iter`.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        n_init: int = 1,
        max_iter: int = 10,
        random_state: int | RRandom | None = None,
        init: Any = "random",
    ) -> None:
        self.n_clusters = n_clusters
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state
        self.init = init

    def fit(self, X: Any, y: Any = None) -> Self:
        k = whole_number("n_clusters", self.n_clusters, 1)
        max_iter = whole_number("max_iter", self.max_iter, 1)
        x = self._matrix(X, reset=True)
        if k > 1 and k >= len(x):
            raise ValueError(f"n_clusters={k} must be less than the number of rows, n_samples={len(x)}")
        starts = self._starts(x, k)
        # No row is farther than this from a mean of rows. The floor keeps it clear of underflow.
        diameter = max((float(x.max()) - float(x.min())) * math.sqrt(x.shape[1]), 1e-140)

        best, least = None, math.inf
        for run in _runs(x, starts, max_iter, diameter):
            if run[-1] == transfers.EMPTY_CLUSTER:
                raise ValueError("a starting centre is the nearest to no row; try other centres in init")
            if (total := _extended_sum(run[2])) < least or best is None:
                best, least = run, total
        assert best is not None
        labels, self.cluster_centers_, self.withinss_, self.n_iter_, self.ifault_ = best
        self.labels_ = labels.astype(np.int32)
        self.sizes_ = np.bincount(self.labels_, minlength=k)
        self.inertia_ = least
        self.totss_ = _total_squares(x)
        self.betweenss_ = self.totss_ - self.inertia_
        self._n_features_out = k
        self._warn_unless_converged()
        return self

    def predict(self, X: Any) -> NDArray[np.int32]:
        """The nearest centre to each row."""
        return self._distances(X, "sqeuclidean").argmin(axis=1).astype(np.int32)

    def transform(self, X: Any) -> Floats:
        """Each row's distance to each centre."""
        return self._distances(X, "euclidean")

    def score(self, X: Any, y: Any = None) -> float:
        """The sum of squared distances to the nearest centres, negated so that more is better."""
        return -float(self._distances(X, "sqeuclidean").min(axis=1).sum())

    def _distances(self, X: Any, metric: str) -> Floats:
        check_is_fitted(self)
        return cdist(self._matrix(X, reset=False), self.cluster_centers_, metric)

    def _matrix(self, X: Any, *, reset: bool) -> Floats:
        if isinstance(X, pd.DataFrame):
            for name, column in X.items():
                kind = "str" if pd.api.types.infer_dtype(column) == "string" else str(column.dtype)
                if column.dtype.kind in "mM" or kind in ("str", "category"):
                    raise ValueError(f"k-means needs numbers, and column {name!r} is of type {kind}")
        return validate_data(self, X, dtype=np.float64, order="C", reset=reset)

    def _starts(self, x: Floats, k: int) -> list[Floats]:
        n_init = whole_number("n_init", self.n_init, 1)
        if not isinstance(self.init, str) and not callable(self.init):
            centres = check_array(self.init, dtype=np.float64, order="C", input_name="init")
            if centres.shape != (k, x.shape[1]):
                raise ValueError(
                    f"init has shape {centres.shape}; n_clusters={k} and X call for {(k, x.shape[1])}"
                )
            if len(_distinct_rows(centres)) < k:
                raise ValueError("the centres in init are not distinct")
            return [centres]
        if self.init != "random":
            raise ValueError(f"init={self.init!r} is not supported: R has 'random', or an array of centres")
        generator = as_generator(self.random_state)
        if n_init == 1:
            centres = x[generator.sample_int(len(x), k) - 1]
            if len(_distinct_rows(centres)) == k:
                return [centres]
        rows = _distinct_rows(x)
        if len(rows) < k:
            raise ValueError(f"n_clusters={k} is more than the {len(rows)} distinct rows of X")
        return [rows[generator.sample_int(len(rows), k) - 1] for _ in range(n_init)]

    def _warn_unless_converged(self) -> None:
        if self.ifault_ == transfers.TOO_MANY_ITERATIONS:
            cause = f"did not converge in max_iter={self.max_iter} iterations"
        elif self.ifault_ == transfers.TOO_MANY_STEPS:
            cause = f"stopped at the limit of {transfers.QUICK_STEPS_PER_ROW} quick-transfer steps a row"
        else:
            return
        warnings.warn(f"k-means {cause}, as it does in R (ifault {self.ifault_})", ConvergenceWarning, 3)


def _runs(x: Floats, starts: list[Floats], max_iter: int, diameter: float) -> Iterator[tuple[Any, ...]]:
    """The result of each start, in order."""
    x = x.view()
    x.flags.writeable = False  # numba would compile once more for pandas' read-only arrays
    work = (
        len(x) * (x.shape[1] + 4) * len(starts[0])
    )  # each distance costs about four steps beside its columns
    kernel = transfers.KERNEL.sized_for(3 * work * len(starts))

    def run(start: Floats) -> tuple[Any, ...]:
        return transfers.descend(kernel, x, start, max_iter, diameter)

    if work < _THREADS_ABOVE:
        yield from map(run, starts)
    else:
        with ThreadPoolExecutor(cpu_count()) as pool:
            yield from pool.map(run, starts)


def _total_squares(x: Floats) -> float:
    means = x.mean(axis=0, dtype=np.longdouble).astype(float)
    return _extended_sum(np.square(x - means).ravel("F"))


def _extended_sum(values: Floats) -> float:
    """R's sum(). Its extra bits make starts tie when they find one partition under other numbers."""
    if np.finfo(np.longdouble).bits == 64:
        return math.fsum(values.data)
    return float(values.cumsum(dtype=np.longdouble)[-1])


def _distinct_rows(x: Floats) -> Floats:
    """In order of first appearance."""
    first = np.sort(x[:, 0])
    if np.all(first[1:] != first[:-1]):
        return x
    return x[~pd.DataFrame(x).duplicated().to_numpy()]
