"""The family and link of a generalised linear model, as functions.

A statsmodels GLM carries them. Logit, Poisson and the like do not, so they are written here. That
needs no import of statsmodels, which may be installed only in the port's Python.
"""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from rtwin.errors import RtwinError
from rtwin.message import Message, Words
from rtwin.models.kit.distributions import family_of, link_of
from rtwin.models.kit.kinds import is_a
from rtwin.models.kit.sheet import Floats, floats

Transform = Callable[[Floats], Floats]

_EPSILON = float(np.finfo(float).eps)  # R and statsmodels both keep a probability this far from 0 and 1


@dataclass(frozen=True)
class Link:
    name: str  # R's
    forward: Transform
    inverse: Transform
    slope: Transform  # of the inverse


@dataclass(frozen=True)
class GlmFamily:
    name: str  # R's
    link: Link
    variance: Transform
    deviance: Callable[[Floats, Floats, Floats], Any]  # of the response, the mean and the weights
    log_density: Callable[[Floats, Floats], Floats] | None = None  # for a family that R's glm lacks
    alpha: float = np.nan  # of the negative binomial


def _probability(values: Floats) -> Floats:
    return np.clip(values, _EPSILON, 1 - _EPSILON)


_IDENTITY = Link("identity", np.asarray, np.asarray, np.ones_like)
_LOG = Link("log", np.log, np.exp, np.exp)
_LOGIT = Link("logit", special.logit, special.expit, lambda x: special.expit(x) * special.expit(-x))
_PROBIT = Link("probit", special.ndtri, special.ndtr, lambda x: np.exp(-(x**2) / 2) / np.sqrt(2 * np.pi))


def family_of_fit(result: Any) -> GlmFamily:
    model = result.model
    if is_a(result, "statsmodels.GLM"):
        family = copy.copy(model.family)
        family.n = 1  # a Binomial remembers its trials, which Likelihood counts among the weights
        link = Link(link_of(family.link), family.link, family.link.inverse, family.link.inverse_deriv)
        alpha = getattr(family, "alpha", np.nan)
        return GlmFamily(family_of(family), link, family.variance, family.deviance, family.loglike_obs, alpha)
    if is_a(result, "statsmodels.Logit", "statsmodels.Probit"):
        return _binomial(_LOGIT if is_a(result, "statsmodels.Logit") else _PROBIT)
    if is_a(result, "statsmodels.Poisson"):
        return GlmFamily("poisson", _LOG, np.asarray, lambda y, mean, w: 2 * w @ special.kl_div(y, mean))
    if is_a(result, "statsmodels.OLS", "statsmodels.WLS"):
        return GlmFamily("gaussian", _IDENTITY, np.ones_like, lambda y, mean, w: w @ (y - mean) ** 2)
    form = negative_binomial_form(result)
    if form not in ("nb2", "geometric"):
        template = "R's negative binomial has the variance mu + mu^2/theta, which is nb2, not {}."
        raise RtwinError(Message(template, Words(form)))
    return negative_binomial(floats(result.params)[-1] if form == "nb2" else 1.0)


def negative_binomial_form(result: Any) -> str:
    return getattr(result.model, "loglike_method", None) or f"nb{result.model.parameterization:g}"


def _binomial(link: Link) -> GlmFamily:
    def deviance(y: Floats, mean: Floats, weights: Floats) -> Any:
        mean = _probability(mean)
        return 2 * weights @ (special.rel_entr(y, mean) + special.rel_entr(1 - y, 1 - mean))

    return GlmFamily("binomial", link, lambda mean: _probability(mean) * (1 - _probability(mean)), deviance)


def negative_binomial(alpha: float, link: Link = _LOG) -> GlmFamily:
    theta = 1 / alpha

    def deviance(y: Floats, mean: Floats, weights: Floats) -> Any:
        return 2 * weights @ (special.rel_entr(y, mean) - (y + theta) * np.log1p((y - mean) / (mean + theta)))

    def log_density(y: Floats, mean: Floats) -> Floats:
        ways = special.gammaln(y + theta) - special.gammaln(theta) - special.gammaln(y + 1)
        return ways + special.xlogy(y, mean / (mean + theta)) - theta * np.log1p(mean / theta)

    return GlmFamily(
        "Negative Binomial", link, lambda mean: mean + alpha * mean**2, deviance, log_density, alpha
    )
