"""A generalised linear model as Python specified it, and R's summary of it at given estimates."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, special, stats

from rtwin.models.kit.glm_families import GlmFamily, family_of_fit, negative_binomial
from rtwin.models.kit.kinds import is_a
from rtwin.models.kit.sheet import Floats, floats

# Steps are measured in standard errors. They end below _SETTLED, or where rounding stops them from shrinking.
_SETTLED, _ROUNDING = 1e-13, 1e-8
_MOST_STEPS = 200


@dataclass(frozen=True)
class Likelihood:
    """The data, family and link of Python's model. Nothing here comes from R."""

    x: Floats
    y: Floats  # a share, for the binomial
    offset: Floats
    weights: Floats
    trials: Floats
    family: GlmFamily

    @classmethod
    def of(cls, result: Any, columns: Any) -> tuple["Likelihood", NDArray[np.bool_]]:
        """That of a statsmodels fit's rows that have weight, and which those are. R counts no others."""
        model, rows = result.model, len(result.model.endog)

        def by_row(name: str, default: float) -> Floats:
            values = getattr(model, name, None)
            return np.broadcast_to(floats(default if values is None else values), rows)

        weights = by_row("iweights" if is_a(result, "statsmodels.GLM") else "weights", 1)
        trials = by_row("n_trials", 1)
        used = weights * trials > 0
        offset = by_row("offset", 0) + by_row("exposure", 0)  # statsmodels keeps the exposure's logarithm
        x, y = floats(model.exog)[np.ix_(used, columns)], floats(model.endog)[used]
        return cls(x, y, offset[used], weights[used], trials[used], family_of_fit(result)), used

    @property
    def name(self) -> str:
        return self.family.name

    @property
    def has_dispersion(self) -> bool:
        """Whether R counts the dispersion as a parameter."""
        return self.name in ("gaussian", "Gamma", "inverse.gaussian")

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
        for _ in range(_MOST_STEPS):
            mean = model.mean(estimates)
            whitened = linalg.solve_triangular(root, model.score(estimates), trans="T", check_finite=False)
            estimates = estimates + linalg.solve_triangular(root, whitened, check_finite=False)
            size = np.linalg.norm(whitened) / np.sqrt(dispersion)
            if free_theta:
                theta, step = model._theta_step(mean)
                family = negative_binomial(1 / theta, self.family.link)
                model, size = replace(model, family=family), size + step
            if not np.isfinite(size):
                return None
            if size < _SETTLED or last <= size < _ROUNDING:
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
        level = np.atleast_1d(
            self.family.link.forward(np.array(overall)) - np.average(self.offset, weights=self.prior)
        )
        for _ in range(_MOST_STEPS):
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
                assert self.family.log_density
                each = self.family.log_density(y, mean)
        return float(weights @ each)

    def _slope(self, estimates: Floats) -> Floats:
        return self.family.link.slope(self.x @ estimates + self.offset)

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
