"""A generalised linear model at the estimates where statsmodels stopped, or at its optimum."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rtwin.message import Message
from rtwin.models import floats, is_a
from rtwin.models.kit import stopping
from rtwin.models.kit.design import Design, has_converged
from rtwin.models.kit.likelihood import Likelihood
from rtwin.models.kit.sheet import Floats, largest

# The default rules for stopping: of IRLS, in both R and statsmodels, and of statsmodels' BFGS.
_IRLS_TOLERANCE, _BFGS_GRADIENT = 1e-8, 1e-5
_SAME_THETA = 1e-5  # relative, for a theta that the user gave to GLM


@dataclass(frozen=True)
class GlmSolution:
    model: Likelihood
    design: Design
    estimates: Floats
    errors: Floats
    dispersion: float
    df_residual: float  # as statsmodels counts them
    classical: bool  # no robust covariance, constraint or redundant column
    result: Any
    used: NDArray[np.bool_]  # which of the result's rows have weight
    errors_note: str | None = None

    @classmethod
    def of(cls, result: Any, intercept: bool) -> "GlmSolution":
        design = Design.of(result, intercept)
        model, used = Likelihood.of(result, design.columns)
        rank = round(getattr(result.model, "wnobs", len(result.model.endog)) - result.df_resid)
        fit = cls(
            model,
            design,
            design.take(result.params),
            design.take(result.bse if result.normalized_cov_params is not None else result.params * np.nan),
            float(result.scale),
            result.df_resid,
            result.cov_type == "nonrobust"
            and not hasattr(result, "constraints")
            and rank >= model.x.shape[1],
            result,
            used,
        )
        # Only GLM has an option that gives R's standard errors.
        if fit.has_observed_errors and not is_a(result, "statsmodels.GLM"):
            note = Message(
                "from the expected information, as in R; statsmodels reports the observed information's"
            )
            return replace(fit, errors=fit.expected_errors, errors_note=note)
        return fit

    @cached_property
    def mean(self) -> Floats:
        return self.model.mean(self.estimates)

    @property
    def expected_errors(self) -> Floats:
        return self.model.unscaled_errors(self.estimates) * np.sqrt(self.dispersion)

    @property
    def has_observed_errors(self) -> bool:
        """Whether the errors are from the observed information, where that is not the expected."""
        least_squares = is_a(self.result, "statsmodels.OLS", "statsmodels.WLS")
        by_scoring = least_squares or getattr(self.result, "method", "") == "IRLS"
        canonical = (self.model.name, self.link) in (("binomial", "logit"), ("poisson", "log"))
        if by_scoring or canonical or not self.classical:
            return False
        return not self._equal(self.errors, self.expected_errors)

    @property
    def link(self) -> str:
        return self.model.family.link.name

    @property
    def table(self) -> dict[str, Floats]:
        return {"estimate": self.estimates, "std_error": self.errors}

    def optimum(self, *, free_theta: bool) -> "GlmSolution | None":
        """This fit continued to its optimum, if it has one."""
        free_theta &= self.model.name == "Negative Binomial"
        found = self.classical and self.model.optimum(self.estimates, self.dispersion, free_theta=free_theta)
        if not found:
            return None
        model, estimates = found
        dispersion = self.dispersion
        pearson = self.model.pearson(self.mean) / np.float64(self.df_residual)
        if np.isclose(dispersion, pearson, rtol=1e-9, atol=0):
            dispersion = model.pearson(model.mean(estimates)) / self.df_residual
        errors = model.unscaled_errors(estimates) * np.sqrt(dispersion)
        return replace(self, model=model, estimates=estimates, errors=errors, dispersion=dispersion)

    def stopped_by_default_rule(self, optimum: "GlmSolution") -> bool:
        """Whether it is at its optimum, or no further from it than a default rule leaves a fit."""
        if self.model.name == "Negative Binomial":
            reach = stopping.THETA_REACH if self._stopped_by_bfgs() else _SAME_THETA
            if largest(self.model.family.alpha / optimum.model.family.alpha - 1) > reach:
                return False
        by_default = has_converged(self.result) and (self._stopped_by_irls() or self._stopped_by_bfgs())
        if by_default and stopping.shortfall(self.table, optimum.table) < stopping.PYTHON_REACH:
            return True
        return all(self._equal(self.table[name], values) for name, values in optimum.table.items())

    def _equal(self, one: Floats, other: Floats) -> bool:
        """To within what two solvers of one system leave between them."""
        return bool((np.abs(one - other) <= 1e-6 * np.abs(other) + 1e-8 * self.errors).all())

    def _stopped_by_irls(self) -> bool:
        """Whether the last step met statsmodels' default rule or R's, and left these estimates and errors."""
        if getattr(self.result, "method", "") != "IRLS" or self.result.fit_history["iteration"] < 2:
            return False
        history = self.result.fit_history
        before, last = history["deviance"][-2:]
        previous, final = map(self.design.take, history["params"][-2:])
        return (
            abs(last - before) <= _IRLS_TOLERANCE * max(1, abs(last) + 0.1)
            and self._equal(self.estimates, final)
            and self._equal(self.errors, self.model.unscaled_errors(previous) * np.sqrt(self.dispersion))
        )

    def _stopped_by_bfgs(self) -> bool:
        """Whether a negative binomial's default optimiser met its default rule, at these estimates."""
        if not is_a(self.result, "statsmodels.NegativeBinomial", "statsmodels.NegativeBinomialP"):
            return False
        if self.result.mle_settings["optimizer"] != "bfgs":
            return False
        gradient = floats(self.result.mle_retvals["gopt"])
        score = self.model.score(self.estimates) / len(self.model.y)
        return largest(gradient) <= _BFGS_GRADIENT and largest(self.design.take(gradient) + score) <= 1e-8
