"""R's kmeans, against scikit-learn's KMeans and rtwin's HartiganKMeans."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rtwin.message import Message, Words
from rtwin.models import RModel, Sheet, floats, is_a, register_counterpart
from rtwin.models.kit import pipelines
from rtwin.models.kit.kinds import final_step
from rtwin.models.kit.sheet import NOISE, Floats, largest

_MOST_SHOWN = 10


@register_counterpart("kmeans", python=("sklearn.KMeans", "rtwin.HartiganKMeans"))
def pair_kmeans(in_r: RModel, in_python: Any) -> Sheet:
    sheet, model = Sheet(in_r), final_step(in_python)
    labels, centers = np.asarray(model.labels_), floats(model.cluster_centers_)
    sheet.settings(rows_used=len(labels))

    order = _order(in_r, labels, centers)
    # The port numbers its clusters as R does; scikit-learn does so only by luck.
    if is_a(model, "sklearn.KMeans") or (order != np.arange(len(order))).any():
        pairs = [f"{position + 1} = {label}" for position, label in enumerate(order)]
        shown = pairs if len(pairs) <= _MOST_SHOWN else [*pairs[:_MOST_SHOWN], "..."]
        sheet.invariance(Message("clusters relabelled, R's = Python's: {}", Words(", ".join(shown))))
    cluster = np.argsort(order)[labels] + 1
    sizes = np.bincount(labels, minlength=len(order))[order]
    sheet.add("cluster", cluster, converted=Message("numbered from 1"))
    sheet.add("sizes", sizes)

    total = largest(in_r.get("total_ss", in_r.get("between_ss", 0.0)))
    if sheet.has("centers"):
        r_centers, names = in_r["centers"], pipelines.feature_names(in_python)
        floor = NOISE * (np.abs(floats(r_centers)).max(axis=0) + np.sqrt(total / in_r.get("rows_used", 1)))
        if (
            names
            and isinstance(r_centers, pd.DataFrame)
            and all(isinstance(name, str) for name in r_centers.columns)
        ):
            python = pd.DataFrame(centers[order], columns=names)
            sheet.add("centers", python, r=r_centers.reset_index(drop=True), floor=floor)
        else:
            sheet.add("centers", centers[order], r=floats(r_centers), floor=floor)

    floor = NOISE * total
    between = sizes @ np.sum((centers[order] - np.average(centers[order], 0, sizes)) ** 2, axis=1)
    sheet.add("total_within_ss", model.inertia_, floor=floor * NOISE)
    if hasattr(model, "withinss_"):
        sheet.add("within_ss", floats(model.withinss_)[order], floor=floor * NOISE)
        sheet.add_all({"between_ss": model.betweenss_, "total_ss": model.totss_}, floor=floor)
    else:
        sums = {"between_ss": between, "total_ss": between + model.inertia_}
        sheet.add_all(sums, floor=floor, converted=Message("from the centres and sizes"))
        sheet.skip(Message("scikit-learn keeps only the total"), "within_ss")
    sheet.skip(Message("it depends on the start and the algorithm, not on the partition"), "iterations")
    if not np.array_equal(floats(in_r.get("cluster", [])), cluster):
        _hint(sheet, len(order), model.inertia_, float(between))
    return sheet


def _order(in_r: RModel, labels: NDArray[np.intp], centers: Floats) -> NDArray[np.intp]:
    """Python's label for each of R's clusters: by the rows they share, or else by the nearest centres."""
    from scipy.optimize import linear_sum_assignment

    count = len(centers)
    cluster = floats(in_r.get("cluster", [])).astype(int) - 1
    r_centers = floats(in_r.get("centers", []))
    same_centers = None
    if r_centers.shape == centers.shape:
        distances = np.linalg.norm(r_centers[:, None] - centers, axis=2)
        same_centers = linear_sum_assignment(distances)[1]
        if largest(r_centers - centers[same_centers]) <= 1e-9 * largest(r_centers):
            return same_centers
    if len(cluster) == len(labels):
        shared = np.zeros((cluster.max() + 1, count))
        np.add.at(shared, (cluster, labels), 1)
        matched = linear_sum_assignment(shared, maximize=True)[1]
        return np.r_[matched, np.setdiff1d(np.arange(count), matched)]
    return np.arange(count) if same_centers is None else same_centers


def _hint(sheet: Sheet, count: int, inertia: float, between: float) -> None:
    """Why the partitions differ, if the data's total sum of squares and the count of clusters do not."""
    in_r = sheet.in_r
    within, total = largest(in_r.get("total_within_ss", 0.0)), largest(in_r.get("total_ss", 0.0))
    # scikit-learn's default tol leaves the centres, and so this total, a little off.
    if len(floats(in_r.get("sizes", []))) != count or not np.isclose(total, inertia + between, 1e-3, 0):
        return
    if np.isclose(within, inertia, 1e-12, 0):
        text = Message("the two partitions fit equally well: the rows are in another order, or it is a tie")
        sheet.hint("cluster", "order", text)
    else:
        better = "R's" if within < inertia else "Python's"
        text = Message(
            "the data have the same spread, and {} partition is the better local optimum; use more "
            "starts on both sides, or rtwin.ports.HartiganKMeans with R's seed",
            Words(better),
        )
        sheet.hint("cluster", "local_optimum", text)
