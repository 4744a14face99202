"""Standard errors that differ by definition: converted where Python has no option for R's, else named."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from typing import Any

import numpy as np

from rtwin.models.kit.kinds import is_a, libraries
from rtwin.models.kit.reported import edits
from rtwin.models.kit.sheet import Floats, floats

_EXPECTED = "from the expected information, as in R; statsmodels has only the observed"

_BY_LIKELIHOOD = ("statsmodels.GLM", "statsmodels.Logit", "statsmodels.Poisson")


def by_other_definitions(result: Any, r_class: str) -> Iterator[tuple[Floats, str]]:
    """The fit's standard errors as R's packages define them, where no option gives those; and a note."""
    if "statsmodels" not in libraries(result):
        return
    cov_type = getattr(result, "cov_type", "nonrobust")
    if (
        cov_type == "cluster"
        and is_a(result, *_BY_LIKELIHOOD)
        and result.cov_kwds.get("use_correction", True)
    ):
        rows, count = len(result.model.exog), len(result.params)
        note = "with G / (G - 1) alone, as vcovCL has for a glm; statsmodels adds (n - 1) / (n - k)"
        yield floats(result.bse) * np.sqrt((rows - count) / (rows - 1)), note
    if cov_type != "nonrobust":
        return
    if getattr(result, "normalized_cov_params", None) is None:
        return
    for kinds, convert, note in _CONVERSIONS:
        if is_a(result, *(f"statsmodels.{kind}" for kind in kinds)):
            with suppress(np.linalg.LinAlgError):
                yield convert(result) + edits(result, "bse"), note
    if r_class == "fixest" and not is_a(result, "statsmodels.OLS", "statsmodels.WLS"):
        rows, count = result.model.exog.shape
        yield floats(result.bse) * np.sqrt((rows - 1) / (rows - count)), "with fixest's (n - 1) / (n - k)"


def by_options(result: Any) -> Iterator[tuple[str, Floats]]:
    """Options of the fit that change only its standard errors, and the errors that each would give."""
    if is_a(result, "statsmodels.OLS", "statsmodels.WLS"):
        yield 'cov_type="nonrobust"', np.sqrt(np.diag(result.normalized_cov_params) * result.scale)
        for name in ("HC0", "HC1", "HC2", "HC3"):
            yield f'cov_type="{name}"', floats(getattr(result, f"{name}_se"))
        yield from _by_keywords(result)
    elif is_a(result, *_BY_LIKELIHOOD):
        from statsmodels.stats.sandwich_covariance import cov_white_simple

        yield 'cov_type="nonrobust"', np.sqrt(np.diag(result.normalized_cov_params) * result.scale)
        yield 'cov_type="HC0"', np.sqrt(np.diag(cov_white_simple(result, use_correction=False)))
    elif is_a(result, "statsmodels.ARIMA", "statsmodels.SARIMAX"):
        yield 'cov_type="approx"', np.sqrt(np.diag(result.cov_params_approx))
    elif is_a(result.model if "linearmodels" in libraries(result) else None, *_LINEARMODELS):
        for name in ("unadjusted", "robust"):
            for debiased in (True, False):
                again = result.model.fit(cov_type=name, debiased=debiased)
                yield f'cov_type="{name}", debiased={debiased}', floats(again.std_errors)


def ignored_option(result: Any) -> str | None:
    """What to say of a fit that was asked for a covariance that it does not compute."""
    if not is_a(result, *_BY_LIKELIHOOD) or result.cov_type not in ("HC1", "HC2", "HC3"):
        return None
    from statsmodels.stats.sandwich_covariance import cov_white_simple

    if not np.allclose(result.cov_params(), cov_white_simple(result, use_correction=False), 1e-9, 0):
        return None
    return (
        f'outside least squares, statsmodels gives HC0 for cov_type="{result.cov_type}"; '
        'compare it with R\'s type = "HC0"'
    )


def _by_keywords(result: Any) -> Iterator[tuple[str, Floats]]:
    """Clustered or Newey-West errors with and without their correction, and the latter at nearby lags."""
    given = result.cov_kwds
    tries: list[dict[str, Any]] = []
    if result.cov_type == "cluster":
        tries = [{}]
    elif result.cov_type == "HAC":
        tries = [{"maxlags": lags} for lags in range(max(given["maxlags"] - 3, 0), given["maxlags"] + 4)]
    kept = {"groups": given["groups"]} if result.cov_type == "cluster" else {}
    for keywords, corrected in product(tries, (True, False)):
        changed = keywords | {"use_correction": corrected}
        again = result.get_robustcov_results(result.cov_type, **kept, **changed)
        yield f"{changed} in cov_kwds", floats(again.bse)


def _from_information(information: Floats) -> Floats:
    return np.sqrt(np.diag(np.linalg.inv(information)))


def _expected(result: Any) -> Floats:
    """Of a probit or negative binomial regression. R takes theta as known, so alpha's error stays."""
    from scipy import stats

    model, errors = result.model, floats(result.bse).copy()
    if is_a(result, "statsmodels.Probit"):
        predictor = floats(result.fittedvalues)
        weights = stats.norm.pdf(predictor) ** 2 / (stats.norm.cdf(predictor) * stats.norm.sf(predictor))
    else:
        mean = floats(result.predict())
        weights = mean / (1 + floats(result.params)[-1] * mean)
    errors[: model.exog.shape[1]] = _from_information(model.exog.T @ (weights[:, None] * model.exog))
    return errors


