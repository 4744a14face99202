"""How much of a generalised linear fit is rounding noise."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rtwin.models import RModel, floats
from rtwin.models.kit.distributions import r_family
from rtwin.models.kit.sheet import NOISE, largest
from rtwin.models.kit.stopping import noise_at_optimum

_ALL_NOISE = 1e-2  # residuals with this share of rounding are those of a perfect fit


@dataclass(frozen=True)
class RoundingNoise:
    estimates: Any  # for each term
    relative: float = 0.0  # of the residuals' spread, and so of each standard error
    fitted: float = 0.0
    deviance: float = 0.0
    rtol: float = 1e-8

    @classmethod
    def of_glm(cls, in_r: RModel) -> "RoundingNoise":
        family, size = r_family(in_r), largest(in_r.get("fitted", 0.0))
        weight, estimates = in_r.details.get("total_weight", 0.0), noise_at_optimum(in_r)
        fitted = 1e-12 * size if in_r.get("link") == "identity" else 0.0
        if family == "binomial":  # R keeps a probability at least 2e-16 from 0 and 1, from log-odds of 30 on
            fitted = 1e-13
        # Theta comes from differences of digammas, which cost some digits.
        rtol = 1e-6 if "theta" in in_r else 1e-8
        if family != "gaussian":
            return cls(estimates, 0.0, fitted, NOISE * weight * _size_of_a_row(family, size), rtol)
        # The deviance is the squared length of the residuals, and rounding adds a vector of this length.
        spread, length = NOISE * size * np.sqrt(weight), np.sqrt(largest(in_r.get("deviance", 0.0)))
        relative = min(spread / length, _ALL_NOISE)
        estimates = estimates + relative * np.sqrt(in_r.get("rows_used", 1)) * floats(
            in_r.get("std_error", 0.0)
        )
        return cls(estimates, relative, fitted, spread * (2 * length + spread), rtol)

    @property
    def is_all_noise(self) -> bool:
        return self.relative == _ALL_NOISE


def _size_of_a_row(family: str, largest_mean: float) -> float:
    """The size of the terms that cancel in one row's deviance, where its mean is near its response.

    For counts they are y log(y / mu) and y - mu. For shares, and for the Gamma's log(y / mu) and
    (y - mu) / mu, they are near 1. Other deviances are taken to lose nothing.
    """
    if family in ("poisson", "Negative Binomial"):
        return max(largest_mean, 1)
    return 1 if family in ("binomial", "Gamma") else 0
