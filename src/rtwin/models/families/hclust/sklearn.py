"""R's hclust, against scikit-learn's AgglomerativeClustering."""

from typing import Any

from rtwin.message import Message, Words
from rtwin.models import RModel, Sheet, floats, register_counterpart
from rtwin.models.families.hclust._tree import add_tree
from rtwin.models.kit.kinds import final_step


@register_counterpart("hclust", python=("sklearn.AgglomerativeClustering", "sklearn.FeatureAgglomeration"))
def pair_agglomerative(in_r: RModel, fitted: Any) -> Sheet:
    sheet, model = Sheet(in_r), final_step(fitted)
    if sheet.has("method"):
        r_method = "ward" if in_r["method"].startswith("ward") else in_r["method"]
        fix = (
            Message("use scipy's linkage")
            if r_method in ("mcquitty", "centroid", "median")
            else Message('pass linkage="{}"', Words(r_method))
        )
        sheet.setting("method", model.linkage, fix, r=r_method)
    if hasattr(model, "distances_") and len(model.children_) + 1 == model.n_leaves_:
        add_tree(sheet, floats(model.children_), floats(model.distances_))
    else:
        sheet.require(
            "height", Message("the fit did not keep it; pass compute_distances=True, compute_full_tree=True")
        )
    return sheet
