"""What the earlier steps of a scikit-learn Pipeline do to the columns that its estimator sees."""

import re
from typing import Any

import numpy as np

from rtwin.models.kit.kinds import final_step, is_a
from rtwin.models.kit.sheet import Floats


def feature_names(fitted: Any) -> list[str] | None:
    """The names of the final estimator's columns; None if it was given a bare array."""
    if not hasattr(fitted, "feature_names_in_"):
        return None
    names = getattr(final_step(fitted), "feature_names_in_", None)
    if names is None:
        try:
            names = fitted[:-1].get_feature_names_out()
        except AttributeError:  # a step, such as a bare FunctionTransformer, names nothing
            return None
        if is_a(fitted[-2], "sklearn.PolynomialFeatures"):
            names = [name.replace(" ", ":") for name in names]
    prefixes = "|".join(map(re.escape, _branch_names(fitted)))
    return [re.sub(rf"(?<!\w)(?:{prefixes})__", "", name) if prefixes else str(name) for name in names]


def scaling(fitted: Any) -> tuple[Floats, Floats]:
    """`center` and `scale` such that the estimator sees `(x - center) / scale`.

    `x` is the output of the last step that is not a scaler, or else the data.
    """
    width = final_step(fitted).n_features_in_
    steps = [step for _, step in fitted.steps[:-1]] if is_a(fitted, "sklearn.Pipeline") else []
    return _chain(steps, width)


def _chain(steps: list[Any], width: int) -> tuple[Floats, Floats]:
    center, scale = np.zeros(width), np.ones(width)
    for step in reversed(steps):
        if is_a(step, "sklearn.Pipeline"):
            shift, unit = _chain([inner for _, inner in step.steps], width)
        elif is_a(step, "sklearn.ColumnTransformer"):
            shift, unit = np.zeros(width), np.ones(width)
            for name, columns in step.output_indices_.items():
                if count := columns.stop - columns.start:
                    shift[columns], unit[columns] = _chain([step.named_transformers_[name]], count)
        elif affine := _scaler(step):
            shift, unit = affine
        else:
            break
        center, scale = shift + unit * center, unit * scale
        if is_a(step, "sklearn.Pipeline", "sklearn.ColumnTransformer"):
            break
    return center, scale


def _scaler(step: Any) -> tuple[Any, Any] | None:
    if step is None or isinstance(step, str):  # "passthrough"
        return 0.0, 1.0
    if is_a(step, "sklearn.StandardScaler"):
        return step.mean_ if step.with_mean else 0.0, step.scale_ if step.with_std else 1.0
    if is_a(step, "sklearn.RobustScaler"):
        return step.center_ if step.with_centering else 0.0, step.scale_ if step.with_scaling else 1.0
    if is_a(step, "sklearn.MinMaxScaler"):
        return -step.min_ / step.scale_, 1 / step.scale_
    if is_a(step, "sklearn.MaxAbsScaler"):
        return 0.0, step.scale_
    return None


def _branch_names(step: Any) -> list[str]:
    """What ColumnTransformers put before their columns' names."""
    if is_a(step, "sklearn.Pipeline"):
        return [name for _, inner in step.steps for name in _branch_names(inner)]
    return list(step.output_indices_) if is_a(step, "sklearn.ColumnTransformer") else []
