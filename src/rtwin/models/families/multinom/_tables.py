"""A multinomial fit's tables: terms down, classes across."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from rtwin.labels import match_terms
from rtwin.models.kit import stopping
from rtwin.models.kit.estimators import SOLVER_RTOL
from rtwin.models.kit.sheet import Floats, Sheet, floats, largest
from rtwin.models.kit.terms import with_r_names
from rtwin.values import RModel

_REMEDY = "fit it with maxit = 10000, reltol = 1e-16"


Pair = Callable[[RModel, Any, str | None], tuple[Sheet, pd.DataFrame]]


def at_optimum(pair: Pair, in_r: RModel, in_python: Any) -> Sheet:
    """The sheet that `pair` makes: with R's fit carried on, if Python's stands at R's optimum."""
    sheet, estimate = pair(in_r, in_python, None)
    optimum = stopping.r_optimum(in_r)
    if optimum and distance(optimum[0], estimate) < stopping.R_REACH:
        return pair(optimum[0], in_python, stopping.note(optimum[1]))[0].in_place_of(sheet)
    stopping.hint_at_r(sheet, _REMEDY)
    if not in_r.details.get("has_predictors", True) and distance(in_r, estimate) < 1e-2:
        text = f"multinom stops about four digits from its optimum; pass model = TRUE, or {_REMEDY}"
        sheet.hint("estimate", "convergence", text)
    return sheet


def by_term(in_r: RModel, values: Floats, names: list[str] | None, classes: list[str]) -> pd.DataFrame:
    """Terms down and classes across, under R's names if Python has none."""
    terms = list(in_r.get("estimate", ()))
    if names is None:
        return pd.DataFrame(values, terms if len(terms) == len(values) else None, classes)
    return pd.DataFrame(values, with_r_names(in_r, terms, names)[0], classes)


def naming(in_r: RModel, names: list[str] | None) -> str | None:
    if names is None:
        return "Python's columns are taken as R's terms, in order"
    return with_r_names(in_r, in_r.get("estimate", ()), names)[1]


def distance(in_r: RModel, estimate: pd.DataFrame) -> float:
    """The largest gap in standard errors, or relative to the largest estimate if R has none."""
    if "estimate" not in in_r:
        return np.inf
    own = in_r["estimate"].T
    terms = match_terms(own.index, estimate.index, in_r.renames)
    if own.shape != estimate.shape or len(terms.only_r) or set(own.columns) != set(estimate.columns):
        return np.inf
    unit = floats(in_r["std_error"]).T if "std_error" in in_r else largest(own)
    return largest((floats(own) - floats(estimate[own.columns])[terms.python]) / unit)


def add_classes(sheet: Sheet, classes: list[str], coded: str | None) -> None:
    if not sheet.has("classes"):
        return
    own = list(sheet.in_r["classes"])
    # Only the first class has a place of its own.
    rest = sorted(classes[1:], key=lambda name: own.index(name) if name in own else len(own))
    sheet.add("classes", np.array([classes[0], *rest]), r=np.array(own), converted=coded)
    if set(own) == set(classes):
        text = "another class is Python's baseline; code the response so that R's first level sorts first"
        sheet.hint("classes", "reference_level", text)


def add_table(sheet: Sheet, name: str, table: pd.DataFrame, converted: str | None) -> None:
    if sheet.has(name):
        floor = 1e-8 * floats(sheet.in_r.get("std_error", 0.0)).T * (name == "estimate")
        sheet.add(name, table, r=sheet.in_r[name].T, rtol=SOLVER_RTOL, floor=floor, converted=converted)


def hint_at_decay(sheet: Sheet) -> None:
    if sheet.in_r.details.get("penalised"):
        text = "R's fit has a decay, which unlike scikit-learn's penalty shrinks the intercepts too"
        sheet.hint("estimate", "shrinkage", text)
