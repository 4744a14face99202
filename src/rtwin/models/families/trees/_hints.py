"""Why two trees differ, where the trees themselves prove it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rtwin.labels.normal_form import normalise
from rtwin.message import Count, Message, Words
from rtwin.models import Sheet, floats
from rtwin.models.families.trees._nodes import PathNode, children
from rtwin.models.kit.sheet import NOISE, Floats, largest

_SPLIT = ("split_variable", "split_point", "split_levels")


def hint_at_tree(
    sheet: Sheet, nodes: Mapping[str, PathNode], variables: list[str], values: pd.DataFrame, is_cart: bool
) -> None:
    in_r = sheet.in_r
    if is_cart and in_r.family == "ctree":
        text = Message(
            "CART splits at midpoints and runs no significance test, so it is not a conditional inference "
            "tree; use rtwin.ports.CTreeClassifier or CTreeRegressor"
        )
        _hint(sheet, "algorithm", text)
    elif not is_cart and in_r.family == "rpart":
        template = "rpart grows a CART tree, not a conditional inference tree; use scikit-learn's"
        _hint(sheet, "algorithm", Message(template))
    elif not is_cart:
        _hint_at_ctree_tie(sheet, nodes, variables)
    elif {"node_size", "prediction"} <= in_r.keys():
        r_values = in_r.get("probabilities", in_r["prediction"].to_frame())
        if r_values.shape[1] == values.shape[1] and all(map(pd.api.types.is_numeric_dtype, r_values.dtypes)):
            _hint_at_rpart(sheet, nodes, variables, r_values, values)
    if not is_cart and {"statistic", "p_value"} <= in_r.keys():
        _hint_at_adjustment(sheet, nodes)


def _hint_at_adjustment(sheet: Sheet, nodes: Mapping[str, PathNode]) -> None:
    """A p-value is 1 - (1 - p)^m, so with one statistic the two sides' values reveal R's m."""
    for path, r_values in sheet.in_r["p_value"].items():
        node = nodes.get(path)
        if node and node.p_value and np.isclose(sheet.in_r["statistic"][path], node.statistic or 0, 1e-8, 0):
            tested = node.tested * np.log1p(-r_values) / np.log1p(-node.p_value)
            if abs(tested - round(tested)) < 1e-5 and round(tested) not in (0, node.tested):
                template = (
                    "at node {} R adjusts for {} predictors and Python for {}: the predictors differ, or "
                    "R counts one that is constant there"
                )
                text = Message(template, Words(path), Count(round(tested)), Count(node.tested))
                sheet.hint("p_value", "adjustment", text)


def _hint_at_rpart(
    sheet: Sheet,
    nodes: Mapping[str, PathNode],
    variables: list[str],
    r_values: pd.DataFrame,
    values: pd.DataFrame,
) -> None:
    """Walk down while both trees hold the same rows, and look at the first node that they split apart."""
    in_r = sheet.in_r
    split_on, sizes = dict(in_r.get("split_variable", {})), in_r["node_size"]

    def same(path: str) -> bool:
        alike = np.allclose(
            floats(r_values.loc[path]), floats(values.loc[path]), 1e-9, NOISE * largest(r_values)
        )
        return bool(alike and np.isclose(sizes[path], nodes[path].size, 1e-12, 0))

    waiting = ["root"] if same("root") else []
    for path in waiting:
        node, below = nodes[path], list(children(path))
        if (path in split_on) != (node.column is not None):
            text = Message(
                "the trees are alike down to node {}, which only one of them splits: rpart's defaults "
                "are min_samples_split=20, min_samples_leaf=7 and pruning at cp=0.01",
                Words(path),
            )
            _hint(sheet, "pruning", text)
            return
        if node.column is None:
            continue
        same_variable = split_on[path] == variables[node.column]
        if same_variable and all(map(same, below)):
            waiting += below
            continue
        gains = (
            _gain(in_r, floats(sizes[below]), floats(r_values.loc[below])),
            _gain(in_r, floats([nodes[child].size for child in below]), floats(values.loc[below])),
        )
        if np.isclose(*gains, 1e-10, 0):
            _hint_at_tie(sheet, path)
        return


def _hint_at_ctree_tie(sheet: Sheet, nodes: Mapping[str, PathNode], variables: list[str]) -> None:
    """Look at the first node, in the order of growth, whose test or split is not R's.

    Sizes cannot guide this walk: after a tie, rows with missing values are routed differently everywhere.
    """
    in_r = sheet.in_r
    variable, point, statistic = (dict(in_r.get(name, {})) for name in (*_SPLIT[:2], "statistic"))
    levels = [in_r.details.get(name) or {} for name in ("left_levels", "right_levels")]
    for path, node in nodes.items():
        if node.column is None and path not in variable:
            continue
        if node.column is None or not np.isclose(statistic.get(path, np.nan), node.statistic or 0, 1e-8, 0):
            return
        sides = [set(map(normalise, side.get(path, ()))) for side in levels]
        same = [
            (variables[column], cut) == (variable.get(path), point.get(path)) and set(left or ()) in sides
            for column, cut, left in [(node.column, node.point, node.levels), *node.rivals]
        ]
        if not same[0]:
            if any(same):
                _hint_at_tie(sheet, path)
            return


def _hint_at_tie(sheet: Sheet, path: str) -> None:
    text = Message(
        "it is a tie: at node {} R's split and Python's are exactly as good as each other, and column "
        "order, chance or rounding noise picks one",
        Words(path),
    )
    _hint(sheet, "tie", text)


def _gain(in_r: Any, sizes: Floats, values: Floats) -> float:
    """What a split into two children gains, by rpart's criterion."""
    parent = np.average(values, axis=0, weights=sizes)
    if in_r.details.get("information"):
        from scipy.special import rel_entr

        return float(sizes @ rel_entr(values, parent).sum(axis=1))
    # The fall in a sum of squares; for shares of classes, that is the fall in Gini impurity.
    return float(sizes @ np.sum((values - parent) ** 2, axis=1))


def _hint(sheet: Sheet, cause: str, text: str) -> None:
    for name in _SPLIT:
        sheet.hint(name, cause, text)
