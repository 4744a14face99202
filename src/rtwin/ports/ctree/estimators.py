"""CTreeClassifier and CTreeRegressor: partykit's ctree() as scikit-learn estimators."""

import copy
import math
from functools import cache
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from rtwin.ports.ctree import predictors
from rtwin.ports.ctree.growth import Control, grow
from rtwin.ports.ctree.nodes import TreeNode
from rtwin.ports.ctree.routing import Rows, route
from rtwin.ports.ctree.text import as_text
from rtwin.ports.optional import naming_the_extra
from rtwin.ports.parameters import proportion, whole_number
from rtwin.ports.rng.generator import RRandom, as_generator
from rtwin.ports.rng.stream import Floats

Summary = tuple[Any, tuple[float, ...] | None, float]  # a node's prediction, probabilities and error


class _CTree(BaseEstimator):
    def __init__(
        self,
        alpha: float = 0.05,
        minsplit: int = 20,
        minbucket: int = 7,
        minprob: float = 0.01,
        maxdepth: int | None = None,
        random_state: int | RRandom | None = None,
    ) -> None:
        self.alpha = alpha
        self.minsplit = minsplit
        self.minbucket = minbucket
        self.minprob = minprob
        self.maxdepth = maxdepth
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        control = self._control()
        self._predictors, values = predictors.learn(self, X)
        response, scores = self._response(y)
        if len(response) != values.shape[1]:
            raise ValueError(f"X has {values.shape[1]} rows and y has {len(response)}")
        generator = as_generator(self.random_state)
        branches = grow(self._predictors, values, scores, control, lambda: generator)
        self.leaves_ = route(branches, self._predictors, values, lambda: generator)
        self._after_fit = None if generator is self.random_state else generator

        # A node's descendants have consecutive ids, so its rows are a run of the rows sorted by leaf.
        in_order = response[self.leaves_.astype(np.min_scalar_type(len(branches))).argsort(kind="stable")]
        ends = np.bincount(self.leaves_, minlength=len(branches) + 1).cumsum().tolist()
        last: dict[int, int] = {}
        for id, branch in reversed(branches.items()):
            last[id] = last[branch.children[1]] if branch.children else id
        self.nodes_: dict[int, TreeNode] = {}
        for id, branch in branches.items():
            own = in_order[ends[id - 1] : ends[last[id]]]
            self.nodes_[id] = TreeNode(
                id, branch.depth, len(own), *self._summary(own), branch.tests, branch.split, branch.children
            )
        self._training_response = response
        return self

    def apply(self, X: Any, random_state: int | RRandom | None = None) -> Rows:
        """The id of each row's leaf: R's `predict(type = "node")`.

        A row that a split cannot place goes left or right at random. The draws are those that R makes
        straight after the fit, unless `random_state` is given here.
        """
        check_is_fitted(self)

        @cache
        def generator() -> RRandom:
            if random_state is not None:
                return as_generator(random_state)
            return copy.deepcopy(self._after_fit) or as_generator(self.random_state)

        return route(self.nodes_, self._predictors, predictors.encode(self, X, self._predictors), generator)

    def export_text(self) -> str:
        """The tree, laid out as R prints it."""
        check_is_fitted(self)
        return as_text(self.nodes_)

    def plot(self, ax: Any = None) -> Any:
        """Draw the tree on `ax`, or in a new figure of a size to suit it. Returns the axes."""
        with naming_the_extra("A plot"):
            from rtwin.ports.ctree.plot import draw

        check_is_fitted(self)
        if isinstance(self, CTreeClassifier):
            return draw(self.nodes_, dict(zip(self.levels_, self._by_class.argsort(), strict=True)), {}, ax)
        responses = {id: self._training_response[self.leaves_ == id] for id in self.nodes_}
        boxes = {
            id: np.quantile(y if len(y) else [np.nan], [0, 0.25, 0.5, 0.75, 1]) for id, y in responses.items()
        }
        return draw(self.nodes_, None, boxes, ax)

    def __str__(self) -> str:
        return f"{self!r}\n{self.export_text()}" if hasattr(self, "nodes_") else repr(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _more_tags(self) -> dict[str, bool]:  # as scikit-learn asks before 1.6
        return {"allow_nan": True}

    def _control(self) -> Control:
        unlimited = self.maxdepth is None or self.maxdepth == math.inf
        return Control(
            proportion("alpha", self.alpha),
            whole_number("minsplit", self.minsplit, 0),
            whole_number("minbucket", self.minbucket, 0),
            proportion("minprob", self.minprob),
            math.inf if unlimited else whole_number("maxdepth", self.maxdepth, 0),
        )

    def _response(self, y: Any) -> tuple[Any, Any]:
        """The response as numbers, and as the scores to test: floats, or integers for classes."""
        raise NotImplementedError

    def _summary(self, response: Any) -> Summary:
        raise NotImplementedError


class CTreeClassifier(ClassifierMixin, _CTree):
    """A conditional inference tree for classes, as partykit's `ctree()` grows it.

    Categorical columns of X are factors, and may have missing values like any other. An ordered
    categorical y is an ordinal response.

    Parameters
    ----------
    alpha, minsplit, minbucket, minprob, maxdepth : as in `ctree_control()`.
    random_state : places the rows with missing values. An integer means `set.seed(random_state)`; an
        `RRandom` continues its stream.

    Attributes
    ----------
    nodes_ : each `TreeNode` by its id in R.
    leaves_ : the leaf of each training row.
    classes_ : the classes, sorted, as scikit-learn's scorers require of `predict_proba`'s columns.
    levels_ : the classes in R's order, which for a categorical y is that of its categories.
    """

    def predict(self, X: Any, random_state: int | RRandom | None = None) -> Any:
        """The commonest class in each row's leaf, the first in `levels_` if several."""
        leaves = self.apply(X, random_state)
        return np.array([node.prediction for node in self.nodes_.values()], self.classes_.dtype)[leaves - 1]

    def predict_proba(self, X: Any, random_state: int | RRandom | None = None) -> Floats:
        """The share of each of `classes_` in each row's leaf."""
        leaves = self.apply(X, random_state)
        return np.array([node.probabilities for node in self.nodes_.values()])[leaves - 1]

    def _response(self, y: Any) -> tuple[Any, Any]:
        ordinal = False
        if isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
            factor = pd.Categorical(y)
            _refuse_missing(factor.codes < 0)
            used, codes = predictors.used_levels(factor)
            self.levels_, ordinal = np.asarray(used), bool(factor.ordered)
        else:
            labels = _vector(y)
            codes, found = pd.factorize(labels, sort=True)
            self.levels_ = np.asarray(found, labels.dtype)
            check_classification_targets(
                self.levels_.repeat(2)
            )  # given once each, many classes would cause a warning
        self._by_class = self.levels_.argsort()
        self.classes_ = self.levels_[self._by_class]
        if ordinal:
            return codes, codes + 1.0
        return codes, codes.astype(float) if len(self.levels_) == 2 else codes

    def _summary(self, response: Any) -> Summary:
        shares = np.bincount(response, minlength=len(self.levels_)) / (len(response) or np.nan)
        best = shares.argmax()
        return self.levels_.item(best), tuple(shares[self._by_class].tolist()), float(1 - shares[best])


class CTreeRegressor(RegressorMixin, _CTree):
    """A conditional inference tree for a numeric response, as partykit's `ctree()` grows it.

    Its parameters, `nodes_` and `leaves_` are those of `CTreeClassifier`.
    """

    def predict(self, X: Any, random_state: int | RRandom | None = None) -> Floats:
        """The mean response in each row's leaf."""
        leaves = self.apply(X, random_state)
        return np.array([node.prediction for node in self.nodes_.values()])[leaves - 1]

    def _response(self, y: Any) -> tuple[Any, Any]:
        if isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
            raise TypeError("y is categorical; CTreeClassifier takes factors, ordered or not")
        values = _vector(y)
        if not predictors.holds_numbers(values):
            raise TypeError(
                f"y must hold numbers, and is of type {values.dtype}; CTreeClassifier takes classes"
            )
        values = values.astype(np.float64)
        if np.isinf(values).any():
            raise ValueError("y holds infinity, which no test can use")
        return values, values

    def _summary(self, response: Any) -> Summary:
        mean = float(response.sum()) / (len(response) or math.nan)
        return mean, None, float(np.square(response - mean).sum())


def _vector(y: Any) -> Any:
    if y is None:
        raise ValueError("a tree requires y to be passed, but the target y is None")
    values = column_or_1d(y.to_numpy() if isinstance(y, pd.Series) else y, warn=True)
    _refuse_missing(pd.isna(values))
    return values


def _refuse_missing(missing: Any) -> None:
    if missing.any():
        raise ValueError(f"y is missing (NaN) in {missing.sum()} rows; drop those rows first")
