"""Growing a tree: test every predictor, cut the most significant one, and repeat in both halves."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from rtwin.ports.ctree import uncentred
from rtwin.ports.ctree.inference import Scores, factor_statistic, log_confidence, numeric_statistics
from rtwin.ports.ctree.nodes import Split, Test
from rtwin.ports.ctree.predictors import Predictor
from rtwin.ports.ctree.routing import goes_left
from rtwin.ports.ctree.splits import TIE, best_splits
from rtwin.ports.rng.generator import RRandom
from rtwin.ports.rng.stream import Floats

_SPLIT_TRIES = 2  # partykit's `splittry`
_INDISTINCT = math.sqrt(sys.float_info.min)  # R ranks smaller p-values by their statistics alone


@dataclass(frozen=True)
class Control:
    alpha: float
    minsplit: int
    minbucket: int
    minprob: float
    maxdepth: float


@dataclass
class Branch:
    """A node before its rows are known: where values are missing, R places the rows again after growing."""

    depth: int
    tests: dict[Any, Test] = field(default_factory=dict)
    split: Split | None = None
    children: tuple[int, ...] = ()


class _Candidate(NamedTuple):
    column: int
    statistic: float
    degrees: int
    log_confidence: float


def grow(
    predictors: list[Predictor],
    values: Floats,
    response: Any,
    control: Control,
    generator: Callable[[], RRandom],
) -> dict[int, Branch]:
    incomplete = np.isnan(values.sum(axis=1))
    special = [
        column
        for column, predictor in enumerate(predictors)
        if incomplete[column] or predictor.levels is not None
    ]
    branches: dict[int, Branch] = {}
    waiting: list[tuple[Branch | None, Floats, Any]] = [(None, values, response)]
    while waiting:
        parent, x, y = waiting.pop()
        branch = branches[len(branches) + 1] = Branch(parent.depth + 1 if parent else 0)
        if parent:
            parent.children += (len(branches),)
        if branch.depth >= control.maxdepth or len(y) < max(control.minsplit, 2):
            continue
        scores = Scores(y)
        candidates = _test(predictors, special, x, scores) if scores.variance else []
        branch.tests = {
            predictors[c.column].name: Test(c.statistic, -math.expm1(c.log_confidence)) for c in candidates
        }
        branch.split = split = _choose(predictors, candidates, x, scores, control)
        if split:
            left = goes_left(split, predictors[split.column], x[split.column], generator)
            for rows in (~left).nonzero()[0], left.nonzero()[0]:
                waiting.append((branch, x.take(rows, axis=1), y.take(rows)))
    return branches


def _test(predictors: list[Predictor], special: list[int], x: Floats, scores: Scores) -> list[_Candidate]:
    """The predictors that can be tested. The `special` ones are factors or have missing values."""
    statistics, rank = numeric_statistics(x, scores)
    degrees = [rank] * len(x)
    for column in special:
        values, own_scores = _complete(x[column], scores)
        if own_scores is None:
            statistics[column] = math.nan
        elif (predictor := predictors[column]).levels is not None:
            statistics[column], degrees[column] = factor_statistic(values, own_scores, predictor.ordered)
        elif own_scores is not scores:
            (statistics[column],), degrees[column] = numeric_statistics(values[None], own_scores)
    columns = [column for column, statistic in enumerate(statistics) if not math.isnan(statistic)]
    statistics, degrees = [statistics[c] for c in columns], [degrees[c] for c in columns]
    return list(map(_Candidate, columns, statistics, degrees, log_confidence(statistics, degrees)))


def _choose(
    predictors: list[Predictor], candidates: list[_Candidate], x: Floats, scores: Scores, control: Control
) -> Split | None:
    """The best cut of the most significant predictor, or of the next if that one has no cut."""
    threshold = math.log1p(-control.alpha) if control.alpha < 1 else -math.inf
    significant = [candidate for candidate in candidates if candidate.log_confidence > threshold]
    least = max(control.minbucket, math.ceil(control.minprob * x.shape[1]), 1)

    def cuts(candidate: _Candidate) -> list[Split]:
        values, own_scores = _complete(x[candidate.column], scores)
        assert own_scores is not None
        return best_splits(predictors[candidate.column], candidate.column, values, own_scores, least)

    def as_rounded_in_r(candidate: _Candidate) -> float:
        rows = ~np.isnan(x[candidate.column])
        return uncentred.statistic(x[candidate.column, rows], scores.response[rows])

    for _ in range(min(_SPLIT_TRIES, len(significant))):
        best = max(significant, key=lambda c: (min(c.log_confidence, -_INDISTINCT), c.statistic))
        equals = [
            c
            for c in significant
            if c.degrees == best.degrees and math.isclose(c.statistic, best.statistic, rel_tol=TIE)
        ]
        if len(equals) > 1 and all(predictors[c.column].levels is None for c in equals):
            equals.sort(key=as_rounded_in_r)
        last = equals.pop()  # of columns that are equal to the last bit, R takes the last
        if splits := cuts(last):
            rivals = (*splits[1:], *(split for other in equals for split in cuts(other)))
            return replace(splits[0], rivals=rivals) if rivals else splits[0]
        significant.remove(last)
    return None


def _complete(x: Floats, scores: Scores) -> tuple[Floats, Scores | None]:
    """A predictor's values where it has them, and the response's scores in those rows, if it varies."""
    missing = np.isnan(x)
    if not missing.any():
        return x, scores
    rows = (~missing).nonzero()[0]
    if len(rows) < 2:
        return x, None
    own_scores = Scores(scores.response.take(rows))
    return x.take(rows), own_scores if own_scores.variance else None
