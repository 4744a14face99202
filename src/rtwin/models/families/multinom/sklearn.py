"""nnet's multinom, against LogisticRegression."""

from typing import Any

import numpy as np
import pandas as pd

from rtwin.message import Message
from rtwin.models import RModel, Sheet, register_counterpart
from rtwin.models.families.multinom._tables import (
    add_classes,
    add_table,
    at_optimum,
    by_term,
    distance,
    hint_at_decay,
    naming,
)
from rtwin.models.kit.classes import as_levels
from rtwin.models.kit.estimators import hint_at_sklearn, sklearn_estimates
from rtwin.models.kit.kinds import final_step
from rtwin.models.kit.sheet import noted


@register_counterpart("multinom", python="sklearn.LogisticRegression")
def pair_multinom(in_r: RModel, in_python: Any) -> Sheet:
    return at_optimum(_pair, in_r, in_python)


def _pair(in_r: RModel, fitted: Any, continued: str | None) -> tuple[Sheet, pd.DataFrame]:
    model = final_step(fitted)
    levels = list(in_r.get("classes", ()))
    classes, coded = as_levels(in_r, levels, model.classes_)
    names, rows, unscaled = sklearn_estimates(fitted)
    against_first = None
    if len(classes) > 2:
        # A softmax has a row for every class, and adding one row to all changes nothing.
        first = classes.index(levels[0]) if levels and levels[0] in classes else 0
        rows = np.delete(rows - rows[first], first, axis=0)
        classes.insert(0, classes.pop(first))
        against_first = Message("each class's row minus that of R's first class")
    table = by_term(in_r, rows.T, names, classes[1:])
    sheet = Sheet(in_r)

    if len(classes) > 2 and _is_one_against_rest(model):
        sheet.setting(
            "method", "one against the rest", Message('pass solver="newton-cg", tol=1e-12'), r="softmax"
        )
    add_classes(sheet, classes, coded)
    add_table(sheet, "estimate", table, noted(naming(in_r, names), against_first, unscaled, continued))
    sheet.skip(Message("scikit-learn keeps only the estimates"))
    hint_at_decay(sheet)
    hint_at_sklearn(sheet, model, distance(sheet.in_r, table))
    return sheet, table


def _is_one_against_rest(model: Any) -> bool:
    is_old = "__sklearn_tags__" not in dir(model)  # before 1.6, in whichever Python made the fit
    without_softmax = ("liblinear", "newton-cholesky") if is_old else ("liblinear",)
    return getattr(model, "multi_class", None) == "ovr" or model.solver in without_softmax
