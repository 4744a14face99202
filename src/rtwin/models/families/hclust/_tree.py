"""Two dendrograms, by their heights and by the height at which each two rows are joined.

The order of tied merges and of a node's two children changes neither.
"""

import numpy as np

from rtwin.message import Message
from rtwin.models import Sheet, floats
from rtwin.models.kit.sheet import NOISE, Floats, largest

# hclust applies these to the dissimilarities as given, and Python to their squares.
_ON_SQUARES = ("ward.D", "centroid", "median")


def add_tree(sheet: Sheet, children: Floats, heights: Floats) -> None:
    """`children` has a row for each merge. Leaves count from 0, and the merges go on from there."""
    in_r, rows = sheet.in_r, len(children) + 1
    sheet.settings(rows_used=rows)
    r_heights, converted = floats(in_r["height"]), None
    if in_r.get("method") in _ON_SQUARES:
        template = "squared: this method of R's is Python's only on squared distances"
        heights, converted = (heights**2, Message(template))
        text = Message(
            "Python applies this method to squared distances, and R to those that it is given; give R "
            'dist(x)^2, or for Ward\'s method use "ward.D2"'
        )
        sheet.hint("height", "method", text)
    floor = NOISE * largest(r_heights)
    sheet.add("height", heights, r=r_heights, floor=floor, converted=converted)
    if r_heights.shape == heights.shape:
        merge = floats(in_r.details["merge"]).reshape(-1, 2)
        in_r_joined = _joined(np.where(merge < 0, -merge - 1, merge + rows - 1), r_heights)
        sheet.add("cophenetic", _joined(children, heights), r=in_r_joined, floor=floor)


def _joined(children: Floats, heights: Floats) -> Floats:
    """The cophenetic distances, in the order of R's dist()."""
    from scipy.cluster.hierarchy import cophenet

    sizes = [1.0] * (len(children) + 1)
    for left, right in children.astype(int):
        sizes.append(sizes[left] + sizes[right])
    return cophenet(np.c_[children, heights, sizes[len(children) + 1 :]].astype(float))
