"""A multinomial fit's tables: terms down, classes across."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from rtwin.labels import match_terms
from rtwin.message import Message
from rtwin.models import RModel, Sheet, floats
from rtwin.models.kit import stopping
from rtwin.models.kit.estimators import SOLVER_RTOL
from rtwin.models.kit.sheet import Floats, largest
from rtwin.models.kit.terms import with_r_names

_FIX = Message("fit it with maxit = 10000, reltol = 1e-16")


PairTables = Callable[[RModel, Any, str | None], tuple[Sheet, pd.DataFrame]]


def at_optimum(pair: PairTables, in_r: RModel, in_python: Any) -> Sheet:
    """The sheet that `pair` makes, with R's fit continued to its optimum if it has one."""
    sheet, estimate = pair(in_r, in_python, None)
    if optimum := stopping.r_optimum(in_r):
        return pair(optimum[0], in_python, stopping.note(optimum[1]))[0].in_place_of(sheet)
    stopping.hint_at_r(sheet, _FIX)
    if not in_r.details.get("has_predictors", True) and distance(in_r, estimate) < stopping.R_REACH:
        text = Message("multinom stops about four digits from its optimum; pass model = TRUE, or {}", _FIX)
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
        return Message("Python's columns are taken as R's terms, in order")
    return with_r_names(in_r, in_r.get("estimate", ()), names)[1]


def distance(in_r: RModel, estimate: pd.DataFrame) -> float:
    """The largest gap in standard errors, or relative to the largest estimate if R has none."""
    if "estimate" not in in_r:
        return np.inf
    r_values = in_r["estimate"].T
    terms = match_terms(r_values.index, estimate.index, in_r.renames)
    if (
        r_values.shape != estimate.shape
        or len(terms.only_r)
        or set(r_values.columns) != set(estimate.columns)
    ):
        return np.inf
    unit = floats(in_r["std_error"]).T if "std_error" in in_r else largest(r_values)
    return largest((floats(r_values) - floats(estimate[r_values.columns])[terms.python]) / unit)


def add_classes(sheet: Sheet, classes: list[str], coded: str | None) -> None:
    if not sheet.has("classes"):
        return
    r_values = list(sheet.in_r["classes"])
    # Only the first class has a place of its own.
    rest = sorted(classes[1:], key=lambda name: r_values.index(name) if name in r_values else len(r_values))
    sheet.add("classes", np.array([classes[0], *rest]), r=np.array(r_values), converted=coded)
    if set(r_values) == set(classes):
        text = Message(
            "another class is Python's baseline; code the response so that R's first level sorts first"
        )
        sheet.hint("classes", "reference_level", text)


def add_table(sheet: Sheet, name: str, table: pd.DataFrame, converted: str | None) -> None:
    if sheet.has(name):
        floor = 1e-8 * floats(sheet.in_r.get("std_error", 0.0)).T if name == "estimate" else 0.0
        sheet.add(name, table, r=sheet.in_r[name].T, rtol=SOLVER_RTOL, floor=floor, converted=converted)


def hint_at_decay(sheet: Sheet) -> None:
    if sheet.in_r.details.get("penalised"):
        text = Message("R's fit has a decay, which unlike scikit-learn's penalty shrinks the intercepts too")
        sheet.hint("estimate", "shrinkage", text)
