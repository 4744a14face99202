"""The columns of a statsmodels regression, laid out as R lays them out."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rtwin.errors import RtwinError
from rtwin.message import Message, Words
from rtwin.models.kit import tolerances
from rtwin.models.kit.sheet import Floats, Sheet, floats, largest, listed
from rtwin.models.kit.terms import Terms

_DEFAULT_GTOL = 1e-5  # of statsmodels' BFGS
_ILL_CONDITIONED = 1e7  # from here on, pinv keeps fewer digits than are compared


@dataclass(frozen=True)
class Design:
    """Which of the model's columns are compared, in what order, under what names."""

    columns: NDArray[np.intp]
    names: list[str] | None  # None for a bare array
    note: str | None

    @classmethod
    def of(cls, result: Any, intercept: bool) -> "Design":
        model = result.model
        if model.exog is None:
            raise RtwinError(
                Message("The statsmodels result has lost its data to remove_data(), so cannot be compared.")
            )
        labels = list(model.data.xnames)[: model.exog.shape[1]]
        # An unused level or an empty cell gives a column of zeros, which R drops or calls aliased.
        filled = model.exog.any(axis=0)
        columns = np.flatnonzero(filled)
        empty = listed(labels[at] for at in np.flatnonzero(~filled))
        note = Message("Python's columns of zeros are left out: {}", empty) if empty else None
        if isinstance(model.data.orig_exog, pd.DataFrame | pd.Series) and all(map(_is_name, labels)):
            return cls(columns, [labels[at] for at in columns], note)
        if intercept:
            columns = columns[np.argsort(columns != model.data.const_idx, kind="stable")]
        return cls(columns, None, note)

    def take(self, values: Any) -> Floats:
        return floats(values)[self.columns]


def is_penalised(result: Any) -> bool:
    return type(result).__name__.startswith(("Regularized", "L1"))


def hint_at_options(sheet: Sheet, result: Any) -> None:
    """Name the options of the fit that move it away from R's."""
    if is_penalised(result):
        template = "fit_regularized penalises the estimates and R does not; use fit"
        sheet.hint("estimate", "shrinkage", Message(template))
    elif result.cov_type != "nonrobust":
        text = Message(
            "Python's standard errors are cov_type={!r}; R's are the classical ones", Words(result.cov_type)
        )
        sheet.hint("std_error", "covariance", text)
    if hasattr(result, "constraints"):
        sheet.hint(
            "estimate", "constraint", Message("fit_constrained holds the estimates to a constraint; use fit")
        )
    elif not has_converged(result):
        sheet.hint("estimate", "convergence", Message("statsmodels did not converge; raise maxiter"))


def hint_at_conditioning(sheet: Sheet, result: Any, design: Design, terms: Terms) -> None:
    """On columns of very different scales, statsmodels' pinv loses digits, or a column. R's QR does not."""
    in_r = sheet.in_r
    gap = terms.distance(in_r.get("estimate"), design.take(result.params), in_r.get("std_error"))
    if "estimate" not in in_r or not terms.complete or in_r["estimate"][terms.kept].isna().any():
        return
    x = result.model.exog[:, design.columns]
    condition = np.sqrt(np.linalg.cond(x.T @ x))  # cheap, and right up to the threshold
    if not condition > _ILL_CONDITIONED or len(x) != in_r.get("rows_used"):
        return
    independent = np.linalg.matrix_rank(x / np.abs(x).max(axis=0)) == x.shape[1]
    if independent and (gap < tolerances.NEAR or np.linalg.matrix_rank(x) < x.shape[1]):
        text = Message("pinv loses digits at a condition number above 1e7; centre and rescale the columns")
        for name in ("estimate", "std_error"):
            sheet.hint(name, "conditioning", text)


def has_converged(result: Any) -> bool:
    report = getattr(result, "mle_retvals", None) or {}
    # BFGS also reports failure at the optimum itself, when rounding keeps it from a tight gtol.
    is_level = report.get("warnflag") == 2 and "Hinv" in report and largest(report["gopt"]) < _DEFAULT_GTOL
    return is_level or bool(report.get("converged", getattr(result, "converged", True)))


def _is_name(label: Any) -> bool:
    return isinstance(label, str) and not label.isdigit()
