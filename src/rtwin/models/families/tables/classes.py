"""A multinomial fit's table, which has each term once for each class, against MNLogit."""

from typing import Any

import pandas as pd

from rtwin.labels import match_terms
from rtwin.models import RModel, Sheet, add_coefficients, floats, register_counterpart, wald_table
from rtwin.models.families.tables._fields import in_class
from rtwin.models.families.tables.fits import NOT_IN_A_TABLE, level_of_limits, on_model_scale
from rtwin.models.kit.classes import as_levels, level_of
from rtwin.models.kit.design import is_penalised
from rtwin.models.kit.fits import add_penalty
from rtwin.models.kit.wald import DEFAULT_LEVEL


@register_counterpart("class_table", python="statsmodels.MNLogit")
def pair_classes(in_r: RModel, result: Any) -> Sheet:
    levels, terms = in_r.details["classes"], in_r.details["terms"]
    in_r, notes = on_model_scale(in_r)
    sheet = Sheet(in_r)
    labels = [level_of(name) for name in result.model._ynames_map.values()]
    classes, coded = as_levels(in_r, ["the reference", *levels], labels)  # R's table does not name it
    for note in filter(None, (*notes, coded)):
        sheet.invariance(note)
    names = list(result.model.exog_names)
    if not isinstance(result.params, pd.DataFrame) and len(names) == len(terms):
        names = list(terms)  # the columns of an array are R's terms in order
    matched = match_terms(terms, names, in_r.renames)
    for r_position, other in zip(matched.r, matched.python, strict=True):
        names[other] = terms[r_position]
    rows = [in_class(name, one) for one in classes[1:] for name in names]
    level = level_of_limits(in_r, None) or DEFAULT_LEVEL
    table = wald_table(rows, floats(result.params).ravel("F"), floats(result.bse).ravel("F"), level=level)
    table["statistic"], table["p_value"] = (
        floats(result.tvalues).ravel("F"),
        floats(result.pvalues).ravel("F"),
    )
    if is_penalised(result):
        add_penalty(sheet)
    add_coefficients(sheet, table[[name for name in table if name in in_r]])
    sheet.unavailable("rows_used", NOT_IN_A_TABLE)
    return sheet
