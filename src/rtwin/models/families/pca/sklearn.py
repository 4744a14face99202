"""R's prcomp and princomp, against scikit-learn's PCA."""

from typing import Any

import numpy as np
import pandas as pd

from rtwin.message import Message
from rtwin.models import RModel, Sheet, floats, register_counterpart
from rtwin.models.families.pca._axes import MOST_NOISE, add_loadings, is_null
from rtwin.models.kit import pipelines
from rtwin.models.kit.kinds import final_step
from rtwin.models.kit.sheet import NOISE, Floats, largest


@register_counterpart("pca", python="sklearn.PCA")
def pair_pca(in_r: RModel, in_python: Any) -> Sheet:
    sheet, model = Sheet(in_r), final_step(in_python)
    names = pipelines.feature_names(in_python)
    sheet.settings(rows_used=int(model.n_samples_))
    sheet.add("components", int(model.n_components_))
    text = Message(
        'the leading components that both sides have are compared; ignore="components" accepts that'
    )
    sheet.hint("components", "components", text)
    if model.whiten:
        sheet.add("whitened", True, r=False)
        sheet.hint("whitened", "whiten", Message("whiten=True rescales the scores, and R does not"))
    if sheet.has("sdev"):
        _add_sdev(sheet, model)
    if sheet.has("loadings"):
        add_loadings(sheet, floats(model.components_).T, names)
    _add_standardising(sheet, in_python, names)
    sheet.skip(Message('PCA keeps no scores; check its transform of the data, with up_to="sign"'), "scores")
    return sheet


def _add_sdev(sheet: Sheet, model: Any) -> None:
    sdev, converted = np.sqrt(model.explained_variance_), None
    if sheet.in_r.details.get("divides_by_n"):
        sdev, converted = (
            sdev * np.sqrt(1 - 1 / model.n_samples_),
            Message("princomp divides by n, not n - 1"),
        )
    r_values = floats(sheet.in_r["sdev"])[: len(sdev)]
    sdev = sdev[: len(r_values)]
    # A solver that works on variances has the first one's noise in all, and its root where there is none.
    noise = np.minimum(NOISE * r_values[0] ** 2 / r_values.clip(1e-300), MOST_NOISE * r_values)
    floor = np.where(is_null(sheet.in_r)[: len(r_values)], np.sqrt(NOISE) * r_values[0], noise)
    sheet.add("sdev", sdev, r=r_values, floor=floor, converted=converted)

    # This solver, the default for tall data, subtracts the means only after squaring.
    lost = 100 * NOISE * (r_values[0] ** 2 + np.sum(model.mean_**2))
    if getattr(model, "_fit_svd_solver", None) == "covariance_eigh" and largest(r_values**2 - sdev**2) < lost:
        text = Message(
            'the gap is within what the covariance_eigh solver loses on these data; pass svd_solver="full"'
        )
        sheet.hint("sdev", "solver", text)


def _add_standardising(sheet: Sheet, fitted: Any, names: list[str] | None) -> None:
    """The centre and scale, as far as Python's object saw the raw data."""
    model = final_step(fitted)
    center, scale = pipelines.scaling(fitted)
    center = center + scale * model.mean_
    spread = np.sqrt(np.sum(model.explained_variance_))

    def add(name: str, values: Floats, floor: float) -> None:
        sheet.add(name, values if names is None else pd.Series(values, names), floor=floor)

    if (scale != 1).any():
        add("scale", scale, 0.0)
    elif "scale" in sheet.in_r:
        sheet.skip(Message("Python's data were scaled, if at all, before PCA saw them"), "center", "scale")
        return
    if largest(center / scale) <= 1e-10 * spread:
        sheet.skip(Message("Python's data were centred before PCA saw them"), "center")
    else:
        add("center", center, NOISE * spread * largest(scale))
