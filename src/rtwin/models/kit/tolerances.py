"""How far two right fits of one model may part. Closed forms keep the usual 1e-8; these are for the rest.

Two optimisers stop at different points. On right and wrong ports of survival, mixed, ordinal and
time-series models, 1e-4 refused right ones and caught no more wrong ones, and 1e-2 passed
Breslow's ties for Efron's.
"""

import numpy as np

from rtwin.models.kit.sheet import Floats

ESTIMATES = 1e-3  # in R's standard errors
ERRORS = 1e-3  # relative
VARIANCES = 1e-3  # relative
LOG_LIKELIHOOD = 1e-2  # absolute
# Default stopping rules that report success have left fits up to 6e-3 standard errors short.
NEARLY = 1e-2
# What rounding leaves of a closed form's estimate, in standard errors.
ROUNDING = 1e-9


def units(estimates: Floats, errors: Floats) -> Floats:
    """The standard errors, as far as they can measure a gap.

    One that is missing or infinite allows nothing. One that dwarfs a large estimate is the mark of
    separation, where it would allow anything, so the estimate stands in for it.
    """
    sizes = np.abs(estimates)
    separated = (sizes > 5) & (errors > 100 * sizes)
    return np.nan_to_num(np.where(separated, sizes, errors), nan=0.0, posinf=0.0)
