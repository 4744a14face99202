"""A Python fit's parameters, laid out as R's coefficients: parts named, and the others left out."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import pandas as pd

from rtwin.labels import match_terms
from rtwin.labels.normal_form import normalise
from rtwin.labels.terms import is_intercept, split_level, term_key
from rtwin.message import Message
from rtwin.models.kit import thresholds
from rtwin.models.kit.kinds import is_a, libraries
from rtwin.models.kit.parts import IN_PARTS, with_prefixes
from rtwin.models.kit.sheet import Sheet, listed

# Parameters of a distribution, which Python lists with the coefficients and R's coef() does not.
_NO_COEFFICIENT = re.compile(r"(log_?|ln)?(alpha|sigma2?|scale)|.* (Var|Cov)|(rho|sigma|beta)_:Intercept")


def as_in_r(sheet: Sheet, result: Any, table: pd.DataFrame, level: float) -> tuple[pd.DataFrame, str | None]:
    """The table under names that match R's, and a note if it was converted. What is left out is listed."""
    terms, note = list(sheet.in_r["estimate"].index), None
    if is_a(result, "statsmodels.OrderedModel"):
        table, note = _with_thresholds(result, table, terms, level), thresholds.NOTE
    elif "Log(scale)" in terms and "lifelines" in libraries(result):
        table, note = _with_log_scale(table), Message("Log(scale) from lifelines' shape")
    if not table.index.is_unique or not isinstance(table.index[0], str):
        table = _numbered(result, table, terms)
    if not isinstance(table.index[0], str):
        return table, note
    table = table.set_axis(with_prefixes(result, list(table.index), terms, sheet.in_r.renames))
    unmatched = list(table.index[match_terms(terms, table.index, sheet.in_r.renames).only_python])
    return table.drop(_other_parameters(sheet, result, unmatched) + _absorbed(sheet, unmatched)), note


def _with_thresholds(result: Any, table: pd.DataFrame, terms: Sequence[str], level: float) -> pd.DataFrame:
    """Thresholds go by the levels beside them. Codes from 0 are R's levels in order."""
    labels, in_r = list(map(normalise, result.model.labels)), [term for term in terms if "|" in term]
    are_codes = labels == [str(code) for code in range(len(in_r) + 1)]
    cuts = in_r if are_codes else [f"{lower}|{upper}" for lower, upper in pairwise(labels)]
    slopes = list(table.index[: result.model.k_vars])
    in_order = [term for term in terms if "|" not in term]
    if not isinstance(slopes[0], str) and len(in_order) == len(slopes):
        slopes = in_order
    return thresholds.with_thresholds(result, level).set_axis([*map(str, slopes), *cuts])


def _with_log_scale(table: pd.DataFrame) -> pd.DataFrame:
    """survreg's Log(scale) is the logarithm of lifelines' sigma, or minus that of its shape."""
    for name in table.index.intersection(["rho_:Intercept", "beta_:Intercept"]):
        row, table = table.loc[name], table.copy()
        table.loc[name, ["estimate", "statistic", "conf_low", "conf_high"]] = -row[
            ["estimate", "statistic", "conf_high", "conf_low"]
        ].to_numpy()
    return table.rename(index=lambda name: re.sub(r"^(rho|beta|sigma)_:Intercept$", "Log(scale)", name))


def _numbered(result: Any, table: pd.DataFrame, terms: Sequence[str]) -> pd.DataFrame:
    """A bare array's table. Its rows are R's terms in order, within each part if there are several."""
    if is_a(result, *IN_PARTS):
        names = list(result.model.exog_names)
        return table.set_axis(
            [name if names.count(name) == 1 else f"{name} ({at})" for at, name in enumerate(names)]
        )
    extra = getattr(getattr(result, "model", None), "k_extra", 0)
    return table.reset_index(drop=True)[: len(terms) if len(table) - extra == len(terms) else None]


def _other_parameters(sheet: Sheet, result: Any, unmatched: list[str]) -> list[str]:
    """Those of Python's unmatched parameters that belong to its distribution, not to a column of its data."""
    if libraries(result).isdisjoint(("statsmodels", "lifelines")):
        return []
    data = getattr(getattr(result, "model", None), "data", None)
    columns = getattr(getattr(data, "orig_exog", None), "columns", ())
    if "lifelines" in libraries(result):
        columns = [name for name in unmatched if ":" not in name]
    found = [name for name in unmatched if _NO_COEFFICIENT.fullmatch(name) and name not in columns]
    if found:
        sheet.unavailable("other_parameters", Message("R has no coefficient for {}", listed(found)))
    return found


def _absorbed(sheet: Sheet, unmatched: list[str]) -> list[str]:
    """Those of Python's unmatched terms that stand for the fixed effects of R's model."""
    absorbed = {term_key(name) for name in sheet.in_r.details.get("absorbed", ())}
    found = [name for name in unmatched if absorbed and (is_intercept(name) or _is_level_of(name, absorbed))]
    if found:
        sheet.unavailable(
            "fixed_effects", Message("R absorbs them, where Python has an intercept or dummies")
        )
    return found


def _is_level_of(term: str, variables: set[str]) -> bool:
    variable, level = split_level(term)
    return bool(level) and ":" not in term and term_key(variable) in variables
