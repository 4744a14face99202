"""A Python tree as nodes by path: "root", "L", "R", "LL" and so on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rtwin.errors import RtwinError
from rtwin.labels.normal_form import normalise
from rtwin.message import Message
from rtwin.models import floats
from rtwin.models.kit.sheet import Floats


@dataclass(frozen=True)
class PathNode:
    id: int
    size: float
    value: Floats  # the mean, or each class's share
    column: int | None = None  # None for a leaf
    point: float | None = None
    levels: tuple[str, ...] | None = None  # those that go left
    statistic: float | None = None
    p_value: float | None = None
    tested: int = 0  # the count of predictors that the p-value is adjusted for
    # The column, point and left levels of each other split that is exactly as good.
    rivals: tuple[tuple[int, float | None, tuple[str, ...] | None], ...] = ()


def children(path: str) -> tuple[str, str]:
    stem = path.removeprefix("root")
    return f"{stem}L", f"{stem}R"


def cart_nodes(model: Any) -> Iterator[tuple[str, PathNode]]:
    """Those of scikit-learn's tree, depth first."""
    tree, waiting = model.tree_, [("root", 0)]
    if model.n_outputs_ != 1:
        raise RtwinError(Message("The scikit-learn tree has several responses, and R's tree one."))
    while waiting:
        path, at = waiting.pop()
        summary = at, tree.weighted_n_node_samples[at], tree.value[at, 0]
        if tree.children_left[at] < 0:
            yield path, PathNode(*summary)
        else:
            yield path, PathNode(*summary, column=tree.feature[at], point=tree.threshold[at])
            left, right = children(path)
            waiting += [(right, tree.children_right[at]), (left, tree.children_left[at])]


def ctree_nodes(model: Any, r_right_levels: Mapping[str, Sequence[str]]) -> Iterator[tuple[str, PathNode]]:
    """Those of rtwin's ctree. A factor's two sides are swapped where that makes them R's."""
    waiting = [("root", 1)]
    while waiting:
        path, at = waiting.pop()
        node = model.nodes_[at]
        summary = at, node.size, floats(node.prediction if node.probabilities is None else node.probabilities)
        split, below = node.split, node.children
        if split is None:
            yield path, PathNode(*summary)
            continue
        levels = _left_levels(split)
        if levels and set(levels) == set(map(normalise, r_right_levels.get(path, ()))):
            levels, below = tuple(map(normalise, split.right_levels)), below[::-1]
        test = node.tests[split.variable]
        tests = test.statistic, test.p_value, len(node.tests)
        rivals = tuple((rival.column, rival.point, _left_levels(rival)) for rival in split.rivals)
        yield path, PathNode(*summary, split.column, split.point, levels, *tests, rivals)
        waiting += reversed(list(zip(children(path), below, strict=True)))


def _left_levels(split: Any) -> tuple[str, ...] | None:
    return split.left_levels and tuple(map(normalise, split.left_levels))
