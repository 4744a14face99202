"""R's glm, against scikit-learn."""

from typing import Any

from rtwin.models import RModel, Sheet, register_counterpart
from rtwin.models.kit.estimators import GENERALISED, LEAST_SQUARES, pair_sklearn
from rtwin.models.kit.stopping import noise_at_optimum


@register_counterpart("glm", python=(*GENERALISED, *LEAST_SQUARES))
def pair_glm(in_r: RModel, fitted: Any) -> Sheet:
    return pair_sklearn(in_r, fitted, noise_at_optimum(in_r))
