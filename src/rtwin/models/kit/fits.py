"""A fit of statsmodels, lifelines, linearmodels or pyfixest, read into one form: as it reports itself."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from rtwin.errors import RtwinError
from rtwin.message import Message, Words
from rtwin.models.kit.design import has_converged, is_penalised
from rtwin.models.kit.distributions import link_of
from rtwin.models.kit.kinds import is_a, kind, libraries
from rtwin.models.kit.sheet import UNDERFLOW, Floats, Sheet, floats, largest
from rtwin.models.kit.wald import COLUMNS, DEFAULT_LEVEL

FITS = ("statsmodels.*", "lifelines.*", "linearmodels.*", "pyfixest.*")
_BY_SUBTRACTION = 2 * float(np.finfo(float).eps)  # of a p-value computed as 2 (1 - F)


@dataclass(frozen=True)
class Fit:
    """None stands for what the library does not report."""

    table: pd.DataFrame  # a row for each parameter, numbered if they have no names
    rows: float | None
    log_likelihood: float | None
    fitted: Floats | None
    df_residual: float | None
    covariance: str | None  # the library's name for its kind of standard errors
    t_tests: bool
    iterative: bool
    converged: bool = True
    penalised: bool = False
    p_floor: float = UNDERFLOW  # the least p-value that the library can tell from 0
    events: int | None = None  # of a survival model
    level: float | None = None  # of its limits, where that was fixed when it was fitted


def read_fit(result: Any, level: float = DEFAULT_LEVEL) -> Fit:
    """Its limits are at `level`, if they can be asked for. Raises RtwinError if it has no estimates."""
    library = next((name for name in _READERS if name in libraries(result)), None)
    if library is not None:
        # Each library also has objects with parameters and no such table: curves, smoothers, several fits.
        with (
            warnings.catch_warnings(),
            np.errstate(all="ignore"),
            suppress(AttributeError, KeyError, TypeError),
        ):
            warnings.simplefilter("ignore")
            return _READERS[library](result, level)
    template = (
        "The {} has no one table of estimates. Pass a single fitted regression, or a dict of R's fields."
    )
    raise RtwinError(Message(template, Words(kind(result))))


def add_level(sheet: Sheet, fit: Fit, level: float = DEFAULT_LEVEL) -> None:
    """Compare the level of the limits, if Python's fit has a fixed one. `level` is R's."""
    if fit.level is not None:
        sheet.setting("conf_level", fit.level, Message("pass alpha={}", Words(f"{1 - level:.6g}")), r=level)


def add_penalty(sheet: Sheet) -> None:
    """Python's fit is penalised, beside an R table that cannot say whether its own is."""
    sheet.setting("penalty", "some", Message("Python's fit has one, and nothing shows one in R's"), r="none")


def has_estimates(result: Any) -> bool:
    """Whether it is a regression's result or, so that this can be said, a model yet to be fitted."""
    return any(hasattr(result, name) for name in ("params", "params_", "coef", "fit"))


def _statsmodels(result: Any, level: float) -> Fit:
    model, estimates = result.model, floats(result.params)
    if estimates.ndim > 1:
        raise RtwinError(
            Message("The {} has a column of estimates for each of several equations.", Words(kind(result)))
        )
    columns = [
        estimates,
        *(_attempt(partial(getattr, result, name)) for name in ("bse", "tvalues", "pvalues")),
    ]
    limits = _attempt(lambda: floats(result.conf_int(alpha=1 - level)))
    rows = _attempt(lambda: result.nobs) or _attempt(lambda: len(model.endog))
    return Fit(
        _table(_statsmodels_names(result, len(estimates)), columns, limits),
        rows,
        _attempt(lambda: float(result.llf)),
        _attempt(lambda: floats(result.fittedvalues)),
        _attempt(lambda: float(result.df_resid)),
        getattr(result, "cov_type", None),
        t_tests=bool(getattr(result, "use_t", False)),
        iterative=not _is_least_squares(result),
        converged=has_converged(result),
        penalised=is_penalised(result),
        events=_attempt(lambda: int(np.count_nonzero(model.status))),
    )


