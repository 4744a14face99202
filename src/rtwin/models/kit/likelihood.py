"""A generalised linear model as Python specified it, and R's summary of it at given estimates."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import linalg, special, stats
from statsmodels.genmod import families

from rtwin.models.kit.distributions import name_of_power
from rtwin.models.kit.sheet import Floats


@dataclass(frozen=True)
class Likelihood:
    """The data, family and link of Python's model. Nothing here comes from R."""

    x: Floats
    y: Floats  # a share, for the binomial
    offset: Floats
    weights: Floats
    trials: Floats
    family: Any  # statsmodels'

    @property
    def name(self) -> str:
        """The family, as R calls it."""
        kind = type(self.family).__name__
        if kind == "Tweedie":
            return name_of_power(self.family.var_power)
        special_names = {"Gamma": "Gamma", "InverseGaussian": "inverse.gaussian"}
        return (special_names | {"NegativeBinomial": "Negative Binomial"}).get(kind, kind.lower())

    @property
    def prior(self) -> Floats:
        return self.weights * self.trials

    def mean(self, estimates: Floats) -> Floats:
        return self.family.link.inverse(self.x @ estimates + self.offset)

    def deviance(self, mean: Floats) -> float:
        return float(self.family.deviance(self.y, mean, self.prior))

    def pearson(self, mean: Floats) -> float:
        return float(np.sum(self.prior * (self.y - mean) ** 2 / self.family.variance(mean)))

    def unscaled_errors(self, estimates: Floats) -> Floats:
        """Standard errors from the expected information, at a dispersion of 1."""
        inverse = linalg.solve_triangular(self._root(estimates), np.eye(len(estimates)), check_finite=False)
        return np.linalg.norm(inverse, axis=1)

    def optimum(
        self, start: Floats, dispersion: float, *, free_theta: bool = False
    ) -> tuple["Likelihood", Floats] | None:
        """Fisher scoring from `start` until the estimates settle; None if they do not."""
        model, estimates, root, last = self, start, self._root(start), np.inf
        if not (np.isfinite(root).all() and np.diag(root).all()):
            return None
        for _ in range(200):
            mean = model.mean(estimates)
            whitened = linalg.solve_triangular(root, model.score(estimates), trans="T", check_finite=False)
            estimates = estimates + linalg.solve_triangular(root, whitened, check_finite=False)
            size = np.linalg.norm(whitened) / np.sqrt(dispersion)
            if free_theta:
                theta, step = model._theta_step(mean)
                family = families.NegativeBinomial(self.family.link, 1 / theta)
                model, size = replace(model, family=family), size + step
            if not np.isfinite(size):
                return None
            if size < 1e-13 or last <= size < 1e-8:
                return model, estimates
            last = size
        return None

    def null_deviance(self, intercept: bool) -> float:
        """That of the offset alone, with an intercept if the model has one."""
        null = replace(self, x=np.ones((len(self.y), 1)))
        if not intercept:
            return self.deviance(null.mean(np.zeros(1)))
        overall = np.average(self.y, weights=self.prior)
        if not self.offset.any():
            return self.deviance(np.full(len(self.y), overall))
        level = np.atleast_1d(self.family.link(overall) - np.average(self.offset, weights=self.prior))
        for _ in range(100):
            step = null.score(level) * null.unscaled_errors(level) ** 2
            level = level + step
            if abs(step[0]) <= 1e-12 * abs(level[0]):
                break
        return self.deviance(null.mean(level))

    def log_likelihood(self, mean: Floats) -> float:
        """As R defines it: a dispersion is taken as the mean deviance."""
        y, weights, deviance = self.y, self.prior, self.deviance(mean)
        dispersion = deviance / weights.sum()
        match self.name:
            case "gaussian":
                return float(stats.norm.logpdf(y, mean, np.sqrt(deviance / len(y) / weights)).sum())
            case "binomial":
                # With no trials given, R takes the weights for them.
                trials = self.trials if (self.trials > 1).any() else weights
                each = stats.binom.logpmf(np.round(trials * y), np.round(trials), mean) / trials
            case "poisson":
                each = stats.poisson.logpmf(y, mean)
            case "Gamma":
                each = stats.gamma.logpdf(y, 1 / dispersion, scale=mean * dispersion)
            case "inverse.gaussian":
                each = stats.invgauss.logpdf(y, mean * dispersion, scale=1 / dispersion)
            case _:
                each = self.family.loglike_obs(y, mean)
        return float(weights @ each)

    def _slope(self, estimates: Floats) -> Floats:
        return self.family.link.inverse_deriv(self.x @ estimates + self.offset)

    def score(self, estimates: Floats) -> Floats:
        mean = self.mean(estimates)
        return self.x.T @ (self.prior * (self.y - mean) * self._slope(estimates) / self.family.variance(mean))

    def _root(self, estimates: Floats) -> Floats:
        """The triangular square root of the expected information."""
        working = self.prior * self._slope(estimates) ** 2 / self.family.variance(self.mean(estimates))
        return np.asarray(np.linalg.qr(self.x * np.sqrt(working)[:, None], mode="r"))

    def _theta_step(self, mean: Floats) -> tuple[float, float]:
        """Newton's next negative binomial theta, and the step to it in standard errors."""
        y, theta = self.y, 1 / self.family.alpha
        excess = (mean - y) / (mean + theta)
        slope = special.digamma(y + theta) - special.digamma(theta) - np.log1p(mean / theta) + excess
        bend = special.polygamma(1, theta) - special.polygamma(1, y + theta)
        bend += (excess - mean / theta) / (mean + theta)
        score, information = self.prior @ slope, self.prior @ bend
        return theta + score / information, abs(score) / np.sqrt(information)
