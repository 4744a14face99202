"""R's hclust, against the array that scipy's linkage returns."""

from typing import Any

import numpy as np

from rtwin.message import Message
from rtwin.models import RModel, Sheet, register_counterpart
from rtwin.models.families.hclust._tree import add_tree


def _is_linkage(array: Any) -> bool:
    from scipy.cluster.hierarchy import is_valid_linkage

    return bool(is_valid_linkage(array))


@register_counterpart("hclust", python=np.ndarray, when=_is_linkage)
def pair_linkage(in_r: RModel, linkage: Any) -> Sheet:
    sheet = Sheet(in_r)
    add_tree(sheet, linkage[:, :2], linkage[:, 2])
    sheet.skip(Message("linkage's array does not name it"), "method")
    return sheet