def _is_least_squares(result: Any) -> bool:
    if is_a(result, "statsmodels.GLM"):
        family = result.model.family
        return type(family).__name__ == "Gaussian" and link_of(family.link) == "identity"
    return is_a(result, "statsmodels.OLS", "statsmodels.WLS", "statsmodels.GLS", "statsmodels.IV2SLS")


def _statsmodels_names(result: Any, count: int) -> list[str] | None:
    """The parameters' names, unless statsmodels made them up for the columns of a bare array."""
    data = getattr(result.model, "data", None)
    if isinstance(result.params, pd.Series):
        names = list(result.params.index)
    else:
        names = list(getattr(result.model, "param_names", None) or result.model.exog_names or ())
    is_bare = isinstance(getattr(data, "orig_exog", None), np.ndarray) and "x1" in names
    return None if is_bare or len(names) != count else names


def _lifelines(fitter: Any, level: float) -> Fit:
    summary = fitter.summary
    names = list(summary.index)
    if isinstance(summary.index, pd.MultiIndex):
        # The parameter that the covariates act on comes first, and its terms go by their own names.
        main = getattr(fitter, "_primary_parameter_name", None)
        names = [term if parameter == main else f"{parameter}:{term}" for parameter, term in names]
    limits = floats(summary.filter(regex="^coef (lower|upper) "))
    robust = getattr(fitter, "robust", False) or getattr(fitter, "cluster_col", None)
    return Fit(
        _table(names, [summary[name] for name in ("coef", "se(coef)", "z", "p")], limits),
        len(fitter.event_observed),
        _attempt(lambda: float(fitter.log_likelihood_)),
        None,
        None,
        "robust" if robust else "nonrobust",
        t_tests=False,
        iterative=True,
        penalised=bool(largest(getattr(fitter, "penalizer", 0))),
        events=int(np.count_nonzero(fitter.event_observed)),
        level=1 - fitter.alpha,
    )


def _linearmodels(result: Any, level: float) -> Fit:
    columns = [result.params, result.std_errors, result.tstats, result.pvalues]
    return Fit(
        _table(list(result.params.index), columns, floats(result.conf_int(level))),
        result.nobs,
        _attempt(lambda: float(result.loglik)),
        _attempt(lambda: floats(result.fitted_values)[:, 0]),
        _attempt(lambda: float(result.df_resid)),
        _attempt(lambda: result.cov_type) or _attempt(lambda: result._cov_type.lower()),
        t_tests=bool(getattr(result, "debiased", getattr(result, "_debiased", False))),
        iterative=is_a(result.model, "linearmodels.IVGMMCUE"),
        p_floor=_BY_SUBTRACTION,
    )


def _pyfixest(fit: Any, level: float) -> Fit:
    columns = [fit.coef(), fit.se(), fit.tstat(), fit.pvalue()]
    least_squares = is_a(fit, "pyfixest.Feols", "pyfixest.Feiv")
    return Fit(
        _table(list(fit.coef().index), columns, floats(fit.confint(alpha=1 - level))),
        fit._N,
        _attempt(lambda: float(fit._loglik)),
        None,
        None,
        getattr(fit, "_vcov_type_detail", None),
        t_tests=least_squares,
        # Several fixed effects are absorbed by iteration, even for least squares.
        iterative=not least_squares or getattr(fit, "_n_fe", 0) > 1,
        p_floor=_BY_SUBTRACTION,
    )


def _table(names: list[Any] | None, columns: list[Any], limits: Floats | None) -> pd.DataFrame:
    columns = [*columns, *((None, None) if limits is None else limits.T)]
    found = {
        name: floats(column) for name, column in zip(COLUMNS, columns, strict=True) if column is not None
    }
    named = names is not None and all(isinstance(name, str) and not name.isdigit() for name in names)
    return pd.DataFrame(found, names if named else None)


def _attempt(read: Callable[[], Any]) -> Any:
    """None for what a result lacks. The libraries say so by several kinds of error."""
    try:
        return read()
    except (AttributeError, NotImplementedError, TypeError, ValueError):
        return None


_READERS = {
    "statsmodels": _statsmodels,
    "lifelines": _lifelines,
    "linearmodels": _linearmodels,
    "pyfixest": _pyfixest,
}
