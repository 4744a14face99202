"""Standard errors that R and Python define differently."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from rtwin.message import Message, Words
from rtwin.models.kit.kinds import is_a, libraries
from rtwin.models.kit.reported import edits
from rtwin.models.kit.sheet import Floats, floats, noted
from rtwin.values import RModel

_EXPECTED = Message("from the expected information, as in R; statsmodels has only the observed")

_BY_LIKELIHOOD = ("statsmodels.GLM", "statsmodels.Logit", "statsmodels.Poisson")


def as_r_defines(in_r: RModel, result: Any) -> tuple[Floats, str] | None:
    """The fit's classical standard errors by R's definition, and a note. None if they need no conversion.

    The rule depends on the two classes alone. A bare table does not name its model, so it is taken to be
    that of the first R class listed for Python's.
    """
    if "statsmodels" not in libraries(result) or getattr(result, "cov_type", "nonrobust") != "nonrobust":
        return None
    if getattr(result, "normalized_cov_params", None) is None:
        return None
    r_class, errors = model_class(in_r), None
    note: str | None = None
    for kinds, r_classes, convert, why in _CONVERSIONS:
        if is_a(result, *(f"statsmodels.{kind}" for kind in kinds)) and r_class in (None, *r_classes):
            try:
                errors, note = convert(result) + edits(result, "bse"), why
            except np.linalg.LinAlgError:
                return None
    is_least_squares = is_a(result, "statsmodels.OLS", "statsmodels.WLS")
    if r_class == "fixest" and in_r.details.get("adjusts_errors", True) and not is_least_squares:
        rows, count = result.model.exog.shape
        errors = (floats(result.bse) if errors is None else errors) * np.sqrt((rows - 1) / (rows - count))
        note = noted(note, Message("with fixest's (n - 1) / (n - k)"))
    return None if errors is None or note is None else (errors, note)


def model_class(in_r: RModel) -> str | None:
    """The class of R's model. None for a table that does not say."""
    return in_r.r_class[0] if in_r.family == "generic" else in_r.details.get("model_class")


def without_rows_correction(result: Any) -> Floats | None:
    """A glm's clustered errors with G / (G - 1) alone, which is the default of R's vcovCL for a glm."""
    if not is_a(result, *_BY_LIKELIHOOD) or result.cov_type != "cluster":
        return None
    rows, count = len(result.model.exog), len(result.params)
    is_corrected = result.cov_kwds.get("use_correction", True)
    return floats(result.bse) * np.sqrt((rows - count) / (rows - 1)) if is_corrected else None


def by_options(result: Any) -> Iterator[tuple[str, Floats]]:
    """Options of the fit that change only its standard errors, and the errors that each would give."""
    if is_a(result, "statsmodels.OLS", "statsmodels.WLS"):
        yield Words('cov_type="nonrobust"'), np.sqrt(np.diag(result.normalized_cov_params) * result.scale)
        for name in ("HC0", "HC1", "HC2", "HC3"):
            yield Words(f'cov_type="{name}"'), floats(getattr(result, f"{name}_se"))
        yield from _by_keywords(result)
    elif is_a(result, *_BY_LIKELIHOOD):
        yield Words('cov_type="nonrobust"'), np.sqrt(np.diag(result.normalized_cov_params) * result.scale)
        yield Words('cov_type="HC0"'), np.sqrt(np.diag(_white(result)))
    elif is_a(result, "statsmodels.ARIMA", "statsmodels.SARIMAX"):
        yield Words('cov_type="approx"'), np.sqrt(np.diag(result.cov_params_approx))
    elif is_a(result.model if "linearmodels" in libraries(result) else None, *_LINEARMODELS):
        for name in ("unadjusted", "robust"):
            for debiased in (True, False):
                again = result.model.fit(cov_type=name, debiased=debiased)
                yield Words(f'cov_type="{name}", debiased={debiased}'), floats(again.std_errors)


def ignored_option(result: Any) -> str | None:
    """What to say of a fit that was asked for a covariance that it does not compute."""
    if not is_a(result, *_BY_LIKELIHOOD) or result.cov_type not in ("HC1", "HC2", "HC3"):
        return None
    if not np.allclose(result.cov_params(), _white(result), 1e-9, 0):
        return None
    return Message(
        'outside least squares, statsmodels gives HC0 for cov_type="{}"; compare it with R\'s type = "HC0"',
        Words(result.cov_type),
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
        yield Words(f"{changed} in cov_kwds"), floats(again.bse)


def _from_information(information: Floats) -> Floats:
    return np.sqrt(np.diag(np.linalg.inv(information)))


def _white(result: Any) -> Floats:
    """White's covariance, HC0."""
    estimates = floats(result.params)
    scores, bread = result.model.score_obs(estimates), np.linalg.pinv(result.model.hessian(estimates))
    return bread @ scores.T @ scores @ bread


def _expected(result: Any) -> Floats:
    """Of a probit or negative binomial regression. R takes theta as known, so alpha's error stays."""
    from rtwin.models.kit.glm_families import negative_binomial_form
    from rtwin.models.kit.likelihood import Likelihood

    errors, count = floats(result.bse).copy(), result.model.exog.shape[1]
    if not is_a(result, "statsmodels.Probit") and negative_binomial_form(result) not in ("nb2", "geometric"):
        return errors  # not R's model, as the estimates will show
    likelihood, _ = Likelihood.of(result, np.arange(count))
    errors[:count] = likelihood.unscaled_errors(floats(result.params)[:count])
    return errors


def _whole_hessian(result: Any) -> Floats:
    """By central differences. Steps of a hundredth of a standard error suit parameters of any size."""
    estimates, sizes, height = floats(result.params), floats(result.bse) / 100, result.model.loglike
    steps, hessian = np.diag(sizes), np.empty((len(sizes), len(sizes)))
    for i, j in zip(*np.triu_indices(len(sizes)), strict=True):
        corners = (
            a * b * height(estimates + a * steps[i] + b * steps[j]) for a, b in product((1, -1), repeat=2)
        )
        hessian[i, j] = hessian[j, i] = sum(corners) / (4 * sizes[i] * sizes[j])
    return _from_information(-hessian)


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
# statsmodels' models, the R classes that define their errors differently, the conversion, and its note.
_CONVERSIONS = (
    (
        ("Probit", "NegativeBinomial", "NegativeBinomialP"),
        ("glm", "negbin", "gam", "fixest"),
        _expected,
        _EXPECTED,
    ),
    (("BetaModel",), ("betareg",), _beta_expected, _EXPECTED),
    (
        ("ZeroInflatedPoisson", "ZeroInflatedNegativeBinomialP"),
        ("zeroinfl",),
        _whole_hessian,
        Message("from the whole Hessian, as in R; statsmodels' is zero between the two parts"),
    ),
    (
        ("RLM",),
        ("rlm",),
        _huber_corrected,
        Message("Huber's correction with n - 1, as in R, where statsmodels has n"),
    ),
)
