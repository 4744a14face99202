"""A dict of an iterative fit's fields, compared with R's with the tolerances that a fit would get."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rtwin.message import Message, Words
from rtwin.models.kit import tolerances
from rtwin.models.kit.coefficients import add_coefficients, add_fitted, add_likelihood
from rtwin.models.kit.sheet import Sheet, floats
from rtwin.models.kit.wald import COLUMNS
from rtwin.values import RModel


def pair_dict(in_r: RModel, values: Mapping[str, Any], *, variances: tuple[str, ...] = ()) -> Sheet:
    """Each of R's fields against the entry of its name. `variances` names those that get 1e-3.

    A field that the dict lacks is listed, or is an error if the family requires it.
    """
    sheet = Sheet(in_r)
    for name in values:
        if name not in in_r:
            sheet.require(
                name,
                Message("R's {} has no such field, only {}", Words(in_r.r_class[0]), Words(", ".join(in_r))),
            )
    by_term = {name: _by_term(values[name]) for name in COLUMNS if name in values and name in in_r}
    for name, value in values.items():
        if name in by_term or name not in in_r:
            continue
        if name in ("log_likelihood", "aic", "bic", "deviance"):
            add_likelihood(sheet, **{name: value})
        elif name == "fitted":
            add_fitted(sheet, value, np.sqrt(in_r.get("residual_variance", np.var(floats(in_r[name])))))
        elif name in variances:
            sheet.add(name, value, rtol=tolerances.VARIANCES)
        elif isinstance(in_r[name], str | bool | int):
            sheet.setting(name, value)
        else:
            sheet.add(name, value)
    if by_term:
        add_coefficients(sheet, pd.DataFrame(by_term))
    return sheet


def _by_term(values: Any) -> pd.Series:
    return (
        pd.Series(values, dtype=float)
        if isinstance(values, Mapping | pd.Series)
        else pd.Series(floats(values))
    )
