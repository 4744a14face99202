"""How much of a least-squares fit is rounding noise."""

import numpy as np

from rtwin.models import RModel, floats
from rtwin.models.kit.sheet import NOISE, Floats


def rounding(in_r: RModel) -> tuple[float, float, Floats]:
    """The noise of a row, of a weighted row, and of each estimate.

    Rounding disturbs each row, and the rest follows as it would from any noise in the response.
    """
    details = in_r.details
    of_row = NOISE * details.get("size", 0.0)
    weighted = of_row * np.sqrt(details.get("mean_weight", 1.0))
    of_estimates = weighted * np.sqrt(in_r.get("rows_used", 1)) * floats(details.get("unscaled_errors", 0.0))
    too_small_to_refine = 1e-11 * np.nan_to_num(floats(in_r.get("std_error", 0.0)))
    return of_row, weighted, of_estimates + too_small_to_refine
