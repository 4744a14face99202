"""MixedLM's random effects, under R's names.

statsmodels does not know what R calls a grouping factor, and the names of its variance components are the
user's. So an effect is known by its term and by how many levels its factor has.
"""

import re
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from rtwin.labels import Renames, match_labels, match_terms
from rtwin.labels.terms import INTERCEPT
from rtwin.models import floats
from rtwin.models.kit.sheet import Floats


@dataclass(frozen=True)
class RandomEffect:
    """One random term."""

    term: str | None  # None for a column of a bare array
    group: str
    levels: int
    variance: float
    noise: float  # the variance that the residuals alone give to the estimate of one level's effect


def read_effects(result: Any) -> list[RandomEffect]:
    """The effects of `cov_re`, in its order, and then the variance components."""
    model, effects = result.model, []
    for at, variance in enumerate(np.diag(floats(result.cov_re)) if model.k_re else ()):
        column, name = model.exog_re[:, at], model.data.exog_re_names[at]
        term = INTERCEPT if (column == 1).all() else None if re.fullmatch(r"x_re\d+|Z\d+", name) else name
        noise = result.scale * model.n_groups / (column @ column)
        effects.append(RandomEffect(term, "groups", model.n_groups, variance, noise))
    for at, variance in enumerate(result.vcomp):
        blocks, columns = [dense(block) for block in model.exog_vc.mats[at]], model.exog_vc.colnames[at][0]
        levels = sum(int(block.any(axis=0).sum()) if block.shape[1] > 1 else 1 for block in blocks)
        is_intercept = all(
            (np.isin(block, (0, 1)).all() and (block.sum(axis=1) == 1).all()) for block in blocks
        )
        # A slope within a factor has columns such as "C(id)[1]:visit".
        term = INTERCEPT if is_intercept else re.sub(r"C\([^:]*\]:|:C\([^:]*\]", "", str(columns[0]))
        noise = result.scale * levels / sum((block**2).sum() for block in blocks)
        effects.append(RandomEffect(term, model.exog_vc.names[at], levels, variance, noise))
    return effects


def dense(block: Any) -> Floats:
    """A variance component's design, which may be stored as a sparse matrix."""
    return floats(block.toarray() if hasattr(block, "toarray") else block)


def with_r_names(
    effects: list[RandomEffect], in_r: pd.DataFrame, renames: Renames | None
) -> list[RandomEffect]:
    """The effects, each under the group and term of its match among R's, if it has one."""
    left, renamed = list(in_r.itertuples()), []
    for effect in effects:
        matches = [
            row for row in left if row.levels == effect.levels and _is_term(row.term, effect.term, renames)
        ]
        # Crossed factors can have as many levels as each other. Then names decide, or else the order.
        if matches:
            named = (row for row in matches if len(match_labels([row.group], [effect.group], renames).r))
            row = next(named, matches[0])
            left.remove(row)
            effect = replace(effect, term=row.term, group=row.group)
        renamed.append(effect)
    return renamed


def _is_term(in_r: str, term: str | None, renames: Renames | None) -> bool:
    return in_r != INTERCEPT if term is None else len(match_terms([in_r], [term], renames).r) == 1


def variances(result: Any, effects: list[RandomEffect], in_r: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Variances and covariances under R's labels, and what a gap in each is measured against.

    That is the variance of a level's estimated effect, which stays positive when the true one is zero.
    """
    values = {f"{one.term} | {one.group}": (one.variance, one.variance + one.noise) for one in effects}
    for first, second in combinations(range(result.model.k_re), 2):
        one, other, covariance = effects[first], effects[second], floats(result.cov_re)[first, second]
        labels = [f"{a.term}, {b.term} | {one.group}" for a, b in ((one, other), (other, one))]
        label = labels[1] if labels[1] in in_r.index else labels[0]
        if covariance != 0 or label in in_r.index:
            values[label] = covariance, np.sqrt((one.variance + one.noise) * (other.variance + other.noise))
    table = pd.DataFrame.from_dict(values, "index")
    return table[0], table[1]
