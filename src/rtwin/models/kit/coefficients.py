"""A table of coefficients and a likelihood, compared with R's."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rtwin.message import Message
from rtwin.models.kit import tolerances
from rtwin.models.kit.sheet import UNDERFLOW, Floats, Sheet, floats
from rtwin.models.kit.terms import Terms
from rtwin.models.kit.wald import COLUMNS

# No test's p-value moves faster with its statistic z than the normal's: by |z| + 1 of itself. Doubled,
# since the bound is a first-order one.
_MARGIN = 2


def add_coefficients(
    sheet: Sheet,
    table: pd.DataFrame,
    *,
    iterative: bool = True,
    log_likelihood: float | None = None,
    converted: Mapping[str, str | None] | None = None,
    tighten: str = Message("tighten both"),
    p_floor: float = UNDERFLOW,
) -> float:
    """Compare a table that has a row for each term, and some of the six columns of `wald_table`.

    Rows that have no names are R's terms in order. An iterative fit is judged in R's standard errors.
    `tighten` says how to make it stop later, and `p_floor` is the least p-value that Python can tell from 0.
    Returns the largest gap between the estimates, in those.
    """
    in_r = sheet.in_r
    terms = Terms.of(in_r, table)
    columns = {name: floats(table[name]) for name in COLUMNS if name in table}
    errors = tolerances.units(floats(in_r.get("estimate", 0.0)), floats(in_r.get("std_error", 0.0)))
    gaps = {name: terms.gaps(in_r.get(name), columns.get(name)) for name in COLUMNS[:2]}
    options = _allowances(in_r, errors, gaps) if iterative else {}
    options["p_value"] = options.get("p_value", {}) | {"floor": p_floor}
    terms.add(sheet, columns, tolerances.ROUNDING * errors, converted=converted, options=options)
    for name in COLUMNS[:2]:
        if name in in_r and name in columns and not np.isfinite(floats(in_r[name])).any():
            sheet.require(name, Message("R has no number there, and so nothing for Python's to agree with"))

    gap = terms.distance(in_r.get("estimate"), columns.get("estimate"), in_r.get("std_error"))
    if log_likelihood is not None:
        add_likelihood(sheet, iterative=iterative, log_likelihood=log_likelihood)
        error_gap = terms.distance(in_r.get("std_error"), columns.get("std_error"), in_r.get("std_error"))
        same_height = abs(log_likelihood - in_r.get("log_likelihood", np.inf)) <= tolerances.LOG_LIKELIHOOD
        if iterative and same_height and sheet.same_settings and max(gap, error_gap) < tolerances.NEARLY:
            text = Message(
                "counts, settings and log-likelihoods agree, and the estimates are within 0.01 standard "
                "errors, as when an optimiser stops early; {}, and see whether the gap closes",
                tighten,
            )
            sheet.hint("estimate", "convergence", text)
    return gap


def add_likelihood(
    sheet: Sheet, *, iterative: bool = True, converted: str | None = None, **values: float
) -> None:
    """Compare any of `log_likelihood`, `aic`, `bic` and `deviance`; the last three count it twice."""
    for name, value in values.items():
        allowed = tolerances.LOG_LIKELIHOOD * (1 if name == "log_likelihood" else 2)
        sheet.add(name, float(value), converted=converted, within=allowed if iterative else None)


def add_fitted(sheet: Sheet, values: Any, spread: Any, *, iterative: bool = True) -> None:
    """Compare the fitted values, in any order. `spread` is the standard deviation of a residual."""
    within = tolerances.BY_ROW * spread if iterative else None
    sheet.add_rows("fitted", values, floor=tolerances.ROUNDING * spread, within=within)


def _allowances(
    in_r: Mapping[str, Any], errors: Floats, gaps: Mapping[str, Floats]
) -> dict[str, dict[str, Any]]:
    """Tests and limits may differ by what the two sides' estimates and errors explain, and no more.

    So z in place of t shows, though it moves a p-value by less than a stopping rule might have.
    """
    estimate_gap = np.fmin(gaps["estimate"], tolerances.ESTIMATES * errors)
    error_gap = np.fmin(gaps["std_error"], tolerances.ERRORS * errors)
    with np.errstate(all="ignore"):
        z = np.abs(floats(in_r.get("estimate", 0.0))) / errors
        z_gap = (estimate_gap + z * error_gap) / errors
        p_gap = floats(in_r.get("p_value", 0.0)) * np.expm1((z + 1) * z_gap)
        quantile = np.abs(floats(in_r.get("conf_high", 0.0)) - floats(in_r.get("conf_low", 0.0))) / 2 / errors
    derived = {"statistic": z_gap, "p_value": p_gap}
    derived["conf_low"] = derived["conf_high"] = estimate_gap + quantile * error_gap
    options = {name: {"within": _MARGIN * np.nan_to_num(gap, posinf=0)} for name, gap in derived.items()}
    return options | {
        "estimate": {"within": tolerances.ESTIMATES * errors},
        "std_error": {"rtol": tolerances.ERRORS},
    }
