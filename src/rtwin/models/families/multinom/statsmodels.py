"""nnet's multinom, against MNLogit."""

from typing import Any

import pandas as pd

from rtwin.labels.terms import INTERCEPT
from rtwin.message import Message
from rtwin.models import RModel, Sheet, floats, register_counterpart
from rtwin.models.families.multinom._tables import (
    add_classes,
    add_table,
    at_optimum,
    by_term,
    hint_at_decay,
    naming,
)
from rtwin.models.kit.classes import as_levels, level_of
from rtwin.models.kit.design import Design, hint_at_options
from rtwin.models.kit.estimators import SOLVER_RTOL
from rtwin.models.kit.sheet import noted


@register_counterpart("multinom", python="statsmodels.MNLogit")
def pair_multinom(in_r: RModel, in_python: Any) -> Sheet:
    return at_optimum(_pair, in_r, in_python)


def _pair(in_r: RModel, result: Any, continued: str | None) -> tuple[Sheet, pd.DataFrame]:
    design = Design.of(result, "estimate" not in in_r or INTERCEPT in in_r["estimate"].columns)
    # The only record of the response's levels. A formula wraps them: "Species[setosa]".
    labels = [level_of(name) for name in result.model._ynames_map.values()]
    classes, coded = as_levels(in_r, in_r.get("classes", ()), labels)
    estimate = by_term(in_r, design.take(result.params), design.names, classes[1:])
    sheet = Sheet(in_r)

    sheet.settings(rows_used=int(result.nobs))
    add_classes(sheet, classes, coded)
    add_table(sheet, "estimate", estimate, noted(naming(in_r, design.names), design.note, continued))
    add_table(sheet, "std_error", by_term(in_r, design.take(result.bse), design.names, classes[1:]), None)
    if "std_error" in in_r.inapplicable:
        template = "R has none: its data were not at hand, and it was fitted without Hess = TRUE"
        sheet.unavailable("std_error", Message(template))
    sheet.add("deviance", -2 * result.llf, converted=Message("-2 x the log-likelihood"))
    sheet.add("aic", result.aic)
    if sheet.has("fitted"):
        fitted, r_values = floats(result.predict()), sheet.in_r["fitted"]
        if set(classes) == set(r_values.columns):
            r_values = r_values[classes]
        sheet.add_rows("fitted", fitted, r=r_values, rtol=SOLVER_RTOL)
    hint_at_decay(sheet)
    hint_at_options(sheet, result)
    return sheet, estimate
