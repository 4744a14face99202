"""A tree as a picture: tests in the inner nodes, and the response's distribution under each leaf."""

from collections.abc import Mapping
from textwrap import fill
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import MaxNLocator

from rtwin.ports.ctree.nodes import TreeNode

_INK, _LINE, _PALE, _ACCENT = "#1f2933", "#7b8794", "#f0f4f8", "#9cc3e6"
_PANEL_TOP, _PANEL_BOTTOM = 0.27, 0.0
_PANEL_WIDTH = 0.72  # leaves stand 1 apart
_LEAF_INCHES, _LEVEL_INCHES, _MOST_INCHES = 1.25, 1.0, 40.0


def draw(
    nodes: Mapping[int, TreeNode], classes: Mapping[Any, int] | None, boxes: Mapping[int, Any], ax: Any = None
) -> Any:
    """`classes` has each class's place in the probabilities. Without it, `boxes` has leaves' quartiles."""
    leaves = [node for node in nodes.values() if node.split is None]
    depth = max(node.depth for node in leaves)
    if ax is None:
        size = (max(_LEAF_INCHES * len(leaves) + 1, 6.4), max(_LEVEL_INCHES * depth + 2.4, 4.8))
        _, ax = plt.subplots(figsize=np.minimum(size, _MOST_INCHES), layout="constrained")
    width, height = ax.get_position().size * ax.figure.get_size_inches()
    font = float(np.clip(min(10 * width / len(leaves), 15 * height / (depth + 2)), 2, 10))

    floor = _PANEL_TOP + min(0.048 * font / height, 0.3)  # clear of the leaves' two lines of text
    step = (0.95 - floor) / max(depth, 1)
    places = {leaf.id: (float(position), floor) for position, leaf in enumerate(leaves)}
    for node in reversed(list(nodes.values())):
        if node.split is not None:
            middle = sum(places[child][0] for child in node.children) / 2
            places[node.id] = (middle, 0.95 - step * node.depth)
            _inner_node(ax, node, places, step, font)
    for leaf in leaves:
        value = leaf.prediction if classes is not None else f"{leaf.prediction:.4g}"
        _label(
            ax,
            places[leaf.id][0],
            _PANEL_TOP + 0.005 * font / height,
            f"[{leaf.id}] n = {leaf.size}\n{value}",
            font,
            va="bottom",
        )
    if classes is None:
        _box_plots(ax, [boxes[leaf.id] for leaf in leaves], font)
    else:
        _bars(ax, leaves, classes, font)

    ax.set(xlim=(-0.5, len(leaves) - 0.5), ylim=(-0.01, 1.02 if depth else 0.4), xticks=[])
    ax.spines[["top", "right", "bottom"]].set_visible(False)
    ax.spines["left"].set(bounds=(_PANEL_BOTTOM, _PANEL_TOP), color=_LINE)
    ax.tick_params(colors=_LINE, labelcolor=_INK)
    return ax


def _label(ax: Any, x: float, y: float, text: str, font: float, **style: Any) -> None:
    style = {"ha": "center", "va": "center", "color": _INK, **style}
    ax.text(x, y, text, fontsize=font, parse_math=False, **style)


def _inner_node(
    ax: Any, node: TreeNode, places: Mapping[int, tuple[float, float]], step: float, font: float
) -> None:
    assert node.split is not None
    x, y = places[node.id]
    for child, condition in zip(node.children, node.split.conditions(digits=5), strict=True):
        child_x, child_y = places[child]
        ax.plot([x, child_x], [y, child_y], color=_LINE, linewidth=1, zorder=1)
        text = fill(condition.removeprefix("in "), 16, max_lines=3, placeholder=" …")
        text = "≤" + text[2:] if condition.startswith("<=") else text
        backing = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}
        # Near the child, where the two edges of a long branch are farthest apart.
        _label(
            ax,
            child_x + (x - child_x) * step / 2 / (y - child_y),
            child_y + step / 2,
            text,
            0.9 * font,
            bbox=backing,
        )
    p = node.tests[node.split.variable].p_value
    text = f"[{node.id}] {node.split.variable}\n" + ("p < 0.001" if p < 0.001 else f"p = {p:.3f}")
    frame = {"boxstyle": "round,pad=0.4,rounding_size=0.8", "facecolor": _PALE, "edgecolor": _LINE}
    _label(ax, x, y, text + (", tied" if node.split.tied else ""), font, bbox=frame)


def _bars(ax: Any, leaves: list[TreeNode], classes: Mapping[Any, int], font: float) -> None:
    if len(classes) <= 10:
        colours = plt.get_cmap("tab10")(np.arange(len(classes)))
    else:
        colours = plt.get_cmap("turbo")(np.linspace(0, 1, len(classes)))
    heights = np.array([leaf.probabilities for leaf in leaves])[:, list(classes.values())] * _PANEL_TOP
    for height, top, colour in zip(heights.T, heights.cumsum(axis=1).T, colours, strict=True):
        ax.bar(range(len(leaves)), height, _PANEL_WIDTH, top - height, color=colour, edgecolor="white")
    ax.set_yticks([0, _PANEL_TOP / 2, _PANEL_TOP], ["0", "0.5", "1"], fontsize=0.9 * font)
    legend = ax.legend(
        [Patch(color=colour) for colour in colours],
        [str(name) for name in classes],
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        ncols=min(len(classes), 6),
        frameon=False,
        fontsize=max(font, 8),
    )
    for text in legend.get_texts():
        text.set_parse_math(False)


def _box_plots(ax: Any, boxes: list[Any], font: float) -> None:
    """Each of `boxes` is the minimum, the quartiles and the maximum."""
    low, high = np.nanmin(boxes), np.nanmax(boxes)
    margin = 0.06 * (high - low) or 0.5
    limits = (low - margin, high + margin)

    def height(values: Any) -> Any:
        return np.interp(values, limits, (_PANEL_BOTTOM, _PANEL_TOP))

    for x, box in enumerate(boxes):
        least, lower, median, upper, most = height(box)
        ax.add_patch(Rectangle((x - _PANEL_WIDTH / 2, 0), _PANEL_WIDTH, _PANEL_TOP, color=_PALE, zorder=0))
        ax.plot([x, x], [least, most], color=_INK, linewidth=1, marker="_", zorder=1)
        ax.add_patch(Rectangle((x - 0.18, lower), 0.36, upper - lower, fc=_ACCENT, ec=_INK, lw=0.8, zorder=2))
        ax.plot([x - 0.18, x + 0.18], [median, median], color=_INK, linewidth=1.8, solid_capstyle="butt")
    ticks = [tick for tick in MaxNLocator(4).tick_values(*limits) if limits[0] <= tick <= limits[1]]
    ax.set_yticks(height(ticks), [f"{tick:g}" for tick in ticks], fontsize=0.9 * font)
