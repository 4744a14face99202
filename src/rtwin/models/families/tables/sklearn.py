"""A table of coefficients, against scikit-learn's regressions, which keep only the estimates."""

from typing import Any

from rtwin.message import Message, Words
from rtwin.models import RModel, Sheet, add_coefficients, is_a, register_counterpart, wald_table
from rtwin.models.families.tables.fits import on_model_scale
from rtwin.models.kit.estimators import (
    GENERALISED,
    LEAST_SQUARES,
    estimates_for,
    hint_at_scaling,
    hint_at_sklearn,
    penalty_of,
)
from rtwin.models.kit.kinds import final_step


@register_counterpart("table", python=(*LEAST_SQUARES, *GENERALISED))
def pair_table(in_r: RModel, fitted: Any) -> Sheet:
    in_r, notes = on_model_scale(in_r)
    sheet, model = Sheet(in_r), final_step(fitted)
    for note in notes:
        sheet.invariance(note)
    terms, estimates, scaled = estimates_for(in_r, fitted)
    table = wald_table(terms.names, estimates, 1.0)[["estimate"]]
    if penalty := penalty_of(model):
        sheet.setting("penalty", penalty[0], Message("pass {}", Words(penalty[1])), r="none")
    iterative = not is_a(model, "sklearn.LinearRegression", "sklearn.Ridge")
    gap = add_coefficients(sheet, table, iterative=iterative, converted={"estimate": scaled})
    hint_at_scaling(sheet, fitted, terms)
    if not penalty:
        hint_at_sklearn(sheet, model, gap)
    sheet.skip(Message("scikit-learn keeps only the estimates"))
    return sheet
