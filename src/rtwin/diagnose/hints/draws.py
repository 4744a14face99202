"""Values that come from another stream of random numbers."""

import numpy as np

from rtwin.diagnose.hints.evidence import Evidence, whole
from rtwin.diagnose.hints.registry import register_hint
from rtwin.results.comparison import Hint

FEWEST_DRAWS = 4  # any one fraction above a half is a multiple of 2^-53
UNRELATED = 0.05  # two streams of uniform draws lie 1/3 apart on average


@register_hint
def other_draws(evidence: Evidence) -> Hint | None:
    """runif gives whole multiples of 2^-32 and numpy of 2^-53, which computed fractions all but never are."""
    r, python = evidence.numbers
    if len(r) < FEWEST_DRAWS or min(r.min(), python.min()) <= 0 or max(r.max(), python.max()) >= 1:
        return None
    from_runif = whole(r * 2**32) and not whole(r * 2**24)
    from_numpy = whole(python * 2**53) and not whole(python * 2**32) and python.min() < 0.5
    if from_runif and from_numpy and np.median(np.abs(r - python)) > UNRELATED:
        text = "R's values are draws from runif, and Python's are not; rtwin.ports.RRandom(seed) gives R's"
        return Hint("random", text)
    return None
