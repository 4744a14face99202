"""R's glm and MASS's glm.nb, against statsmodels."""

from typing import Any

import numpy as np

from rtwin.models import RModel, Sheet, register_counterpart
from rtwin.models.kit.design import is_penalised
from rtwin.models.kit.estimators import pair_penalised
from rtwin.models.kit.stopping import noise_at_optimum

_MODELS = ("GLM", "Logit", "Probit", "Poisson", "NegativeBinomial", "NegativeBinomialP", "OLS", "WLS")


@register_counterpart("glm", python=[f"statsmodels.{name}" for name in _MODELS])
def pair_glm(in_r: RModel, result: Any) -> Sheet:
    from rtwin.models.families.glm._fields import pair_as_glm

    if is_penalised(result):
        return pair_penalised(in_r, result, noise_at_optimum(in_r))
    with np.errstate(all="ignore"):
        return pair_as_glm(in_r, result)
