"""ctree (partykit's and party's) and rpart, against rtwin's ctree and scikit-learn's CART.

Nodes are matched by their path from the root, since each library numbers them in its own way.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rtwin.labels import match_labels
from rtwin.labels.normal_form import normalise
from rtwin.message import Message
from rtwin.models import RModel, Sheet, floats, is_a, register_counterpart
from rtwin.models.families.trees._hints import hint_at_tree
from rtwin.models.families.trees._nodes import PathNode, cart_nodes, ctree_nodes
from rtwin.models.kit import pipelines
from rtwin.models.kit.classes import as_levels
from rtwin.models.kit.kinds import final_step
from rtwin.models.kit.sheet import NOISE, UNDERFLOW, largest

_CTREE = ("rtwin.CTreeClassifier", "rtwin.CTreeRegressor")
_CART = ("sklearn.DecisionTreeClassifier", "sklearn.DecisionTreeRegressor")
_FLOAT32 = float(np.finfo(np.float32).eps)


@register_counterpart(("ctree", "rpart"), python=(*_CART, *_CTREE))
def pair_tree(in_r: RModel, in_python: Any) -> Sheet:
    sheet, model = Sheet(in_r), final_step(in_python)
    is_cart = is_a(model, *_CART)
    nodes = dict(cart_nodes(model) if is_cart else ctree_nodes(model, in_r.details.get("right_levels") or {}))
    variables = _variables(in_r, pipelines.feature_names(in_python), model.n_features_in_)

    rows = model.tree_.n_node_samples[0] if is_cart else len(model.leaves_)
    sheet.settings(rows_used=int(rows))
    sheet.add("leaves", sum(node.column is None for node in nodes.values()))
    _add_splits(sheet, nodes, variables, is_cart)
    _add_by_node(sheet, "node_size", {path: float(node.size) for path, node in nodes.items()}, rtol=1e-12)
    shares = _add_predictions(sheet, nodes, getattr(model, "classes_", None))
    if is_cart:
        sheet.skip(Message("scikit-learn's tree runs no tests"), "statistic", "p_value")
        sheet.skip(Message("scikit-learn's tree does not keep its rows"), "leaf")
    else:
        _add_tests(sheet, nodes)
        _add_leaf(sheet, nodes, model.leaves_)
    hint_at_tree(sheet, nodes, variables, shares, is_cart)
    return sheet


def _variables(in_r: RModel, names: list[str] | None, count: int) -> list[str]:
    """Python's columns under R's names. Those of an array are R's predictors in order."""
    predictors = list(in_r.details.get("predictors", ()))
    if names is None:
        return predictors if len(predictors) == count else [f"x{at}" for at in range(count)]
    matched = match_labels(predictors, names, in_r.renames)
    renamed = dict(zip(matched.python, matched.r, strict=True))
    return [predictors[renamed[at]] if at in renamed else name for at, name in enumerate(names)]


def _add_by_node(
    sheet: Sheet, name: str, python: Mapping[str, Any], absent: Any = np.nan, **options: Any
) -> None:
    """Add a value for each node that has one on either side, from the root down."""
    if not (sheet.has(name) or name in sheet.in_r.inapplicable):
        return
    r_values = dict(sheet.in_r.get(name, {}))
    paths = sorted({*r_values, *python}, key=lambda path: (len(path.removeprefix("root")), path))
    if callable(floor := options.get("floor")):
        options["floor"] = np.array([floor(path) for path in paths])
    if paths:
        sides = [pd.Series([side.get(path, absent) for path in paths], paths) for side in (r_values, python)]
        sheet.add(name, sides[1], r=sides[0], **options)


def _add_splits(sheet: Sheet, nodes: Mapping[str, PathNode], variables: list[str], is_cart: bool) -> None:
    in_r = sheet.in_r
    split_on = {path: variables[node.column] for path, node in nodes.items() if node.column is not None}
    _add_by_node(sheet, "split_variable", split_on, "(no split)")

    # scikit-learn rounds the data to float32 before it takes a midpoint.
    sizes = (in_r.details.get("largest_cut") or {}) if is_cart else {}
    _add_by_node(
        sheet,
        "split_point",
        {path: node.point for path, node in nodes.items() if node.point is not None},
        rtol=2 * _FLOAT32 if is_cart else 1e-12,
        floor=lambda path: _FLOAT32 * sizes.get(split_on.get(path), 0.0),
    )

    left = {}
    for path, node in nodes.items():
        if node.levels is not None:
            r_values = {
                normalise(level): level for level in (in_r.details.get("left_levels") or {}).get(path, ())
            }
            in_order = [r_values[level] for level in r_values if level in node.levels]
            left[path] = ", ".join(in_order + [level for level in node.levels if level not in r_values])
    _add_by_node(sheet, "split_levels", left, "(no levels)")


def _add_predictions(sheet: Sheet, nodes: Mapping[str, PathNode], classes: Any) -> pd.DataFrame:
    """Returns each node's mean, or its share of each class."""
    in_r = sheet.in_r
    values = pd.DataFrame([node.value for node in nodes.values()], list(nodes))
    if classes is None:
        is_number = "prediction" in in_r and pd.api.types.is_numeric_dtype(in_r["prediction"])
        _add_by_node(sheet, "prediction", dict(values[0]), floor=NOISE * largest(values) if is_number else 0)
        return values
    r_values = in_r.get("probabilities", pd.DataFrame())
    names, converted = as_levels(in_r, r_values.columns, classes)
    values.columns = pd.Index(names)
    # A level that no row has is not a class in Python. R's order also settles a tied vote.
    shared = [level for level in r_values.columns if level in names or not r_values[level].any()]
    values = values.reindex(columns=shared + [name for name in names if name not in shared], fill_value=0.0)
    # Rows with a missing value go left or right at random, which can leave a leaf with no row and no vote.
    votes = values.round(12).dropna().idxmax(axis=1).reindex(values.index)
    _add_by_node(sheet, "prediction", dict(votes), "(no node)", converted=converted)
    if sheet.has("probabilities"):
        paths = r_values.index.union(values.index, sort=False)
        sheet.add("probabilities", values.reindex(paths), r=r_values.reindex(paths))
    return values


def _add_tests(sheet: Sheet, nodes: Mapping[str, PathNode]) -> None:
    if sheet.in_r.family != "ctree":
        return
    inner = {path: node for path, node in nodes.items() if node.column is not None}
    _add_by_node(sheet, "statistic", {path: node.statistic for path, node in inner.items()})
    # party keeps 1 - p, and raises it to the power of the number of predictors.
    is_party = sheet.in_r.r_class[0] == "BinaryTree"
    floor = NOISE * len(sheet.in_r.details.get("predictors", ())) if is_party else UNDERFLOW
    p_values = {path: node.p_value for path, node in inner.items()}
    _add_by_node(sheet, "p_value", p_values, rtol=1e-6, floor=floor)


def _add_leaf(sheet: Sheet, nodes: Mapping[str, PathNode], leaves: Any) -> None:
    """Each row's leaf, by its path."""
    ids = sheet.in_r.details.get("ids")
    if not sheet.has("leaf") or ids is None:
        return
    r_paths = {int(number): path for path, number in ids.items()}
    paths = {node.id: path for path, node in nodes.items()}
    r_values = pd.Series(floats(sheet.in_r["leaf"]).astype(int)).map(r_paths)
    sheet.add("leaf", pd.Series(leaves).map(paths), r=r_values)
