"""Principal axes, up to each one's sign, and up to rotations among those of equal variance."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rtwin.labels import match_labels
from rtwin.message import Message, Words
from rtwin.models import RModel, Sheet, floats
from rtwin.models.kit.sheet import NOISE, Floats

# Rounding moves an axis by the noise over its distance from the next variance. Past this, it is a difference.
MOST_NOISE = 1e-7


def is_null(in_r: RModel) -> NDArray[np.bool_]:
    """Which components are only rounding noise. princomp works on variances, prcomp on their roots."""
    sdev = floats(in_r["sdev"])
    return sdev <= sdev[0] * (np.sqrt(NOISE) if in_r.r_class[0] == "princomp" else 100 * NOISE)


def add_loadings(sheet: Sheet, axes: Floats, names: list[str] | None) -> None:
    table = pd.DataFrame(sheet.in_r["loadings"])
    r_values, count = floats(table), min(table.shape[1], axes.shape[1])
    labels = [label if isinstance(label, str) else f"PC{label + 1}" for label in table.columns]
    index: tuple[Any, Any]
    if names and all(isinstance(name, str) for name in table.index):
        matched = match_labels(table.index, names, sheet.in_r.renames)
        shared, index = (matched.r, matched.python), (table.index, names)
    else:
        shared, index = (np.arange(min(len(r_values), len(axes))),) * 2, (None, None)

    axes, flipped = axes.copy(), []
    floors: dict[int, float] = {}
    for block, floor, closed in _blocks(sheet.in_r, len(r_values), table.shape[1]):
        if block[-1] >= count or not closed:
            for at in block[block < count]:
                reason = Message("its variance is also that of an axis that is left out, so it is arbitrary")
                sheet.unavailable(f"loadings.{labels[at]}", reason)
            continue
        # The rotation, or for one axis the sign, that brings Python's axes nearest to R's.
        left, _, right = np.linalg.svd(axes[np.ix_(shared[1], block)].T @ r_values[np.ix_(shared[0], block)])
        axes[:, block] = axes[:, block] @ left @ right
        floors |= dict.fromkeys(block, floor)
        if len(block) > 1:
            sheet.invariance(
                Message(
                    "{} have one variance, and rotate together", Words(", ".join(labels[at] for at in block))
                )
            )
        elif (left @ right).item() < 0:
            flipped.append(labels[block[0]])
    sheet.invariance(Message("each axis up to its sign (flipped: {})", Words(", ".join(flipped) or "none")))
    if not floors:
        sheet.require(
            "loadings", Message("every axis that both sides have is arbitrary; keep all the components")
        )
        return
    kept = list(floors)
    columns = [labels[at] for at in kept]
    r, python = (
        pd.DataFrame(side[:, kept], rows, columns) for side, rows in zip((r_values, axes), index, strict=True)
    )
    sheet.add("loadings", python, r=r, floor=floats(list(floors.values())))


def _blocks(in_r: RModel, variables: int, count: int) -> list[tuple[NDArray[np.intp], float, bool]]:
    """Runs of components with one variance; the noise of their axes; whether R has all such axes."""
    if "sdev" not in in_r:
        return [(np.array([at]), NOISE, True) for at in range(count)]
    sdev, null = floats(in_r["sdev"]), is_null(in_r)
    variances = (sdev / sdev[0]) ** 2
    gaps = np.r_[np.inf, -np.diff(variances), np.inf]
    apart = (gaps[1:-1] > 1e-9 * variances[:-1]) & ~null[:-1]
    return [
        (
            block,
            min(NOISE / min(gaps[block[0]], gaps[block[-1] + 1], 1), MOST_NOISE),
            not null[block[0]] or len(sdev) == variables,
        )
        for block in np.split(np.arange(len(sdev)), np.flatnonzero(apart) + 1)
    ]
