"""Two dendrograms, by their heights and by the height at which each two rows are joined.

The order of tied merges and of a node's two children changes neither.
"""

import numpy as np

from rtwin.models.kit.sheet import NOISE, Floats, Sheet, floats, largest

# hclust applies these to the dissimilarities as given, and Python to their squares.
_ON_SQUARES = ("ward.D", "centroid", "median")


def add_tree(sheet: Sheet, children: Floats, heights: Floats) -> None:
    """`children` has a row for each merge. Leaves count from 0, and the merges go on from there."""
    in_r, rows = sheet.in_r, len(children) + 1
    sheet.settings(rows_used=rows)
    own, converted = floats(in_r["height"]), None
    if in_r.get("method") in _ON_SQUARES and own.shape == heights.shape:
        if np.allclose(own, heights**2, 1e-8, 0):
            heights, converted = heights**2, "squared, since R was given squared distances"
        elif in_r["method"] == "ward.D":
            text = 'R\'s method is "ward.D"; Python\'s "ward" is R\'s "ward.D2"'
            sheet.hint("height", "method", text)
    floor = NOISE * largest(own)
    sheet.add("height", heights, r=own, floor=floor, converted=converted)
    if own.shape == heights.shape:
        merge = floats(in_r.details["merge"]).reshape(-1, 2)
        in_r_joined = _joined(np.where(merge < 0, -merge - 1, merge + rows - 1), own)
        sheet.add("cophenetic", _joined(children, heights), r=in_r_joined, floor=floor)


def _joined(children: Floats, heights: Floats) -> Floats:
    """The cophenetic distances, in the order of R's dist()."""
    from scipy.cluster.hierarchy import cophenet

    sizes = [1.0] * (len(children) + 1)
    for left, right in children.astype(int):
        sizes.append(sizes[left] + sizes[right])
    return cophenet(np.c_[children, heights, sizes[len(children) + 1 :]].astype(float))