def _whole_hessian(result: Any) -> Floats:
    from statsmodels.tools.numdiff import approx_hess3

    # Steps of a hundredth of a standard error suit parameters of any size.
    estimates = floats(result.params)
    return _from_information(-approx_hess3(estimates, result.model.loglike, floats(result.bse) / 100))


def _beta_expected(result: Any) -> Floats:
    """From the beta distribution's information for its mean and precision, through both links."""
    from scipy.special import polygamma

    model, count = result.model, result.model.exog.shape[1]
    x, z = floats(model.exog), floats(model.exog_precision).reshape(len(model.exog), -1)
    of_mean, of_precision = x @ floats(result.params)[:count], z @ floats(result.params)[count:]
    mean, precision = model.link.inverse(of_mean), model.link_precision.inverse(of_precision)
    x = x * model.link.inverse_deriv(of_mean)[:, None]
    z = z * model.link_precision.inverse_deriv(of_precision)[:, None]
    a, b = polygamma(1, mean * precision), polygamma(1, (1 - mean) * precision)
    means = x.T * precision**2 * (a + b) @ x
    both = x.T * precision * (mean * a - (1 - mean) * b) @ z
    precisions = z.T * (mean**2 * a + (1 - mean) ** 2 * b - polygamma(1, precision)) @ z
    return _from_information(np.block([[means, both], [both.T, precisions]]))


def _huber_corrected(result: Any) -> Floats:
    """Huber's correction is 1 + p var(psi') / (n mean(psi')^2). MASS's variance divides by n - 1."""
    slopes, rows = result.model.M.psi_deriv(floats(result.sresid)), result.nobs
    share = len(result.params) * np.var(slopes) / (rows * np.mean(slopes) ** 2)
    return floats(result.bse) * (1 + share * rows / (rows - 1)) / (1 + share)


_LINEARMODELS = [
    f"linearmodels.{name}"
    for name in (
        "IV2SLS",
        "IVLIML",
        "PanelOLS",
        "PooledOLS",
        "BetweenOLS",
        "RandomEffects",
        "FirstDifferenceOLS",
    )
]
_CONVERSIONS = (
    (("Probit", "NegativeBinomial", "NegativeBinomialP"), _expected, _EXPECTED),
    (("BetaModel",), _beta_expected, _EXPECTED),
    (
        ("ZeroInflatedPoisson", "ZeroInflatedNegativeBinomialP"),
        _whole_hessian,
        "from the whole Hessian, as in R; statsmodels' is zero between the two parts",
    ),
    (("RLM",), _huber_corrected, "Huber's correction with n - 1, as in R, where statsmodels has n"),
)
