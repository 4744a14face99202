"""How far two right fits of one model may differ. Closed forms keep the usual 1e-8; these are for the rest.

Two optimisers stop at different points. On right and wrong ports of survival, mixed, ordinal and
time-series models, 1e-4 refused right ones and caught no more wrong ones, and 1e-2 passed
Breslow's ties for Efron's.
"""

import numpy as np

from rtwin.models.kit.sheet import Floats

ESTIMATES = 1e-3  # in R's standard errors
ERRORS = 1e-3  # relative
VARIANCES = 1e-3  # relative
# Of a residual's standard deviation. A fitted value or a residual sums the gaps of several estimates.
BY_ROW = 1e-2
LOG_LIKELIHOOD = 1e-2  # absolute
# Default stopping rules that report success have left fits up to 6e-3 standard errors short.
NEARLY = 1e-2
# No stopping rule leaves two fits further apart than this, in standard errors.
NEAR = 0.05
# What rounding leaves of a closed form's estimate, in standard errors.
ROUNDING = 1e-9
# Under separation, glm stops at log-odds of 10 to 30, with standard errors in the thousands.
_LARGE_ESTIMATE, _SEPARATED = 5, 100


def units(estimates: Floats, errors: Floats) -> Floats:
    """The standard errors, as far as they can measure a gap.

    One that is missing or infinite allows nothing. One far above a large estimate is a sign of
    separation, where it would allow anything, so the estimate is used instead.
    """
    sizes = np.abs(estimates)
    separated = (sizes > _LARGE_ESTIMATE) & (errors > _SEPARATED * sizes)
    return np.nan_to_num(np.where(separated, sizes, errors), nan=0.0, posinf=0.0)
